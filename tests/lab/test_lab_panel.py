"""What the lab answers to its page, with no browser."""

import base64
import io
import json

import gymnasium as gym
import numpy as np
import pytest
from helpers import lake, trained
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.lab.controls import STOPS
from gym_frozenq.lab.panel import Panel
from gym_frozenq.rendering.phrases import explanation

TAXI, CLIFF = (
    max(each for each in gym.registry if each.startswith(name))
    for name in ("Taxi-v", "CliffWalking-v")
)


class Corridor(gym.Env):
    """Three states in a row, with no map and no `s`."""

    observation_space, action_space = gym.spaces.Discrete(3), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place += action
        return self.place, -1.0, self.place == 2, False, {}


class ListedCorridor(Corridor):
    def __init__(self):
        self.P = {s: {a: [(1.0, s + a, -1.0, s + a == 2)] for a in (0, 1)} for s in (0, 1)}
        self.P[2] = {a: [(1.0, 2, 0.0, True)] for a in (0, 1)}


class Page:
    def __init__(self, *arguments, **options):
        self.lab = fq.lab(*arguments, seed=0, **options)
        self.panel = Panel(self.lab)
        self.canvas = self.frame = None
        self.fixed = self.ask()["fixed"]

    def ask(self, **request):
        reply = self.panel.answer({"frame": self.frame, **request})
        self.frame = reply["frame"]
        if reply["picture"]:
            new = Image.open(io.BytesIO(base64.b64decode(reply["picture"])))
            is_patch = new.mode == "RGBA"
            self.canvas = (
                Image.alpha_composite(self.canvas, new) if is_patch else new.convert("RGBA")
            )
        return reply

    def send(self, *event, fails=False):
        """Sends an event, and asks until the lab has come to rest."""
        reply = self.ask(events=[event])
        while reply["ask_again_in"] is not None:
            self.lab.agent_run.curve._measure_at = self.lab.agent_run.curve._diagnose_at = 0
            reply = self.ask()
        assert bool(reply["error"]) == fails, reply["error"]
        return json.loads(json.dumps(reply, allow_nan=False))

    def picture(self):
        return np.asarray(self.canvas)[..., :3]

    def middle_of(self, cell):
        place, (height, width, _) = self.lab.agent_run.overlay.board_place, self.picture().shape
        x, y = np.add(place.corner(cell), place.size / 2)
        return x / width, y / height


def test_a_click_changes_the_tile_in_the_map_and_in_the_picture():
    page = Page(lake())
    height, width, _ = page.picture().shape
    x, y = page.middle_of(6)
    assert page.picture()[int(y * height), int(x * width) - 20].sum() > 150
    reply = page.send("click", x, y)
    assert page.lab.map[1] == "FHHF"
    assert page.picture()[int(y * height), int(x * width) - 20].sum() < 150  # dark water
    left, top, across, down = reply["marks"][0]
    assert (left + across / 2, top + down / 2) == pytest.approx((100 * x, 100 * y))
    page.send("click", x, y)
    page.send("click", 0.5, 0.01)  # the heading
    assert page.lab.map[1] == "FHFF"
    assert "only start" in page.send("click", *page.middle_of(0))["refusal"]


def test_while_it_plays_small_patches_add_up_to_the_right_picture():
    page = Page(lake("FrozenLake8x8-v1"))
    page.lab.skip(20)
    whole = len(page.ask(frame=None)["picture"])
    page.lab.run()
    for _ in range(10):
        with page.lab.turn():
            page.lab.agent_run.lesson.advance()
        assert len(page.ask()["picture"]) < whole / 2
        assert np.array_equal(page.picture(), page.lab.draw_frame("light"))


def test_a_page_that_has_missed_a_frame_gets_the_whole_picture():
    page = Page(lake())
    page.panel.answer({"events": [["walk", 1]], "frame": page.frame})  # the answer is lost
    page.send("walk", 1)
    assert np.array_equal(page.picture(), page.lab.draw_frame("light"))
    assert page.ask()["picture"] is None


def test_pointing_tells_a_cells_numbers():
    env = gym.make("FrozenLake-v1")
    agent = fq.QLearningAgent(env)
    agent.q[14], agent.visits[14] = [0.1, 0.2, 0.4, 0.3], [5, 6, 7, 8]
    page = Page(env, agent)
    cell = page.send("point", *page.middle_of(14))["cell"]
    assert cell["heading"] == "State 14 · Ice"
    assert cell["summary"] == "Its value V is 0.400. The optimal value is 0.863 for γ = 0.99."
    assert [list(row.values())[:4] for row in cell["actions"]] == [
        ["← Left", "0.100", "5", "0.733"],
        ["↓ Down", "0.200", "6", "0.863"],
        ["→ Right", "0.400", "7", "0.821"],
        ["↑ Up", "0.300", "8", "0.781"],
    ]
    assert [(row["is_greedy"], row["is_optimal"]) for row in cell["actions"][1:3]] == [
        (False, True),
        (True, False),
    ]
    assert cell["actions"][1]["outcomes"] == ["33% → 13", "33% → 14", "33% → 15 (goal, r = 1)"]
    assert cell["reaches"] == [10, 13, 15]
    corner = page.send("point", *page.middle_of(0))["cell"]
    assert corner["actions"][0]["outcomes"] == ["67% → 0", "33% → 4"]


def test_on_taxi_a_cell_is_the_state_with_the_passenger_that_is_shown():
    page = Page(gym.make(TAXI))
    taxi, policy = page.lab.env.unwrapped, fq.solve(page.lab.env).policy
    _, _, passenger, destination = taxi.decode(taxi.s)
    reply = page.send("point", *page.middle_of(13))
    assert reply["cell"]["heading"] == f"State {taxi.encode(2, 3, passenger, destination)}"
    while not page.lab.agent_run.lesson.is_over:  # the last picture still shows the errand
        page.lab.walk(int(policy[taxi.s]))
    assert page.send("look")["cell"]["heading"] == f"State {taxi.encode(2, 3, 4, destination)}"
    assert page.fixed["keys"] == {
        **{"arrowdown": 0, "arrowup": 1, "arrowright": 2, "arrowleft": 3},
        **{"p": 4, "d": 5},
    }


def test_a_slider_follows_a_schedule_takes_over_and_gives_it_back():
    page = Page(lake())
    page.lab.skip(2)
    assert page.send("look")["sliders"]["epsilon"]["text"] == "0.81"
    page.send("slide", "epsilon", STOPS["epsilon"].index(0.3))
    page.lab.skip(1)
    slider = page.send("look")["sliders"]["epsilon"]
    assert (page.lab.agent.epsilon, slider["text"], slider["can_release"]) == (0.3, "0.3", True)
    assert page.send("release", "epsilon")["sliders"]["epsilon"]["text"] == "0.729"


def test_an_inherited_rate_can_go_back_to_the_new_algorithms_schedule():
    page = Page(lake())
    for name in ("epsilon", "learning_rate"):
        page.send("slide", name, STOPS[name].index(0.3))
    sliders = page.send("algorithm", "monte-carlo")["sliders"]
    for name in ("epsilon", "learning_rate"):
        assert (sliders[name]["text"], sliders[name]["can_release"]) == ("0.3", True)
        page.send("release", name)
    assert page.lab.agent.schedules == fq.MonteCarloAgent(lake()).schedules


class Homemade:
    def __init__(self):
        self.q_table, self.lr, self.gamma = np.full((16, 4), 0.5), 0.5, 0.9

    def get_action(self, obs):
        return 1

    def update(self, obs, action, reward, terminated, next_obs):
        target = reward + self.gamma * self.q_table[next_obs].max()
        self.q_table[obs, action] += self.lr * (target - self.q_table[obs, action])

    def decay_epsilon(self):
        pass


def test_an_agent_that_is_no_subclass_shows_its_rates_its_visits_and_its_change():
    page = Page(lake(), Homemade())
    reply = page.send("slide", "discount", STOPS["discount"].index(0.2))
    assert [(x["text"], x["note"]) for x in list(reply["sliders"].values())[1:4]] == [
        ("0.5", "agent.lr"),
        ("", "not found in your agent"),
        ("0.2", "agent.gamma"),
    ]
    reply = page.send("step")
    assert [row["visits"] for row in reply["cell"]["actions"]] == ["0", "1", "0", "0"]

    def line():
        scene = page.lab.agent_run.overlay.scene()
        return explanation(scene.overlay, scene.actions)

    assert line() == "Q(0, ↓): 0.50 → 0.30"  # halfway to 0.2 × 0.5
    page.ask(events=[["play"]])
    assert line() == "Q(4, ↓): 0.50 → 0.30"


def test_the_planners_lines_can_be_compared_and_their_q_view_shows_q():
    page = Page(gym.make("FrozenLake-v1"), "value-iteration")
    page.lab.skip(29)
    page.send("algorithm", "policy-iteration")
    lines = page.send("step")["chart"]["lines"]
    assert [(x["label"], x["points"][-1][0]) for x in lines] == [
        ("Value iteration (γ = 0.99)", 100),
        ("Policy iteration (γ = 0.99)", 6.67),
    ]
    as_a_table = fq.QValueOverlay(page.lab.env, page.lab.agent.q, theme="light")
    as_a_table.title = "Policy iteration, round 2"
    assert np.array_equal(page.picture(), as_a_table.draw_still())


def test_a_skip_leaves_out_none_of_a_planners_first_rounds():
    page = Page(lake(), "value-iteration")
    page.lab.agent_run.curve._measure_at = 0
    page.send("skip")
    assert [each.done for each in page.lab.curve] == [1, 2, 3, 4, 5, 6, 7]


def test_only_a_line_that_is_marked_as_old_can_lie_above_the_ceiling():
    page = Page(lake())
    page.lab.skip(60)
    page.lab.set_algorithm("sarsa")
    page.lab.skip(60)
    page.lab.set_slip(2 / 3)
    page.lab.set_tile(10, "H")
    page.lab.skip(5)
    drawn = page.send("look")["chart"]
    (_, ceiling), _ = drawn["ceiling"]
    waiting, current = drawn["lines"]
    assert (waiting["old"][-1][1], waiting["points"], current["old"][-2][1]) == (0, [], 0)
    assert min(y for _, y in current["points"]) >= ceiling > 0


def test_the_lab_says_why_the_optimal_policy_is_below_the_best_possible():
    reply = Page(gym.make("FrozenLake8x8-v1")).send("look")
    assert "best possible is 91.3%" in reply["score_words"]
    assert "for γ = 0.99 gets 86.3%. It seeks the most discounted" in reply["optimum"]
    assert Page(lake()).send("look")["optimum"] == ""


def test_the_slider_of_a_step_size_that_falls_with_visits_shows_its_mean():
    page = Page(lake())
    page.lab.agent.visits[0, :2] = 125, 375  # so that α is 0.2 and 0.1
    assert page.send("look")["sliders"]["learning_rate"]["text"] == "0.125"


def test_the_chart_puts_success_up_and_episodes_to_the_right():
    env = gym.make("FrozenLake-v1")
    agent = fq.QLearningAgent(env, initial_q=fq.solve(env).q)
    agent.episodes = 30
    page = Page(env, agent)
    agent.q[...], agent.episodes = 0, 60
    page.lab.refresh()
    reply = page.send("look")
    assert reply["chart"]["lines"][0]["points"] == [[50, 26], [100, 100]]
    assert {y for _, y in reply["chart"]["ceiling"]} == {25.6}
    assert (reply["score"], "74.4%" in reply["score_words"]) == ("0.0%", True)
    assert reply["findings"] == [str(each) for each in fq.diagnose(env, agent)] != []


def test_an_agents_error_pauses_the_lab_and_its_printing_stays_inside(capsys):
    class Faulty(fq.QLearningAgent):
        def learn(self, *step):
            print("learning from", step[0])
            return 1 / 0

    page = Page(lake(), Faulty)
    reply = page.send("play", fails=True)
    assert "return 1 / 0" in reply["error"]
    assert reply["error"].endswith("ZeroDivisionError: division by zero")
    assert (reply["buttons"]["play"], reply["printed"]) == ("Run", "learning from 0\n")
    assert capsys.readouterr().out == ""
    page.send("algorithm", "sarsa")


def test_a_broken_env_is_shown_as_an_error_and_can_be_mended():
    page = Page(lake())
    table = page.lab.env.unwrapped.P
    right, table[0][0] = table[0][0], [(0.5, 0, 0, False)]
    page.lab.refresh()
    assert "P[0][0]" in page.send("look", fails=True)["error"]
    table[0][0] = right
    page.lab.refresh()
    assert page.send("step")["score"] == "0.0%"


def test_an_env_with_no_exact_answer_is_sampled_and_refuses_what_needs_one():
    rng = np.random.default_rng(0)
    page = Page(gym.wrappers.TransformReward(lake(), lambda reward: reward + rng.random()))
    for event in (("view", "error"), ("algorithm", "value-iteration")):
        reply = page.send(*event)
        assert "no exact answer" in reply["refusal"]
        assert (reply["view"], reply["algorithm"]) == ("q", "q-learning")
    assert "sampled" in reply["score_words"]


def test_planning_comes_to_rest_when_it_has_settled():
    page = Page(lake(), "value-iteration", language="es")
    page.lab.set_speed(1000)
    assert "terminó tras 7 rondas" in page.send("play")["notice"]


def test_training_in_another_cell_reaches_the_picture_and_the_curve():
    page = Page(lake())
    fq.train(page.lab.env, page.lab.agent, 300, seed=0)
    page.lab.refresh()
    assert page.send("look")["score"] == "100.0%"
    overlay = fq.QValueOverlay(page.lab.env, page.lab.agent, theme="light")
    overlay.reset()
    assert np.array_equal(page.picture(), overlay.draw_frame())


def test_an_agent_made_for_another_map_is_warned_of():
    with pytest.warns(UserWarning, match="another lake"):
        fq.lab(lake(), trained(lake("FrozenLake-v1"), 1))


def shuffled_states():
    env = lake("FrozenLake-v1")
    return gym.wrappers.TransformObservation(env, lambda s: 15 - s, env.observation_space)


ENVS = {
    "stock": lambda: gym.make("FrozenLake-v1"),
    "bare": lambda: gym.make("FrozenLake-v1").unwrapped,
    "windy": lambda: lake("Windy-v0"),
    "shuffled": shuffled_states,
    "taxi": lambda: gym.make(TAXI),
    "cliff": lambda: gym.make(CLIFF),
    "only P": ListedCorridor,
    "no P": Corridor,
}


@pytest.mark.parametrize("count", [6, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ENVS)
def test_no_order_of_events_breaks_the_lab(name, count):
    rng = np.random.default_rng(list(ENVS).index(name))
    page = Page(ENVS[name](), language=str(rng.choice(["en", "es"])))
    fixed = page.fixed

    def any_of(choices):
        return choices[rng.integers(len(choices))]

    for _ in range(count // 4 if name == "taxi" else count):
        slider, _, stops = any_of(fixed["sliders"])
        events = [
            *[("step",), ("again",), ("restore",), ("paint",)],
            ("algorithm", any_of(fixed["algorithms"])[0]),
            ("view", any_of(fixed["views"])[0]),
            ("brush", any_of(fixed["tiles"])[0]),
            ("walk", int(rng.integers(len(fixed["actions"])))),
            ("slide", slider, int(rng.integers(stops))),
            ("click", *rng.random(2)),
            ("move", *any_of([(0, 1), (1, 0), (0, -1), (-1, 0)])),
        ]
        reply = page.send(*any_of(events))
        assert reply["cell"]["heading"]
        assert (reply["chart"] is None) == (name == "no P")
        is_lake = name in ("stock", "bare", "windy", "shuffled")
        assert reply["sliders"]["slip"]["is_off"] == bool(reply["obstacle"]) != is_lake
