"""Keeps an env from drawing a frame that the overlay is going to replace."""

from typing import Any


class TextMode:
    """Holds an env in `ansi` mode for one call, so that it opens no window and paints nothing."""

    def __init__(self, base: Any) -> None:
        self._base = base

    def __enter__(self) -> None:
        if self._base is not None:
            self._mode, self._base.render_mode = self._base.render_mode, "ansi"

    def __exit__(self, *_: object) -> None:
        if self._base is not None:
            self._base.render_mode = self._mode
