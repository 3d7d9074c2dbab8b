"""The charts that the commands write."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.formats.log_reader import pieces_of_log
from gym_frozenq.formats.outputs import writing
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import successes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gym_frozenq.training.sweep.results import Sweep

_MOST_BLOCKS = 100_000
_SOFTWARE = "gym-frozenq"  # in the metadata of each chart


class _Blocks(NamedTuple):
    """A log as the mean of each `stride` episodes, so that memory does not grow with the log."""

    stride: int
    returns: Floats
    lengths: Floats
    successes: Floats | None

    @classmethod
    def of(cls, log: Path, episodes: int) -> "_Blocks":
        stride, done = max(1, -(-episodes // _MOST_BLOCKS)), 0
        sums = np.zeros((4, episodes // stride + 1))
        for piece in pieces_of_log(log):
            blocks = np.minimum((done + np.arange(len(piece))) // stride, sums.shape[1] - 1)
            won = successes(piece.outcomes)
            amounts = (piece.returns, piece.lengths, np.nan if won is None else won, 1)
            for row, amount in zip(sums, amounts, strict=True):
                row += np.bincount(blocks, np.broadcast_to(amount, len(piece)), len(row))
            done += len(piece)
        returns, lengths, won = sums[:3, sums[3] > 0] / sums[3, sums[3] > 0]
        return cls(stride, returns, lengths, None if np.isnan(won).any() else won)


def write_curves(
    path: Path, env: Env, agent: TabularAgent, log: Path, evaluation: Evaluation
) -> None:
    """Writes a run's learning curves, and the result beside the random agent's."""
    from gym_frozenq import plot

    history, ceiling = _Blocks.of(log, agent.episodes), evaluation.best_success
    won = None if evaluation.success is None else history.successes
    top = ["success", "return"] if won is not None else ["return"] * 2
    if won is not None and (history.returns == won).all():
        top = ["success"] * 2
    with _figure(path, (10, 6.5)) as figure:
        layout: Any = [top, ["length", "compare"]]
        axes = figure.subplot_mosaic(layout)
        plot.compare(env, agent, ax=axes.pop("compare"))
        for measure, ax in axes.items():
            level = ceiling if measure == "success" else None
            plot.scores(history, measure=measure, ceiling=level, ax=ax)


def write_sweep(path: Path, result: "Sweep") -> None:
    """Writes a sweep's curves: of success on a lake, and of the return elsewhere."""
    from gym_frozenq import plot

    evaluations = [run.evaluation for run in result.runs if run.evaluation]
    ceilings = {each.best_success for each in evaluations}
    has_successes = evaluations and all(each.success is not None for each in evaluations)
    measure = "success" if has_successes and any(each.is_lake for each in evaluations) else "return"
    ceiling = ceilings.pop() if len(ceilings) == 1 and measure == "success" else None
    with _figure(path, (8, 5), is_update=_is_our_chart(path)) as figure:
        is_exact = all(run.history.checkpoints for run in result.runs if run.history)
        plot.runs(
            result,
            measure=measure,
            ceiling=ceiling,
            exact=is_exact,
            ax=figure.subplots(),
        )


def _is_our_chart(path: Path) -> bool:
    with suppress(OSError), Image.open(path) as picture:
        return picture.info.get("Software") == _SOFTWARE
    return False


@contextmanager
def _figure(
    path: Path, size: tuple[float, float], *, is_update: bool = False
) -> Iterator["Figure"]:
    """Gives a figure to draw on, and saves it; without pyplot, and so without a screen."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=120, layout="constrained")
    yield figure
    with writing(path, is_update=is_update) as file:
        figure.savefig(file, format="png", metadata={"Software": _SOFTWARE})
