import gc
from pathlib import Path

import gymnasium as gym
import imageio.v2 as imageio
import numpy as np
import pytest
from helpers import DOWN, LEFT, TO_THE_GOAL, decode, lake, python, walk
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.formats.gif import GifWriter


def written(frames, fps=10):
    with GifWriter(Path("test.gif"), fps) as writer:
        for frame in frames:
            writer.add(frame)
    return decode(writer.path)


def names(folder="gifs"):
    return sorted(path.name for path in Path(folder).iterdir())


def recorder(mode="rgb_array", **options):
    return fq.RecordGif(lake(render_mode=mode), "gifs", **options)


@pytest.mark.parametrize("n_colours", [1, 2, 3, 16, 17, 128, 255, 256])
@pytest.mark.parametrize("seed", range(3))
def test_a_gif_decodes_to_the_frames_given(n_colours, seed):
    rng = np.random.default_rng(seed)
    shape, frames = rng.integers(50, 90, size=2), []
    palette, indices = rng.integers(256, size=(n_colours, 3), dtype=np.uint8), np.zeros(shape, int)
    for share in (1, 0.6, 0, 0.001, 0.05, 1, 0.9):
        indices = np.where(rng.random(shape) < share, rng.integers(n_colours, size=shape), indices)
        if share == 1:
            palette = rng.integers(256, size=(n_colours, 3), dtype=np.uint8)
        frames.append(palette[indices])
    assert np.array_equal(written(frames)[0], frames)


def test_frames_with_more_colours_stay_close_and_a_simple_one_after_them_is_exact():
    y, x = np.indices((80, 80)).astype(np.uint8)
    rich = np.stack([3 * x, 3 * y, x + y], axis=2)
    simple = np.where((x < 14)[..., None] & (y < 14)[..., None], rich, 0).astype(np.uint8)
    frames, _ = written([rich, simple])
    assert abs(frames[0].astype(int) - rich).mean() < 8
    assert np.array_equal(frames[1], simple)


@pytest.mark.parametrize("fps", [0.5, 4, 30, 60, 144])
def test_timing_is_true_and_the_last_frame_is_held(fps):
    _, durations = written([np.full((4, 4, 3), n, np.uint8) for n in range(90)], fps)
    assert sum(durations) == pytest.approx(90_000 / fps + 1000, abs=5)
    assert min(durations) >= 20
    assert durations[-1] >= 1000
    with Image.open("test.gif") as gif:
        assert gif.info["loop"] == 0


def test_a_frame_of_another_size_is_fitted():
    frames, _ = written([np.zeros((20, 20, 3), np.uint8), np.full((5, 10, 3), 200, np.uint8)])
    assert frames[1].shape == (20, 20, 3)
    assert (frames[1][10, 10, 0], frames[1][0, 10, 0]) == (200, 0)


def test_a_frame_past_the_limit_is_refused_and_leaves_nothing():
    with pytest.raises(ValueError, match="over the limit"):
        written([np.broadcast_to(np.uint8(0), (10**5, 10**5, 3))])
    assert names(".") == []


@pytest.mark.parametrize("mode", ["rgb_array", "rgb_array_list", "human"])
@pytest.mark.parametrize("overlay", [False, True])
def test_the_file_is_complete_when_the_episode_ends(mode, overlay):
    inner = lake(render_mode=mode)
    env = fq.RecordGif(fq.QValueOverlay(inner, fq.solve(inner)) if overlay else inner, "gifs")
    walk(env, TO_THE_GOAL)
    frames, _ = decode("gifs/frozenq-episode-0.gif")
    assert len(frames) == 7
    assert abs(frames[-1].astype(int) - env.get_wrapper_attr("draw_frame")()).mean() < 1
    if mode == "rgb_array_list":
        assert len(env.render()) == 7
    env.close()


def test_a_recorder_inside_the_overlay_gets_the_plain_frames():
    inner = fq.RecordGif(gym.make("FrozenLake-v1", render_mode="rgb_array_list"), "gifs")
    env = fq.QValueOverlay(inner, {})
    walk(env, [LEFT])
    env.close()
    assert decode(inner.last_path)[0][0].shape == (256, 256, 3)
    assert [frame.shape for frame in env.render()] == [(658, 544, 3)] * 2


def test_any_env_that_renders():
    env = fq.RecordGif(
        gym.make("CartPole-v1", render_mode="rgb_array", max_episode_steps=5), "gifs"
    )
    walk(env, [0] * 5)
    assert np.array_equal(decode(env.last_path)[0][-1], env.render())


def test_triggers_mean_what_they_mean_in_record_video():
    default = recorder()
    for _ in range(28):
        default.reset()
    default.close()
    assert names() == [f"frozenq-episode-{n}.gif" for n in (0, 1, 27, 8)]
    by_step = fq.RecordGif(
        lake(render_mode="rgb_array"), "steps", step_trigger=lambda n: n == 8, name_prefix="a"
    )
    for _ in range(3):
        walk(by_step, TO_THE_GOAL)
    assert names("steps") == ["a-step-8.gif"]
    assert len(decode("steps/a-step-8.gif")[0]) == 4


def test_the_cap_ends_a_runaway_episode(caplog):
    walk(recorder(max_frames=5), [LEFT] * 20)
    assert len(decode("gifs/frozenq-episode-0.gif")[0]) == 5
    assert "cap of 5 frames" in caplog.text


def test_nothing_is_overwritten():
    Path("gifs").mkdir()
    Path("gifs/frozenq-episode-0.gif").write_text("mine")
    first, second = recorder(), recorder()
    for env in (first, second):
        env.reset()
    for env in (first, second):
        env.close()
        env.close()
    assert Path("gifs/frozenq-episode-0-1.gif").read_text() == "mine"
    assert len(decode("gifs/frozenq-episode-0.gif")[0]) == 1
    assert len(names()) == 3


@pytest.mark.parametrize(
    "env",
    [
        lambda: lake(),
        lambda: lake(render_mode="ansi"),
        lambda: gym.make("FrozenLake-v1", render_mode="human"),
    ],
)
def test_a_wrong_mode_fails_at_construction(env):
    with pytest.raises(ValueError, match='render_mode="rgb_array"'):
        fq.RecordGif(env(), "gifs")


@pytest.mark.parametrize("prefix", ["../up", "/abs", "a\\b", "C:x"])
def test_the_prefix_cannot_leave_the_folder(prefix):
    with pytest.raises(ValueError, match="name_prefix"):
        recorder(name_prefix=prefix)


def test_odd_orders_of_calls():
    env = recorder(episode_trigger=lambda _: True)
    walk(env, [DOWN])  # abandoned
    walk(env, [*TO_THE_GOAL, LEFT, LEFT])  # steps after the end
    walk(env, [DOWN, DOWN])
    with pytest.raises(ValueError, match="action"):
        env.step(9)
    env.step(DOWN)
    del env  # never closed
    gc.collect()
    assert [len(decode(f"gifs/{name}")[0]) for name in names()] == [2, 7, 4]


def test_a_program_that_dies_in_mid_episode_keeps_its_recording():
    code = """
import gymnasium as gym, gym_frozenq as fq
env = fq.RecordGif(gym.make("FrozenQ/Cliff-v0", render_mode="rgb_array"), "gifs")
env.reset(); env.step(3); 1 / 0
"""
    assert "ZeroDivisionError" in python("-c", code).stderr
    assert len(decode("gifs/frozenq-episode-0.gif")[0]) == 2


def test_mp4_with_odd_sides():
    env = fq.RecordMp4(
        fq.make_lake(fq.random_map(7, seed=0), render_mode="rgb_array", max_episode_steps=1),
        "videos",
    )
    walk(env, [LEFT])
    with imageio.get_reader(env.last_path) as video:
        frames = list(video.iter_data())
    assert (names("videos"), len(frames), frames[1].shape) == (
        ["frozenq-episode-0.mp4"],
        6,
        (512, 512, 3),
    )
    assert abs(frames[1][:511, :511].astype(int) - env.render()).mean() < 5
