"""Pictures with a tile or a view that a user has added, as the manual describes."""

import numpy as np
import pytest

import gym_frozenq as fq
from gym_frozenq.lab.controls import fixed_parts
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.rendering.art import DRAWINGS, STONE, Drawing
from gym_frozenq.rendering.views import VIEWS, View


def cell_of(env, cell, **look):
    overlay = fq.QValueOverlay(env, fq.solve(env), cell_size=80, **look)
    frame, place = overlay.draw_still(), overlay.board_place
    x, y = place.corner(cell)
    return frame[y : y + place.size, x : x + place.size]


@pytest.mark.parametrize("view", ["q", "value", "error"])
@pytest.mark.parametrize("rule", ["blocks", "ends"])
def test_a_tile_with_no_values_has_bare_ice_behind_its_drawing(monkeypatch, view, rule):
    monkeypatch.setitem(TILES, "R", fq.Tile("boulder", **{rule: True}))
    monkeypatch.setitem(DRAWINGS, "R", Drawing(lambda pen: pen.oval(STONE, 0.5, 0.5, 0.3, 0.3)))
    env = fq.make_lake(["SRG", "FFF"], is_slippery=False)
    assert np.array_equal(cell_of(env, 1, view=view), cell_of(env, 1, view="map"))


def test_a_view_with_no_title_in_a_language_keeps_the_one_that_it_has(monkeypatch):
    env, frames = fq.make_lake(["SG"]), []
    for titles in ({"en": "Mine"}, {"en": "Other", "es": "Mine"}):
        monkeypatch.setitem(VIEWS, "mine", View("M", titles))
        frames.append(fq.QValueOverlay(env, fq.solve(env), view="mine", language="es").draw_still())
    assert np.array_equal(*frames)
    monkeypatch.setitem(VIEWS, "mine", View("M", {"es": "La mía"}))
    assert ("mine", "La mía") in fixed_parts(fq.lab(env))["views"]
