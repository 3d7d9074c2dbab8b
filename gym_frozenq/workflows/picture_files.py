"""The picture files that the commands write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_frozenq.formats.files import replacing
from gym_frozenq.lake.outcomes import successes
from gym_frozenq.mdp.stack import Env
from gym_frozenq.wrappers.policy_pictures import check_names as check_names
from gym_frozenq.wrappers.policy_pictures import write_still as write_still
from gym_frozenq.wrappers.policy_pictures import write_walk as write_walk

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_curves(
    path: Path, env: Env, agent: Any, history: Any, ceiling: float | None, language: str
) -> None:
    """Writes a run's learning curves, and the result beside the random agent's."""
    from gym_frozenq import plot

    won = successes(history.outcomes) if ceiling is not None else None
    top = ["success", "return"] if won is not None else ["return"] * 2
    if won is not None and (history.returns == won).all():
        top = ["success"] * 2
    with _figure(path, (10, 6.5)) as figure:
        layout: Any = [top, ["length", "compare"]]
        axes = figure.subplot_mosaic(layout)
        plot.compare(env, agent, language=language, ax=axes.pop("compare"))
        for measure, ax in axes.items():
            level = ceiling if measure == "success" else None
            plot.scores(history, measure=measure, ceiling=level, language=language, ax=ax)


def write_sweep(path: Path, result: Any) -> None:
    """Writes a sweep's curves: of success on a lake, and of the return elsewhere."""
    from gym_frozenq import plot

    evaluations = [run.evaluation for run in result.runs if run.evaluation]
    ceilings = {each.best_success for each in evaluations}
    is_telling = evaluations and all(each.success is not None for each in evaluations)
    measure = "success" if is_telling and any(each.is_lake for each in evaluations) else "return"
    ceiling = ceilings.pop() if len(ceilings) == 1 and measure == "success" else None
    with _figure(path, (8, 5)) as figure:
        plot.runs(result, measure=measure, ceiling=ceiling, ax=figure.subplots())


@contextmanager
def _figure(path: Path, size: tuple[float, float]) -> Iterator["Figure"]:
    """Gives a figure to draw on, and saves it; without pyplot, and so without a screen."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=120, layout="constrained")
    yield figure
    with replacing(path) as file:
        figure.savefig(file, format="png")
