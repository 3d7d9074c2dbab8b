"""The old gym's base class for envs that are given by a table, with Gymnasium's methods."""

from typing import Any

import gymnasium as gym
import numpy as np


class DiscreteEnv(gym.Env[int, int]):
    """An env that follows its table `P`, from a start that is drawn by the chances `isd`."""

    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
        self.observation_space = gym.spaces.Discrete(nS)  # type: ignore[assignment]
        self.action_space = gym.spaces.Discrete(nA)  # type: ignore[assignment]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        """Draws a start."""
        super().reset(seed=seed)
        self.s = self._draw(self.isd)
        self.lastaction: int | None = None
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Draws one of the outcomes that `P` lists."""
        outcomes = self.P[self.s][action]
        chance, state, reward, done = outcomes[self._draw([each[0] for each in outcomes])]
        self.s, self.lastaction = int(state), action
        return self.s, reward, done, False, {"prob": chance}

    def _draw(self, chances: Any) -> int:
        return int(np.argmax(np.cumsum(chances) > self.np_random.random()))
