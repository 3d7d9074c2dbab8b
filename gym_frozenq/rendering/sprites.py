"""Small see-through pictures, text among them, and how they go onto a frame."""

from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from gym_frozenq.rendering.colours import Colour
from gym_frozenq.rendering.scene import Frame

# 2 × height × width × RGB, in 256ths: the ink to add, and the share of the ground to keep.
Sprite = NDArray[np.uint16]


def sprite_of(image: Image.Image) -> Sprite:
    """Converts an RGBA image."""
    pixels = np.asarray(image, np.uint32)
    cover = (pixels[..., 3:] + 8) // 17 * 256 // 15  # 16 shades of edge keep GIFs small
    return np.stack([pixels[..., :3] * cover + 127, np.repeat(256 - cover, 3, axis=2)]).astype(
        np.uint16
    )


def blend(ground: Frame, sprite: Sprite) -> Frame:
    """Returns the sprite over a ground of its size, or over a stack of such grounds."""
    mixed: Sprite = ground * sprite[1]
    mixed += sprite[0]
    mixed >>= 8
    return mixed.astype(np.uint8)


def stamp(canvas: Frame, sprite: Sprite, x: int, y: int) -> None:
    """Draws a sprite with its top left corner at (x, y), cut off at the canvas's edges."""
    area = canvas[max(y, 0) : max(y + sprite.shape[1], 0), max(x, 0) : max(x + sprite.shape[2], 0)]
    top, left = max(-y, 0), max(-x, 0)
    area[...] = blend(area, sprite[:, top : top + area.shape[0], left : left + area.shape[1]])


def stamp_centred(canvas: Frame, sprite: Sprite, x: float, y: float) -> None:
    """Draws a sprite with its middle at (x, y)."""
    stamp(canvas, sprite, round(x - sprite.shape[2] / 2), round(y - sprite.shape[1] / 2))


@lru_cache(maxsize=64)
def font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Returns DejaVu Sans, which has arrows and Greek, from Matplotlib's folder."""
    spec = find_spec("matplotlib")  # finds the folder without the half second that importing takes
    assert spec is not None and spec.origin is not None
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2048)
def _glyph(character: str, size: int, colour: Colour, bold: bool) -> Sprite:
    face = font(size, bold)
    width = max(1, round(face.getlength(character)))
    image = Image.new("RGBA", (width, round(1.2 * size)), (*colour, 0))
    ImageDraw.Draw(image).text((0, round(0.95 * size)), character, colour, face, anchor="ls")
    return sprite_of(image)


@lru_cache(maxsize=2048)
def _glyph_on(ground: Colour, character: str, size: int, colour: Colour, bold: bool) -> Frame:
    glyph = _glyph(character, size, colour, bold)
    return blend(np.full(glyph.shape[1:], ground, np.uint8), glyph)


@lru_cache(maxsize=512)
def lettering(
    text: str,
    size: int,
    colour: Colour,
    bold: bool = False,
    room: int = 10**6,
    ground: Colour | None = None,
) -> Any:
    """Sets a line of text, smaller than `size` if it takes that to fit in `room` pixels.

    It is a sprite or, given the colour of its `ground`, finished pixels.
    """
    # From cached glyphs: FreeType takes longer over one line than we do over a whole frame.
    glyph: Any = partial(_glyph_on, ground) if ground else _glyph
    line = np.concatenate([glyph(each, size, colour, bold) for each in text or " "], axis=-2)
    if line.shape[-2] <= room or size <= 6:
        return line
    return lettering(text, size - 1, colour, bold, room, ground)
