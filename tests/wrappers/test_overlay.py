import itertools

import gymnasium as gym
import numpy as np
import pygame
import pytest
from helpers import CLASSROOM, DOWN, LEFT, RIGHT, TO_THE_GOAL, UP, lake, trained, walk

import gym_frozenq as fq
from gym_frozenq.rendering import colours
from gym_frozenq.rendering.arrangement import marks_of
from gym_frozenq.rendering.cells import shading_of
from gym_frozenq.rendering.painter import Painter
from gym_frozenq.rendering.views import VIEWS

BOTH = pytest.mark.parametrize("env_id", ["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])


def classroom(env_id="FrozenQ/FrozenLake-v1", mode="rgb_array"):
    return gym.make(env_id, desc=CLASSROOM, is_slippery=False, render_mode=mode)


def cell(frame, state):
    """A cell of a 4x4 frame."""
    y, x = 52 + 128 * (state // 4), 16 + 128 * (state % 4)
    return frame[y : y + 125, x : x + 125]


def triangles(frame, state):
    """The colour of each action's triangle, away from its number."""
    return [tuple(cell(frame, state)[spot]) for spot in ((35, 8), (117, 35), (35, 117), (8, 90))]


def has_arrow(frame, state):
    return (cell(frame, state)[50:75, 50:75] == 255).all(axis=2).sum() > 100


def still(q, **options):
    return fq.QValueOverlay(lake(), q, **options).draw_still()


def test_each_triangle_has_its_actions_colour():
    q = np.zeros((16, 4))
    q[6] = [0, 1 / 3, 2 / 3, 1]
    assert triangles(still(q), 6) == [tuple(colours.SEQUENTIAL[code]) for code in (0, 21, 42, 63)]
    q[6, 0] = -1
    losing, _, _, winning = triangles(still(q), 6)
    assert losing[0] > losing[2]  # orange
    assert winning[2] > winning[0]  # blue
    assert min(triangles(still(q), 2)[0]) > 230  # zero is the pale middle


def test_the_scale_darkens_steadily_so_that_it_needs_no_hue():
    lightness = (colours.SEQUENTIAL[: colours.LEVELS] / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(lightness) < 0).all()


@pytest.mark.parametrize(
    ("action", "direction"), [(LEFT, (0, -1)), (DOWN, (1, 0)), (RIGHT, (0, 1)), (UP, (-1, 0))]
)
def test_the_arrow_points_the_best_way(action, direction):
    middle = cell(still({(6, action): 1.0}), 6)[48:77, 48:77]
    dark = np.argwhere(middle.max(axis=2) < 60) - 14
    along = dark @ direction
    assert (along >= along.max() - 2).sum() * 2 < (
        along <= along.min() + 4
    ).sum()  # a point ahead, two tails behind
    assert along.max() > -along.min()


def test_ties_and_untried_actions_get_no_false_arrow():
    assert not has_arrow(still(np.ones((16, 4))), 6)
    agent = fq.QLearningAgent(lake())
    agent.update(6, LEFT, 0, True, 5)
    frame = still(agent)
    assert not has_arrow(frame, 6)
    assert [each == tuple(colours.SEQUENTIAL[colours.UNTRIED]) for each in triangles(frame, 6)] == [
        False,
        True,
        True,
        True,
    ]
    agent.q[6, DOWN] = 2  # written, so no longer untried
    assert has_arrow(still(agent), 6)


def test_special_values_draw_as_such():
    q = fq.solve(lake()).q
    ordinary = triangles(still(q), 9)
    q[6] = [np.nan, np.inf, -np.inf, 1e308]
    assert len(set(triangles(still(q), 6))) == 4
    assert triangles(still(q), 9) == ordinary
    for view, value in itertools.product(
        VIEWS.keys() - {"map"}, (np.nan, np.inf, -np.inf, -1.7e308, 1e-320)
    ):
        assert still(np.full((16, 4), value), view=view).shape == (608, 544, 3)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("side", [4, 8, 20, 70])
def test_redrawing_only_changes_equals_drawing_afresh(view, side):
    env = fq.make_lake(
        fq.random_map(side, seed=0), reward_schedule=(3, -2, 0), render_mode="rgb_array"
    )
    agent = fq.QLearningAgent(env, learning_rate=0.7, initial_q=0, seed=0)
    env = fq.QValueOverlay(env, agent, view=view)
    for episode in range(6):
        fq.train(env, agent, 2, seed=episode, progress=False)
        agent.q[1] = [episode, -episode, 0.5, 0]
        env.render()[:] = 0  # the caller's to change
        shading = shading_of(marks_of(env.scene()), env._display._painter._scales)
        assert np.array_equal(env.render(), Painter().paint(env.scene(), shading))


def test_views_and_languages_all_differ():
    agent = trained(lake(), 50)
    frames = {
        still(agent, view=view, language=language).tobytes()
        for view in VIEWS
        for language in ("en", "es")
    }
    assert len(frames) == 11  # a bare map has no words
    assert len(set(triangles(still(fq.solve(lake()), view="error"), 6))) == 1


@pytest.mark.parametrize("shape", [(1, 2), (3, 40), (256, 256)])
def test_cells_stay_square_and_large_lakes_stay_useful(shape):
    env = fq.make_lake(fq.random_map(*shape, seed=0), is_slippery=False)
    plain = env.unwrapped.draw_frame()
    assert plain.shape[0] / shape[0] == plain.shape[1] / shape[1]
    frame = fq.QValueOverlay(env, fq.solve(env)).draw_still()
    assert max(frame.shape) < 1000
    if shape[0] > 100:
        assert len(np.unique(frame[100:700:3, 100:700:3].reshape(-1, 3), axis=0)) > 30


def test_frames_past_the_limit_are_refused():
    with pytest.raises(ValueError, match="smaller cell_size"):
        fq.QValueOverlay(lake(), {}, cell_size=100_000)


@BOTH
@pytest.mark.parametrize("mode", [None, "rgb_array", "rgb_array_list", "ansi", "human"])
def test_results_are_never_changed(env_id, mode):
    env = fq.QValueOverlay(gym.make(env_id, render_mode=mode), {})
    assert walk(env, TO_THE_GOAL) == walk(gym.make(env_id), TO_THE_GOAL)
    assert env.render_mode == mode
    env.close()


@BOTH
def test_list_and_human_modes_hold_the_overlay(env_id):
    q = fq.solve(lake()).q
    single, collected, window = (
        fq.QValueOverlay(classroom(env_id, mode), q)
        for mode in ("rgb_array", "rgb_array_list", "human")
    )
    for env in (single, collected, window):
        walk(env, TO_THE_GOAL)
    frames = collected.render()
    assert (len(frames), collected.render()) == (7, [])
    assert np.array_equal(frames[-1], single.render())
    assert np.array_equal(
        pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), frames[-1]
    )
    assert window.render() is None
    window.close()


def test_stock_and_ours_look_the_same_and_the_fall_shows():
    ours, stock = (
        fq.QValueOverlay(classroom(each), {}) for each in ("FrozenQ/FrozenLake-v1", "FrozenLake-v1")
    )
    for env in (ours, stock):
        walk(env, [DOWN, RIGHT])
    assert np.array_equal(ours.render(), stock.render())
    assert tuple(cell(ours.render(), 5)[0, 60]) == colours.RED


def test_nothing_is_read_or_drawn_until_a_frame_is_wanted():
    reads = []
    env = fq.QValueOverlay(classroom(), lambda: reads.append(1))
    walk(env, TO_THE_GOAL)
    assert not reads
    env.render()
    assert reads


def test_q_is_live_even_in_a_rebuilt_env():
    q = np.zeros((16, 4))
    env = gym.make(fq.QValueOverlay(classroom(), q).spec)
    env.reset()
    assert not has_arrow(env.render(), 6)
    q[6, 1] = 1
    assert has_arrow(env.render(), 6)


def test_the_text_tells_the_move_and_the_update():
    env = lake("FrozenLake-v1", render_mode="ansi")
    agent = fq.QLearningAgent(env, learning_rate=0.1, epsilon=0.05, discount=0.95, initial_q=0)
    agent.q[9, DOWN], agent.q[10, DOWN] = 0.5, 0.8
    env = fq.QValueOverlay(env, agent)
    seed = next(
        s for s in range(50) if env.reset(seed=s, options={"state": 9}) and env.step(DOWN)[0] == 10
    )
    agent.update(9, DOWN, 0, False, 10)
    text = env.render()
    assert text.startswith(f"Episode {seed}    step 1    return 0.00    ε 0.05")
    assert "Chose ↓ Down, slipped → Right" in text
    assert "Q(9, ↓) ← 0.50 + 0.10 × (0 + 0.95 × 0.80 − 0.50) = 0.53" in text
    env.language = "es"
    assert "Eligió ↓ Abajo, resbaló → Derecha" in env.render()


@pytest.mark.parametrize("bad", [{"view": "heat"}, {"language": "fr"}, {"cell_size": 0}])
def test_bad_options(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        fq.QValueOverlay(lake(), {}, **bad)


def test_choosing_the_colours_does_not_disturb_a_wrapper_with_a_memory():
    def rewards(is_drawn):
        inner = gym.wrappers.NormalizeReward(gym.make("FrozenLake-v1", is_slippery=False))
        env, paid = fq.QValueOverlay(inner, {}), []
        env.reset(seed=0)
        for action in [DOWN, DOWN, RIGHT, RIGHT, DOWN, RIGHT]:
            paid.append(env.step(action)[1])
            if is_drawn:
                env.draw_frame()
        return paid

    assert rewards(True) == rewards(False) != [0] * 6
