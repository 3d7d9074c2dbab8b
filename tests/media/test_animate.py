import itertools
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
import pytest
from helpers import DOWN, RIGHT, decode, frozenq, lake, trained
from reading import colours_in, read, spot

import gym_frozenq as fq
from gym_frozenq.envs.making import newest_id
from gym_frozenq.rendering import colours


def film(estimates, env=None, **options):
    return decode(fq.animate(env or lake(), estimates, "film.gif", **options))[0]


def shade(share):
    return tuple(colours.SEQUENTIAL[int(share * 63 + 0.5)])


def test_value_iteration_spreads_one_step_a_round():
    frames = film(fq.value_iteration(lake(), 0.5), view="value")
    assert len(frames) == 7
    for number, frame in enumerate(frames, 1):
        for state, steps in ((14, 1), (13, 2), (12, 3), (8, 4), (4, 5), (0, 6)):
            worth = 0.5 ** (steps - 1) if steps <= number else 0
            assert colours_in(frame, state)[2] == shade(worth)
        assert read(frame, (523, 28), list("1234567"), (6, 9)) == str(number)


def test_long_planning_is_thinned_but_ends_on_its_last_round():
    env = lake("FrozenLake-v1")
    rounds = list(fq.value_iteration(env))
    frames = film(rounds, env, cell_size=24)
    assert len(rounds) > 500
    assert 60 < len(frames) < 90
    assert read(frames[-1], (461, 28), [str(len(rounds)), "500"], (16, 9)) == str(len(rounds))
    assert len(film(rounds[:120], env, cell_size=24, every=1)) == 120
    assert len(film(rounds[:25], env, cell_size=24, every=10)) == 4
    assert len(film([each.q for each in rounds[:120]], env, cell_size=24)) == 120


def tables(*tops):
    made = np.full((len(tops), 16, 4), 0.3)
    made[:, 14, RIGHT] = tops
    return made


@pytest.mark.parametrize("form", [np.asarray, list, tuple, iter, np.ndarray.tolist])
def test_one_scale_suits_the_whole_series(form):
    frames = film(form(tables(0.44, 0.52, 1.003, 3)))
    assert [set(colours_in(frame, 9)) for frame in frames] == [{shade(0.1)}] * 4


def test_a_table_that_changes_in_place_is_drawn_as_it_was():
    def growing(q):
        for value in (0.2, 0.6, 1.0):
            q[9] = value
            yield q

    frames = film(growing(np.zeros((16, 4))))
    assert [colours_in(frame, 9)[0] for frame in frames] == [shade(x) for x in (0.2, 0.6, 1)]


def test_series_side_by_side_share_a_scale_and_the_shorter_waits():
    frames = film({0.1: list(tables(0.6, 1.5)), 0.5: list(tables(1, 2, 3)), "fixed": tables(1)[0]})
    tops = [[colours_in(frame[:, 544 * n :], 14)[RIGHT] for frame in frames] for n in range(3)]
    expected = [(0.6, 1.5, 1.5), (1, 2, 3), (1, 1, 1)]
    assert np.allclose(tops, [[shade(top / 3) for top in row] for row in expected], atol=3)


def walker_in(frame):
    rims = [frame[y, x - 1] for x, y in (spot(state, 0.0, 0.5) for state in range(16))]
    ends = [frame[y, x] for x, y in (spot(state, 1.0, 0.5) for state in range(16))]
    rings = (colours.ORANGE, colours.RED)
    tops = [frame[y - 1, x] for x, y in (spot(state, 0.5, 0) for state in range(16))]
    (state,) = [n for n in range(16) if all(tuple(x[n]) in rings for x in (rims, ends, tops))]
    return state


def test_labelled_agents_walk_side_by_side_and_learn_nothing():
    agent = trained(lake(), 300)
    before, clumsy = agent.q.copy(), fq.Policy([DOWN, 0, 0, 0, RIGHT, *[0] * 11])
    round_about = fq.Policy([RIGHT, 0, *[0] * 14])
    frames = film({"good": agent, "clumsy": clumsy, "lost": round_about}, view="policy")
    good, falls, lost = ([walker_in(frame[:, 544 * n :]) for frame in frames] for n in range(3))
    assert (good[0], good[6:]) == (0, [15, 15])
    assert falls == [0, 4, 5, 5, 5, 5, 5, 5]
    assert lost[:7] == [0, 1, 0, 1, 0, 1, 0]
    assert np.array_equal(agent.q, before)


@pytest.mark.parametrize(
    "one",
    [
        np.ones((16, 4)),
        np.ones((16, 4)).tolist(),
        {state: [0.0, 2.0, 0.0, 0.0] for state in range(16)},
        {str(state): [0.0, 2.0, 0.0, 0.0] for state in range(16)},
        [DOWN] * 13 + [0, 2, 3],
        lambda state: DOWN,
    ],
)
def test_one_table_in_any_form_is_one_walker(one):
    frames = film(one, lake(max_episode_steps=3))
    assert [frame.shape for frame in frames] == [(658, 544, 3)] * 4


def test_an_mp4_has_every_frame_and_an_earlier_file_is_kept():
    for _ in range(2):
        path = fq.animate(lake(), tables(0.2, 0.5, 1), "out/film.mp4", fps=2, theme="light")
    with imageio.get_reader(path) as video:
        frames = list(video.iter_data())
    assert len(frames) == 3 + 2  # the last is held for a second
    tops = [colours_in(frame, 14)[RIGHT] for frame in frames[:3]]
    assert np.allclose(tops, [shade(0.2), shade(0.5), shade(1)], atol=14)
    assert sorted(each.name for each in Path("out").iterdir()) == ["film-1.mp4", "film.mp4"]


@pytest.mark.parametrize(
    ("estimates", "options", "cause"),
    [
        (iter(()), {}, "read only once"),
        ([], {"language": "es"}, "vacía"),
        ([np.zeros((64, 4))] * 2, {}, "64"),
        ({"mine": np.zeros((16, 4)), "theirs": np.zeros((64, 4))}, {}, "theirs: .*64"),
        ({f"run {n}": {} for n in range(17)}, {}, "limit of 16"),
        pytest.param(itertools.repeat(np.zeros((16, 4))), {}, "every=10", marks=pytest.mark.slow),
        ([np.zeros((16, 4))], {"view": "visits"}, "pass the agent"),
        ([np.zeros((16, 4))], {"every": 0}, "every"),
    ],
)
def test_bad_input_leaves_no_file(estimates, options, cause):
    with pytest.raises(ValueError, match=cause):
        film(estimates, **options)
    assert not list(Path().iterdir())


def test_a_wrong_suffix_is_refused_before_the_series_is_read():
    series = iter(tables(1, 1))
    with pytest.raises(ValueError, match=r"\.gif"):
        fq.animate(lake(), series, "film.png")
    assert len(list(series)) == 2


def test_a_plot_says_that_it_takes_no_series():
    with pytest.raises(ValueError, match="use animate"):
        fq.plot.board(lake(), fq.value_iteration(lake()))


@pytest.mark.slow
@pytest.mark.parametrize("view", ["q", "visits"])
def test_the_time_lapse_of_the_train_command_has_one_legend(view):
    flags = (
        "--env",
        newest_id("CliffWalking"),
        "--agent",
        "sarsa",
        "--episodes",
        200,
        "--view",
        view,
    )
    assert frozenq("train", *flags).returncode == 0
    frames, _ = decode("frozenq-out/learning.gif")
    assert len(frames) > 20
    assert len({frame[-50:, :700].tobytes() for frame in frames}) == 1
