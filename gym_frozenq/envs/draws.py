"""Random numbers that are drawn in blocks, and are the same as if drawn one at a time."""

import numpy as np

_BLOCK = 128


class Draws:
    """A generator's numbers, drawn ahead while no other code holds the generator.

    NumPy takes longer over one number than a whole step does. Hot loops therefore write
    `draws.buffer.pop() if draws.buffer else draws.refill()`.

    Attributes:
        buffer: The numbers drawn ahead, the next one last.
        is_private: Whether the generator is ours alone, and so NumPy's default kind.
    """

    def __init__(self, rng: np.random.Generator, *, is_private: bool) -> None:
        self._rng, self.is_private = rng, is_private
        self.buffer: list[float] = []

    def refill(self) -> float:
        """Returns the next number, when there are none ahead."""
        if not self.is_private:
            return self._rng.random()
        self.buffer = self._rng.random(_BLOCK)[::-1].tolist()
        return float(self.buffer.pop())

    def lend(self) -> np.random.Generator:
        """Returns the generator, wound back to the next number, to code that will not keep it."""
        if self.buffer:
            self._rng.bit_generator.advance(-len(self.buffer) % 2**128)  # type: ignore[attr-defined]
            self.buffer = []
        return self._rng

    def share(self) -> np.random.Generator:
        """Returns the generator to code that may keep it. From now on, nothing is drawn ahead."""
        self.is_private = False
        return self.lend()
