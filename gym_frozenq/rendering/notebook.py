"""The HTML with which a result shows itself as the value of a notebook's cell."""

import base64
import html
from pathlib import Path

_MEDIA_TYPES = {".png": "image/png", ".gif": "image/gif", ".mp4": "video/mp4"}
# Jupyter's own style breaks lines inside words, in a font that does not keep columns straight.
_TEXT_STYLE = "white-space: pre-wrap; word-break: normal; font-family: monospace"


def text_html(text: str) -> str:
    """Returns text as it is written. In `pre`, a notebook does not read $ as mathematics."""
    return f'<pre style="{_TEXT_STYLE}">{html.escape(text)}</pre>'


def media_html(data: bytes, media_type: str, description: str) -> str:
    """Returns a picture or a video that needs no file, so that it is saved with the notebook."""
    source = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    words = html.escape(description)
    if media_type.startswith("video/"):
        return f'<video controls loop aria-label="{words}" src="{source}"></video>'
    return f'<img alt="{words}" src="{source}">'


def file_html(path: Path, description: str) -> str:
    """Returns what a PNG, a GIF or an MP4 holds. For any other path, it returns ""."""
    media_type = _MEDIA_TYPES.get(path.suffix.lower())
    if media_type is None or not path.is_file():
        return ""
    return media_html(path.read_bytes(), media_type, description)
