"""The colours, and the scale that maps values to them. Both ramps are colour-blind safe."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]

NIGHT: Colour = (16, 23, 36)
SNOW: Colour = (255, 255, 255)
MIST: Colour = (186, 199, 216)
ICE: Colour = (212, 230, 244)
ORANGE: Colour = (255, 146, 38)
RED: Colour = (255, 96, 86)

LEVELS = 64  # few enough that a GIF's palette holds them beside the text's shades
UNTRIED, NOT_A_NUMBER, PLUS_INFINITY, MINUS_INFINITY, PLAIN_ICE, GAP = range(LEVELS, LEVELS + 6)
_SPECIALS = [(192, 199, 210), (226, 52, 196), (62, 0, 96), (92, 8, 8), ICE, NIGHT]
_HUGE = 1e9


def _palette(*stops: Colour) -> NDArray[np.uint8]:
    places = np.linspace(0, len(stops) - 1, LEVELS)
    ramp = np.stack([np.interp(places, range(len(stops)), each) for each in np.transpose(stops)], 1)
    return np.concatenate([ramp, _SPECIALS]).round().astype(np.uint8)


SEQUENTIAL = _palette(
    (254, 253, 212), (206, 236, 176), (128, 206, 188), (62, 180, 198), (30, 128, 186), (36, 54, 146)
)
DIVERGING = _palette((158, 62, 8), (244, 164, 82), (252, 249, 238), (96, 176, 212), (36, 54, 146))


def ink_on(background: NDArray[np.uint8]) -> Colour:
    """Returns the text colour that reads best on a background."""
    red, green, blue = background.tolist()
    return NIGHT if 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 40_000 else SNOW


class Scale(NamedTuple):
    """A range of values. Its ends are round numbers, so that it holds still while Q changes."""

    low: float
    high: float
    is_log: bool = False
    clips_low: bool = False
    clips_high: bool = False

    @property
    def diverges(self) -> bool:
        """Whether signs mix. Then zero is in the middle, and each side has its own reach."""
        return self.low < 0 < self.high

    @property
    def palette(self) -> NDArray[np.uint8]:
        """The colour of each code."""
        return DIVERGING if self.diverges else SEQUENTIAL

    def codes(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Returns each value's place in the palette."""
        kept = np.fmin(np.fmax(values, self.low), self.high)
        if self.is_log:
            share = (np.log(kept) - math.log(self.low)) / (math.log(self.high) - math.log(self.low))
        elif self.diverges:
            share = 0.5 + 0.5 * (kept / np.where(kept < 0, -self.low, self.high))
        else:
            share = (kept - self.low) / (self.high - self.low)
        codes: NDArray[np.uint8] = (share * (LEVELS - 1) + 0.5).astype(np.uint8)
        if not np.isfinite(values).all():
            codes[np.isnan(values)] = NOT_A_NUMBER
            codes[values == np.inf], codes[values == -np.inf] = PLUS_INFINITY, MINUS_INFINITY
        return codes


def fit_scale(values: NDArray[Any], *, may_log: bool = False, floor: float = -math.inf) -> Scale:
    """Returns a scale for the values.

    Args:
        values: Huge ones are left off the scale, lest they wash out the rest.
        may_log: Go logarithmic if most positive values would otherwise look like zero.
        floor: Values below it are left off too.
    """
    least, most = float(values.min(initial=0)), float(values.max(initial=0))
    low, high = least, most
    if not -_HUGE < least <= most < _HUGE:
        finite = values[np.isfinite(values)]
        least, most = float(finite.min(initial=0)), float(finite.max(initial=0))
        ordinary = finite[abs(finite) < _HUGE]
        values = ordinary if ordinary.any() else finite
        low, high = float(values.min(initial=0)), float(values.max(initial=0))
    low, high = -_round_up(-max(low, floor)), _round_up(high) or float(low == 0)
    if may_log and low == 0 and (positive := values[values > 0]).size:
        smallest, median = np.quantile(positive, [0.02, 0.5])
        if median < high / 50:
            low = 10.0 ** max(math.floor(math.log10(smallest)), -300)
            return Scale(low, high, True, True, most > high) if low < high else Scale(0, high)
    return Scale(low, high, False, least < low, most > high)


def _round_up(size: float) -> float:
    if size < 1e-300 or size > 1e307:
        return size
    unit = 10.0 ** math.floor(math.log10(size))
    return next(step * unit for step in (1, 2, 5, 10, 20) if step * unit >= size)
