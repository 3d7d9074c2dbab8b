"""The drawings for Taxi: the car, the stands, the passenger and the destination."""

from functools import lru_cache

from gym_frozenq.rendering.art import Pen
from gym_frozenq.rendering.colours import NIGHT, SNOW, Colour
from gym_frozenq.rendering.sprites import Sprite

FENCE: Colour = (150, 20, 70)
_YELLOW: Colour = (255, 202, 40)
_GLASS: Colour = (150, 208, 250)
_COAT: Colour = (142, 68, 173)
_STANDS = {"R": (200, 48, 40), "G": (24, 128, 64), "Y": (150, 110, 0), "B": (30, 90, 200)}


@lru_cache(maxsize=8)
def taxi(size: int, is_full: bool) -> Sprite:
    """Returns the car, with or without a head in its window."""
    pen = Pen(size)
    for paint, rim in ((NIGHT, 0.04), (_YELLOW, 0.0)):
        pen.box(paint, (0.22 - rim, 0.18 - rim), (0.78 + rim, 0.6), 0.12)
        pen.box(paint, (0.05 - rim, 0.46 - rim), (0.95 + rim, 0.76 + rim), 0.1)
    pen.box(_GLASS, (0.29, 0.25), (0.71, 0.47), 0.05)
    if is_full:
        pen.oval(_COAT, 0.5, 0.37, 0.11, 0.11)
    for x in (0.27, 0.73):
        pen.oval(NIGHT, x, 0.78, 0.13, 0.13)
        pen.oval(SNOW, x, 0.78, 0.05, 0.05)
    return pen.sprite()


@lru_cache(maxsize=16)
def sign(name: str, size: int) -> Sprite:
    """Returns a whole cell with one sign in a left corner, where no number is written."""
    pen = Pen(size)
    if name.startswith("stand"):
        pen.box(_STANDS[name[-1]], (0.03, 0.03), (0.21, 0.21), 0.04)
        pen.text(SNOW, name[-1], (0.12, 0.12), 0.13)
        return pen.sprite()
    pen.oval(NIGHT, 0.15, 0.85, 0.135, 0.135)
    pen.oval(SNOW, 0.15, 0.85, 0.12, 0.12)
    if name == "passenger":
        pen.oval(_COAT, 0.15, 0.795, 0.036, 0.036)
        pen.box(_COAT, (0.095, 0.84), (0.205, 0.93), 0.035)
    else:
        pen.shape((218, 68, 42), (0.12, 0.765), (0.235, 0.81), (0.12, 0.855))
        pen.box(NIGHT, (0.105, 0.765), (0.125, 0.935))
    return pen.sprite()
