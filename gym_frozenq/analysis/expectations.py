"""Which values an env makes likely, so that a colour scale can be chosen before learning."""

from contextlib import suppress

from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.mdp.from_env import Reading, has_model

_MOST_STATES = 10_000  # a larger env would keep the first frame waiting
_ROOM = 1.5  # a learner's values lie below the best ones


def expected_values(reading: Reading, discount: float) -> tuple[float, float]:
    """Returns a lowest and a highest value, with zero between them."""
    layout = reading.layout
    low, high = min(0.0, *layout.physics.reward_schedule), max(0.0, *layout.physics.reward_schedule)
    reach = high or -low
    if layout.n_states <= _MOST_STATES and has_model(reading.env):
        with suppress(ValueError):  # with no exact answer, the rewards are the best guess
            dynamics = reading.model.dynamics
            possible = (dynamics.prob > 0) & layout.live[:, None, None]
            paid = dynamics.reward[possible]
            low, high = float(paid.min(initial=0)), float(paid.max(initial=0))
            reach = high or -low
            if low < 0 or dynamics.reward[possible & ~dynamics.done].any():
                best = solve_model(reading.model, discount).v[layout.live]
                low, high = min(low, _ROOM * float(best.min())), float(best.max(initial=0))
                reach = float(abs(best).max()) or reach
    return max(low, -_ROOM * reach), high  # a cliff's −100 is to stay off the scale
