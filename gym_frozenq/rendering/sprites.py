"""Turns pieces into pixels, by way of small see-through pictures that are made once."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gym_frozenq.rendering.colours import Colour
from gym_frozenq.rendering.pen import Pen
from gym_frozenq.rendering.primitives import (
    BASELINE,
    LINE_HEIGHT,
    Block,
    Label,
    Primitive,
    Sticker,
    font,
    width_of,
)
from gym_frozenq.rendering.scene import Frame

# 2 × height × width × RGB, in 256ths: the ink to add, and the share of the ground to keep.
Sprite = NDArray[np.uint16]
_WORDS = re.compile(r"[^ ]+ *| +")


def draw(canvas: Frame, primitive: Primitive, *, recurs: bool = True) -> None:
    """Draws a piece on a picture, or on each of a stack of pictures.

    Only a piece that `recurs` is kept for the next time. Keeping each line of text costs more than
    it saves.
    """
    area, pixels = (_placed_before if recurs else _placed)(primitive, canvas.shape[-3:-1])
    canvas[area] = _blend(canvas[area], pixels) if pixels.ndim == 4 else pixels


def _placed(primitive: Primitive, shape: tuple[int, int]) -> tuple[Any, Any]:
    """Returns a piece's area on a canvas of this shape, and its sprite or finished pixels there."""
    x, y = round(primitive.x), round(primitive.y)
    if isinstance(primitive, Block):
        height, width = primitive.height, primitive.width
    elif isinstance(primitive, Sticker):
        pixels = _sprite_of_art(primitive.art, primitive.size)
        height = width = primitive.size
    else:
        pixels = _lettering(primitive)
        height, width = pixels.shape[-3:-1]
        x, y = round(primitive.x - primitive.align * width), round(primitive.y - height / 2)
    top, left = max(y, 0), max(x, 0)
    bottom, right = max(min(y + height, shape[0]), top), max(min(x + width, shape[1]), left)
    area = ..., slice(top, bottom), slice(left, right), slice(None)
    if isinstance(primitive, Block):
        return area, _row_of(primitive.colour, right - left)
    return area, pixels[..., top - y : bottom - y, left - x : right - x, :]


_placed_before = lru_cache(maxsize=2048)(_placed)


@lru_cache(maxsize=256)
def _row_of(colour: Colour, width: int) -> Frame:
    """NumPy copies whole rows many times faster than it repeats one pixel."""
    return np.full((width, 3), colour, np.uint8)


def _blend(ground: Frame, sprite: Sprite) -> Frame:
    mixed: Sprite = ground * sprite[1]
    mixed += sprite[0]
    mixed >>= 8
    return mixed.astype(np.uint8)


def _sprite_of(image: Image.Image) -> Sprite:
    pixels = np.asarray(image, np.uint32)
    cover = (pixels[..., 3:] + 8) // 17 * 256 // 15  # 16 shades of edge keep GIFs small
    ink, ground = pixels[..., :3] * cover + 127, np.repeat(256 - cover, 3, axis=2)
    return np.stack([ink, ground]).astype(np.uint16)


@lru_cache(maxsize=128)
def _sprite_of_art(art: Pen, size: int) -> Sprite:
    side = size * (4 if size <= 256 else 2)  # larger than needed, so that edges come out smooth
    image = Image.new("RGBA", (side, side))
    canvas = ImageDraw.Draw(image)
    for paint, polygon in art.polygons:
        canvas.polygon((polygon * side).ravel().tolist(), paint)
    for paint, words, (x, y), height in art.words:
        face = font(max(1, round(height * side)), True)
        canvas.text((x * side, y * side), words, paint, face, anchor="mm")
    return _sprite_of(image.resize((size, size), Image.Resampling.BOX))


@lru_cache(maxsize=1024)
def _word(text: str, size: int, ink: Colour, bold: bool, ground: Colour | None) -> Any:
    """Returns a sprite of some characters or, given their `ground`, finished pixels."""
    # From cached glyphs: FreeType takes longer over one line than we do over a whole frame.
    if len(text) > 1:
        return np.concatenate([_word(each, size, ink, bold, ground) for each in text], axis=-2)
    shape = (width_of(text, size, bold), round(LINE_HEIGHT * size))
    image, baseline = Image.new("RGBA", shape, (*ink, 0)), round(BASELINE * size)
    ImageDraw.Draw(image).text((0, baseline), text, ink, font(size, bold), anchor="ls")
    glyph = _sprite_of(image)
    return _blend(np.full(glyph.shape[1:], ground, np.uint8), glyph) if ground else glyph


def _lettering(label: Label) -> Any:
    """Joins a line from its words, most of which were in earlier frames."""
    style = label.size, label.ink, label.bold, label.ground
    words = [_word(each, *style) for each in _WORDS.findall(label.text) or [""]]
    return words[0] if len(words) == 1 else np.concatenate(words, axis=-2)
