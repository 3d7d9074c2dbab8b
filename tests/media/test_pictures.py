"""The values that pictures show and where they stand, in pixels and in vectors."""

import re
from pathlib import Path
from xml.etree import ElementTree

import gymnasium as gym
import matplotlib
import numpy as np
import pytest
from helpers import DOWN, LEFT, RIGHT, any_map, decode, frozenq, lake, trained, walk
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from reading import NUMBER_SPOTS, colours_in, contrast, read, spot

import gym_frozenq as fq
from gym_frozenq.envs.making import newest_id
from gym_frozenq.rendering import colours
from gym_frozenq.rendering.views import VIEWS

NEUTRAL = (250, 250, 248)
WRITTEN = ["0.17", "0.42", "0.86", "0.53"]


def table(**rows):
    q = np.zeros((16, 4))
    for name, row in rows.items():
        q[int(name[1:])] = row
    return q


def still(q, env=None, **options):
    return fq.QValueOverlay(env or lake(), q, **options).draw_still()


def board(q, env=None, **options):
    return fq.plot.board(env or lake(), q, ax=Figure().subplots(), **options)


def text_at(ax, place):
    return min(ax.texts, key=lambda text: np.hypot(*np.subtract(text.get_position(), place)))


def pixels_of(ax):
    """The Axes, at one pixel to the unit."""
    ax.figure.set(size_inches=(ax.get_xlim()[1] / 100, ax.get_ylim()[0] / 100), dpi=100)
    ax.set_position((0, 0, 1, 1))
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]


def test_each_number_stands_at_its_actions_side():
    q = table(s6=list(map(float, WRITTEN)))
    places, frame, ax = [spot(6, *each) for each in NUMBER_SPOTS], still(q), board(q)
    assert [read(frame, place, WRITTEN) for place in places] == WRITTEN
    assert [text_at(ax, place).get_text() for place in places] == WRITTEN


def test_the_value_view_shows_the_best_action():
    q, place = table(s6=list(map(float, WRITTEN))), spot(6, 0.5, 0.38)
    frame = still(q, view="value")
    assert read(frame, place, WRITTEN, (45, 16)) == "0.86"
    assert set(colours_in(frame, 6)) == {tuple(colours.SEQUENTIAL[round(0.86 * 63)])}
    assert text_at(board(q, view="value"), place).get_text() == "0.86"


def test_the_error_is_q_minus_the_exact_answer():
    q = fq.solve(lake()).q
    q[6] += [0.3, 0, -0.15, 0]
    frame, choices = still(q, view="error"), ["0.30", "−0.30", "0.15", "−0.15", "0.00"]
    seen = [read(frame, spot(6, *NUMBER_SPOTS[action]), choices) for action in (LEFT, DOWN, RIGHT)]
    assert seen == ["0.30", "0.00", "−0.15"]
    too_high, exact, too_low, _ = colours_in(frame, 6)
    assert (too_high, exact, too_low) == ((36, 54, 146), NEUTRAL, (244, 164, 82))


@pytest.mark.parametrize("scale", [None, (0, 1), (-2, 0), (0.2, 1), (-0.1, 5)])
@pytest.mark.parametrize("error", [0, 1e-11, 0.4, -0.4, -300])
def test_no_error_is_always_neutral(error, scale):
    q = fq.solve(lake()).q
    q[6] += error
    q[9] += [0, 1e-7, -1e-7, 0]
    assert set(colours_in(still(q, view="error", scale=scale), 9)) == {NEUTRAL}


def test_a_colour_keeps_its_meaning_as_the_table_grows():
    q, seen = table(s9=0.3), set()
    overlay = fq.QValueOverlay(lake(), q)
    for top in (0.3, 0.44, 0.52, 1.0, 1.003, 0.4):
        q[14, RIGHT] = top
        seen |= {*colours_in(overlay.draw_frame(), 9), *colours_in(still(q), 9)}
    assert seen == {tuple(colours.SEQUENTIAL[round(0.3 * 63)])}


def test_a_scale_widens_between_episodes_only_and_never_narrows():
    q = table(s9=0.6)
    overlay = fq.QValueOverlay(lake(), q)

    def code():
        return colours.SEQUENTIAL.tolist().index(list(colours_in(overlay.draw_frame(), 9)[0]))

    walk(overlay, [RIGHT])
    assert code() == round(0.6 * 63)
    q[14] = 10
    overlay.step(RIGHT)
    assert code() == round(0.6 * 63)
    walk(overlay, [RIGHT])
    assert code() == round(0.06 * 63)
    q[14] = 0
    walk(overlay, [])
    assert code() == round(0.06 * 63)
    overlay.forget_scale()
    assert code() == round(0.6 * 63)


@pytest.mark.parametrize("env_id", ["FrozenQ/Cliff-v0", newest_id("CliffWalking")])
def test_the_first_recorded_episode_on_a_cliff_has_one_scale_that_suits_it(env_id):
    env = gym.make(env_id, render_mode="rgb_array", max_episode_steps=60)
    agent = fq.QLearningAgent(env, initial_q=0, learning_rate=1, seed=0)
    fq.train(fq.RecordGif(fq.QValueOverlay(env, agent), "."), agent, 1, seed=0)
    frames, _ = decode("frozenq-episode-0.gif")
    # The two ends and the bar. To their left, a ≤ comes with the first fall.
    assert len({frame[-45:, 95:600].tobytes() for frame in frames}) == 1
    assert {"−20", "≤ −20"} & {text.get_text() for text in board(agent, env).texts}


def test_a_fixed_scale():
    frame = still(table(s6=[1, 2, 3, 9]), scale=(1, 3))
    assert colours_in(frame, 6) == [tuple(colours.SEQUENTIAL[code]) for code in (0, 32, 63, 63)]
    remade = gym.make(fq.QValueOverlay(lake(), {}, scale=(1, 3), theme="light").spec)
    assert (remade.scale, remade.theme) == ((1, 3), "light")


@pytest.mark.parametrize(
    "bad",
    [
        *({"scale": each} for each in (1, (1, 0), (1, 1), (0, np.inf), (0, 1, 2), "01")),
        {"theme": "blue"},
        {"mark": [16]},
        {"state": 16},
    ],
    ids=str,
)
def test_bad_options(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        board({}, **bad)


def test_panels_share_one_scale():
    ax = board({"small": table(s6=0.9), "$large$": table(s6=0.9, s9=3)})
    picture = pixels_of(ax)
    left, right = (colours_in(half, 6) for half in (picture, picture[:, 544:]))
    assert set(left + right) == {tuple(colours.SEQUENTIAL[round(0.3 * 63)])}
    assert [text_at(ax, (x, 30)).get_text() for x in (16, 560)] == ["small", "$large$"]


@pytest.mark.parametrize("theme", colours.THEMES)
@pytest.mark.parametrize("scale", [(0, 1), (-1, 1)])
def test_all_text_has_enough_contrast(scale, theme):
    env = fq.make_lake(["SFFF", *["FFFF"] * 3, "FFFG"])
    q = np.r_[np.linspace(*scale, 72), [np.nan, np.inf, -np.inf, 0], [0] * 4].reshape(20, 4)
    ax = board(q, env, scale=scale, theme=theme)
    for text in ax.texts:
        text.set_visible(False)
    grounds = pixels_of(ax) / 255
    for text in ax.texts:
        x, y = np.add(text.get_position(), (2 if text.get_ha() == "left" else -2, -3)).astype(int)
        assert contrast(text.get_color(), grounds[y, x]) >= 4.5, text
    assert len(ax.texts) > 90


@pytest.mark.parametrize("theme", colours.THEMES.values())
def test_captions_have_enough_contrast(theme):
    paper, _, *inks = np.divide(theme, 255)
    assert min(contrast(paper, ink) for ink in inks) >= 4.5


def test_tiny_numbers_are_no_litter_unless_all_are_tiny():
    q = table(s6=[3e-11, -2e-7, 0.004, 0.5])
    ax = board(q)
    assert [text_at(ax, spot(6, *x)).get_text() for x in NUMBER_SPOTS] == ["0.00"] * 3 + ["0.50"]
    env = fq.QValueOverlay(lake(render_mode="ansi"), q)
    env.reset(options={"state": 6})
    written = [text.get_text() for text in fq.plot.table(lake(), q, ax=Figure().subplots()).texts]
    assert not re.search(r"\de|−0\.00", " ".join([env.render(), *written]))
    tiny = lake(reward_schedule=(1e-6, 0, 0))
    assert text_at(board(fq.solve(tiny), tiny), spot(14, 0.82, 0.5)).get_text() == "1e−6"


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("size", [12, 24, 40, 64, 128])
def test_no_arrow_shows_behind_the_walker(view, size):
    frames = []
    for best in ([0], [1], [2], [3], [0, 2], [1, 2, 3]):
        q = table(s0=0.5)
        q[0, best] += 1e-6  # too little to change a colour or a digit
        overlay = fq.QValueOverlay(lake(), q, view=view, cell_size=size)
        overlay.reset()
        frames.append(overlay.draw_frame())
    x, y = overlay.board_place.corner(0)
    has_bold_numbers = size >= 56 and VIEWS[view].per_action
    low, high = (round(size * edge) for edge in ((0.35, 0.63) if has_bold_numbers else (0, 1)))
    middles = {frame[y + low : y + high, x + low : x + high].tobytes() for frame in frames}
    assert len(middles) == 1


def test_a_finding_names_the_number_that_is_in_the_cell():
    q = fq.solve(lake()).q
    q[13, DOWN] = 1
    q[[0, 4, 8], DOWN] = q[12, RIGHT] = 1
    (finding,) = [each for each in fq.diagnose(lake(), q) if each.kind == "wall"]
    assert "in state 13," in str(finding)
    numbers, frame = [str(n) for n in range(10, 16)], still(q)
    assert read(frame, np.add(spot(13, 0, 0), (10, 7)), numbers, (9, 6)) == "13"
    marked = pixels_of(board(q, mark=[finding]))
    edges = [tuple(marked[y, x - 2]) for x, y in (spot(n, 0, 0.5) for n in (13, 9))]
    assert [edge == colours.PINK for edge in edges] == [True, False]


def test_taxi_and_large_lakes_show_state_numbers_too():
    taxi = gym.make(newest_id("Taxi"))
    state = taxi.unwrapped.encode(3, 1, 2, 0)
    ax = board(np.zeros((500, 6)), taxi, state=state)
    assert text_at(ax, spot(16, 0, 0.08, columns=5)).get_text() == str(state)
    ax = board({}, lake("Random32x32-v0"), mark=[500])
    assert text_at(ax, spot(500, 0, -0.3, size=24, columns=32)).get_text() == "500"


@pytest.mark.parametrize("seed", range(10))
def test_vectors_and_pixels_show_the_same_picture(seed):
    rng = np.random.default_rng(seed)
    env = fq.make_lake(
        ["S" + "F" * 5 + "G", *[row.ljust(7, "F") for row in any_map(rng, "FFFHWT")]]
    )
    look = {"view": list(VIEWS)[seed % 5], "theme": ("dark", "light")[seed % 2]}
    agent = trained(env, 30, seed=seed)
    frame, drawn = still(agent, env, **look), pixels_of(board(agent, env, **look))
    height, width = (
        min(sides) // 8 * 8 for sides in zip(frame.shape[:2], drawn.shape, strict=False)
    )
    blurred = [
        each[:height, :width].reshape(height // 8, 8, -1, 8, 3).mean(axis=(1, 3))
        for each in (frame, drawn)
    ]
    gaps = abs(blurred[0] - blurred[1]).max(axis=2)
    assert gaps.mean() < 5
    assert gaps[7:-6].max() < 75  # above and below the board, long lines are spaced differently


@pytest.mark.parametrize("plot", ["board", "policy", "visits"])
def test_a_pdf_and_an_svg_hold_no_bitmap_and_are_light(plot):
    ax = getattr(fq.plot, plot)(lake(), trained(lake(), 50), ax=Figure().subplots())
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig("board.svg")
    ax.figure.savefig("board.pdf")
    tags = [each.tag.split("}")[-1] for each in ElementTree.parse("board.svg").iter()]
    assert ("image" in tags, tags.count("text") > 16) == (False, True)
    assert b"/Subtype /Image" not in Path("board.pdf").read_bytes()
    assert tuple(pixels_of(ax)[4, 4]) == (255, 255, 255)


def test_the_command_writes_vectors_too():
    np.save("q.npy", fq.solve(lake("FrozenLake-v1")).q)
    assert frozenq("show", "q.npy", "--png", "q.pdf").returncode == 0
    assert re.findall(rb"%PDF|/Subtype /Image", Path("q.pdf").read_bytes()) == [b"%PDF"]
    assert frozenq("show", "q.npy", "--gif", "q.gif", "--theme", "light").returncode == 0
    assert tuple(decode("q.gif")[0][0][0, 0]) == (255, 255, 255)


def test_text_grows_with_the_figure():
    sizes = []
    for inches in (3, 9):
        ax = fq.plot.board(lake(), {}, ax=Figure((inches, inches)).subplots())
        ax.figure.savefig("board.png")
        sizes.append(ax.texts[0].get_fontsize())
    assert sizes[1] == pytest.approx(3 * sizes[0])


def test_the_flag_shows_what_the_agent_gets():
    def on_the_flag(env):
        return text_at(board({}, env), spot(15, 0.68, 0.7)).get_text()

    stock = gym.make("FrozenLake-v1")
    assert on_the_flag(stock) == "+1"
    assert on_the_flag(gym.wrappers.TransformReward(stock, lambda r: 10 * r - 0.1)) == "+9.9"


def test_a_table_in_the_wrong_shape_is_no_series():
    q = fq.solve(lake()).q
    with pytest.raises(ValueError, match="reshape"):
        board(q.reshape(4, 4, 4))
    assert np.array_equal(pixels_of(board(q.T)), pixels_of(board(q)))
