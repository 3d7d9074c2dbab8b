"""Where `human` mode shows its frames: the cell in a notebook, and a window elsewhere."""

import functools
import io
import os
import sys
import time
import weakref
from typing import Any, NamedTuple

from PIL import Image

from gym_frozenq.rendering.notebook import media_html
from gym_frozenq.rendering.scene import Frame

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # keeps a script's output its own

_TITLE = "FrozenQ"
_LEFT, _RIGHT = 1, 3  # SDL's numbers for the mouse's buttons


class Click(NamedTuple):
    """A press of a mouse button on a pixel of the frame."""

    x: int
    y: int
    is_right: bool


def png_bytes(frame: Frame) -> bytes:
    """Encodes RGB or RGBA pixels for a notebook."""
    buffer = io.BytesIO()
    Image.fromarray(frame).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def has_screen() -> bool:
    """Asks SDL whether anyone could see a window."""
    import pygame

    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


class Screen:
    """A screen that shows nothing, and what all screens share."""

    _shown_at = 0.0

    def show(self, frame: Frame) -> None:
        """Shows a frame."""

    def wait(self, seconds: float) -> None:
        """Waits until `seconds` have passed since the last wait ended."""
        end = self._shown_at + seconds
        while (left := end - time.monotonic()) > 0 and not self.was_dismissed():
            time.sleep(min(left, 0.02))
        self._shown_at = time.monotonic()

    def was_dismissed(self) -> bool:
        """Whether the user has closed it."""
        return False

    def close(self) -> None:
        """Gives the screen up."""


class Window(Screen):
    """pygame's one window, which other envs may share, resize or close at any time."""

    def __init__(self) -> None:
        import pygame

        self._pygame = pygame
        self._is_ours = self._dismissed = self._has_shown = False

    def show(self, frame: Frame) -> None:
        """Shows a frame, opening the window again if another env has closed it."""
        display, size = self._pygame.display, (frame.shape[1], frame.shape[0])
        display.init()
        surface = display.get_surface()
        if surface is None:
            self._is_ours = True
            display.set_caption(_TITLE)
        if surface is None or surface.get_size() != size or not self._has_shown:
            self._pygame.event.clear(self._pygame.QUIT)
            surface = display.set_mode(size, self._pygame.SHOWN)
        self._has_shown = True
        surface.blit(self._pygame.image.frombuffer(frame.data, size, "RGB"), (0, 0))
        display.flip()

    def wait(self, seconds: float) -> None:
        """Keeps the pace, if there is anyone to see it."""
        super().wait(seconds if has_screen() else 0)

    def was_dismissed(self) -> bool:
        """Hides the window once the user closes it. The event stays queued for their own code."""
        pygame = self._pygame
        if (
            self._has_shown
            and not self._dismissed
            and pygame.display.get_init()
            and pygame.event.peek(pygame.QUIT)
        ):
            self._dismissed = True
            pygame.display.set_mode((1, 1), pygame.HIDDEN)
        return self._dismissed

    def presses(self) -> list[str | Click]:
        """Returns the clicks and keys since the last call. A key is its character, or its name."""
        pygame, found = self._pygame, list[str | Click]()
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.KEYDOWN:
                is_character = event.unicode.isprintable() and event.unicode.strip()
                found.append(event.unicode.lower() if is_character else pygame.key.name(event.key))
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button in (_LEFT, _RIGHT):
                found.append(Click(event.pos[0], event.pos[1], event.button == _RIGHT))
        return found

    def close(self) -> None:
        """Closes the window, unless another env opened it or has taken it over."""
        # Never pygame.quit(), which would break the fonts and the sound of the whole process.
        display = self._pygame.display
        if self._is_ours and display.get_init() and display.get_caption()[:1] == (_TITLE,):
            display.quit()


class NotebookCell(Screen):
    """One picture in the running cell's output, which all envs share as they share a window."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._picture: Any = None
        self._watched: weakref.WeakSet[Any] = weakref.WeakSet()
        shell.events.register("pre_run_cell", self._forget_picture)

    def _forget_picture(self, *_: object) -> None:
        self._picture = None

    def _watch_for_clearing(self, publisher: Any) -> None:
        # An update of a picture that was cleared shows nothing. IPython has no event for
        # `clear_output`, and in Colab's kernel it does not pass the publisher's hooks either.
        clear = publisher.clear_output

        def clear_output(*arguments: Any, **keywords: Any) -> None:
            self._forget_picture()
            clear(*arguments, **keywords)

        publisher.clear_output = clear_output
        self._watched.add(publisher)

    def show(self, frame: Frame) -> None:
        """Updates this cell's picture, or starts one."""
        from IPython.display import display

        if self._shell.display_pub not in self._watched:  # %%capture brings one of its own
            self._watch_for_clearing(self._shell.display_pub)
        data = {"image/png": png_bytes(frame), "text/plain": "<FrozenQ frame>"}
        if self._picture is None:
            self._picture = display(data, raw=True, display_id=True)
        else:
            self._picture.update(data, raw=True)


_cell_of = functools.cache(NotebookCell)


class MarimoCell(Screen):
    """The output of marimo's running cell, which each frame replaces."""

    def show(self, frame: Frame) -> None:
        """Shows a frame."""
        marimo = sys.modules["marimo"]
        marimo.output.replace(marimo.Html(media_html(png_bytes(frame), "image/png", _TITLE)))


def open_screen() -> Screen:
    """Returns the best screen that there is."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    # A kernel's screen may be virtual or far away, and its window can freeze on macOS.
    if hasattr(shell, "kernel"):
        return _cell_of(shell)
    if "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook():
        return MarimoCell()
    import pygame

    has_screen()  # starts SDL's display, if it can be started
    return Window() if pygame.display.get_init() else Screen()
