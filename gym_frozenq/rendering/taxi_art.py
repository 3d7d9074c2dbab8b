"""The drawings for Taxi: the car, the stands, the passenger and the destination."""

from functools import cache

from gym_frozenq.rendering.colours import NIGHT, SNOW, Colour
from gym_frozenq.rendering.pen import Pen

FENCE: Colour = (150, 20, 70)
_YELLOW: Colour = (255, 202, 40)
_GLASS: Colour = (150, 208, 250)
_COAT: Colour = (142, 68, 173)
_STANDS = {"R": (200, 48, 40), "G": (24, 128, 64), "Y": (150, 110, 0), "B": (30, 90, 200)}


@cache
def taxi(is_full: bool) -> Pen:
    """Returns the car, with or without a head in its window."""
    pen = Pen()
    for paint, rim in ((NIGHT, 0.04), (_YELLOW, 0.0)):
        pen.box(paint, (0.22 - rim, 0.18 - rim), (0.78 + rim, 0.6), 0.12)
        pen.box(paint, (0.05 - rim, 0.46 - rim), (0.95 + rim, 0.76 + rim), 0.1)
    pen.box(_GLASS, (0.29, 0.25), (0.71, 0.47), 0.05)
    if is_full:
        pen.oval(_COAT, 0.5, 0.37, 0.11, 0.11)
    for x in (0.27, 0.73):
        pen.oval(NIGHT, x, 0.78, 0.13, 0.13)
        pen.oval(SNOW, x, 0.78, 0.05, 0.05)
    return pen


@cache
def sign(name: str) -> Pen:
    """Returns a whole cell with one sign at its lower left, where no number is written."""
    pen = Pen()
    if name.startswith("stand"):
        pen.box(_STANDS[name[-1]], (0.02, 0.81), (0.19, 0.98), 0.04)
        pen.text(SNOW, name[-1], (0.105, 0.895), 0.13)
        return pen
    pen.oval(NIGHT, 0.13, 0.69, 0.118, 0.118)
    pen.oval(SNOW, 0.13, 0.69, 0.105, 0.105)
    if name == "passenger":
        pen.oval(_COAT, 0.13, 0.64, 0.033, 0.033)
        pen.box(_COAT, (0.08, 0.68), (0.18, 0.762), 0.03)
    else:
        pen.shape((218, 68, 42), (0.105, 0.615), (0.21, 0.655), (0.105, 0.695))
        pen.box(NIGHT, (0.09, 0.615), (0.11, 0.765))
    return pen
