"""Turns pieces into pixels, by way of small see-through pictures that are made once."""

from functools import lru_cache, partial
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
    Primitive,
    Sticker,
    font,
    width_of,
)
from gym_frozenq.rendering.scene import Frame

# 2 × height × width × RGB, in 256ths: the ink to add, and the share of the ground to keep.
Sprite = NDArray[np.uint16]


def draw(canvas: Frame, primitive: Primitive, ground: Colour | None = None) -> None:
    """Draws a piece on a picture, or on each of a stack of pictures.

    Text is faster if the one colour of its `ground` is known.
    """
    if isinstance(primitive, Block):
        area = _area(canvas, primitive.x, primitive.y, primitive.width, primitive.height)
        area[...] = _row_of(primitive.colour, area.shape[-2])
    elif isinstance(primitive, Sticker):
        _stamp(canvas, _sprite_of_art(primitive.art, primitive.size), primitive.x, primitive.y)
    elif primitive.text:
        line = _lettering(primitive.text, primitive.size, primitive.ink, primitive.bold, ground)
        height, width = line.shape[-3:-1]
        x, y = round(primitive.x - primitive.align * width), round(primitive.y - height / 2)
        if ground:
            area = _area(canvas, x, y, width, height)
            area[...] = line[: area.shape[0], : area.shape[1]]
        else:
            _stamp(canvas, line, x, y)


def _area(canvas: Frame, x: int, y: int, width: int, height: int) -> Frame:
    if x < 0 or y < 0:  # a negative index would count from the other side
        return canvas[..., max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0), :]
    return canvas[..., y : y + height, x : x + width, :]


def _stamp(canvas: Frame, sprite: Sprite, x: int, y: int) -> None:
    area = _area(canvas, x, y, sprite.shape[2], sprite.shape[1])
    if area.shape[-3:] != sprite.shape[1:]:
        top, left = max(-y, 0), max(-x, 0)
        sprite = sprite[:, top : top + area.shape[-3], left : left + area.shape[-2]]
    area[...] = _blend(area, sprite)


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


@lru_cache(maxsize=2048)
def _glyph(character: str, size: int, ink: Colour, bold: bool) -> Sprite:
    shape = (width_of(character, size, bold), round(LINE_HEIGHT * size))
    image, baseline = Image.new("RGBA", shape, (*ink, 0)), round(BASELINE * size)
    ImageDraw.Draw(image).text((0, baseline), character, ink, font(size, bold), anchor="ls")
    return _sprite_of(image)


@lru_cache(maxsize=2048)
def _glyph_on(ground: Colour, character: str, size: int, ink: Colour, bold: bool) -> Frame:
    glyph = _glyph(character, size, ink, bold)
    return _blend(np.full(glyph.shape[1:], ground, np.uint8), glyph)


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int, ink: Colour, bold: bool, ground: Colour | None) -> Any:
    """Returns a sprite of a line or, given its `ground`, finished pixels."""
    # From cached glyphs: FreeType takes longer over one line than we do over a whole frame.
    glyph: Any = partial(_glyph_on, ground) if ground else _glyph
    return np.concatenate([glyph(each, size, ink, bold) for each in text], axis=-2)
