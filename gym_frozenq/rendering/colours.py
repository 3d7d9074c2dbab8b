"""The colours: the two themes, and the two ramps for values, which are colour-blind safe."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]

BLACK: Colour = (0, 0, 0)
NIGHT: Colour = (16, 23, 36)
SNOW: Colour = (255, 255, 255)
ICE: Colour = (212, 230, 244)
SAND: Colour = (255, 230, 160)
ORANGE: Colour = (255, 146, 38)
RED: Colour = (255, 96, 86)
PINK: Colour = (200, 0, 120)


class Theme(NamedTuple):
    """The colours around the cells. A value has the same colour in every theme."""

    paper: Colour
    grid: Colour
    text: Colour
    small_print: Colour
    step: Colour
    win: Colour
    fall: Colour


THEMES = {
    "dark": Theme(NIGHT, NIGHT, SNOW, (186, 199, 216), ORANGE, (140, 228, 170), RED),
    "light": Theme(
        SNOW, (122, 136, 158), NIGHT, (74, 86, 106), (170, 80, 0), (16, 116, 60), (190, 30, 24)
    ),
}

LEVELS = 64  # few enough that a GIF's palette holds them beside the text's shades
NEUTRAL = LEVELS // 2  # zero's place on the diverging ramp
UNTRIED, NOT_A_NUMBER, PLUS_INFINITY, MINUS_INFINITY, PLAIN_ICE = range(LEVELS, LEVELS + 5)
_SPECIALS = [(192, 199, 210), (226, 52, 196), (62, 0, 96), (92, 8, 8), ICE]


def _palette(*stops: Colour) -> NDArray[np.uint8]:
    places = np.linspace(0, LEVELS - 1, len(stops)).round()
    ramp = np.stack([np.interp(range(LEVELS), places, each) for each in np.transpose(stops)], 1)
    return np.concatenate([ramp, _SPECIALS]).round().astype(np.uint8)


SEQUENTIAL = _palette(
    (254, 253, 212), (206, 236, 176), (128, 206, 188), (62, 180, 198), (30, 128, 186), (36, 54, 146)
)
DIVERGING = _palette((158, 62, 8), (244, 164, 82), (250, 250, 248), (96, 176, 212), (36, 54, 146))


@lru_cache(maxsize=512)
def ink_on(red: int, green: int, blue: int) -> Colour:
    """Returns black or white, whichever has more contrast by WCAG's formula: 4.58 to 1 or more."""
    shade = np.array([red, green, blue]) / 255
    light = np.where(shade <= 0.04045, shade / 12.92, ((shade + 0.055) / 1.055) ** 2.4)
    luminance = light @ (0.2126, 0.7152, 0.0722) + 0.05
    return BLACK if luminance / 0.05 >= 1.05 / luminance else SNOW
