"""Turns histories and checkpoints into the numbers of a curve and of its band."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import successes
from gym_frozenq.locales import _
from gym_frozenq.media.legends import short_names

_MOST_POINTS = 2000  # more than a figure has pixels across
_MEASURES = ("return", "success", "length")
EXACT_MEASURES = {"return": "mean_return", "success": "success", "value": "value"}


def no_success_told() -> ValueError:
    """Returns the error for a plot of success where there is none."""
    return ValueError(
        _(
            'these episodes do not tell which were a success; use measure="return", '
            'or have the env set info["is_success"]'
        )
    )


def episode_scores(history: Any, measure: str) -> Floats:
    """Returns a measure for each episode of a history, or of a list of scores."""
    if checks.one_of("measure", measure, _MEASURES) == "success":
        has_outcomes = hasattr(history, "outcomes")
        won = successes(history.outcomes) if has_outcomes else getattr(history, "successes", None)
        if won is None:
            raise no_success_told()
        return np.asarray(won, float)
    given = (
        getattr(history, "lengths", None)
        if measure == "length"
        else getattr(history, "returns", history)
    )
    if not isinstance(given, Iterable):
        raise ValueError(
            _(
                "this plot needs what train or read_log returns, and not {kind}; write "
                "history = train(env, agent, episodes), and pass that",
                kind=type(history).__name__,
            )
        )
    return np.asarray(given, float)


def rolling_means(values: Floats, window: int | None) -> tuple[NDArray[np.intp], Floats, int]:
    """Returns some episodes, the mean of the window that ends at each, and the window."""
    count = len(values)
    if count == 0:
        raise ValueError(_("there are no episodes to plot; train first"))
    usual = max(10, count // 20)
    window = min(count, usual if window is None else checks.integer("window", window, 1))
    ends = np.linspace(1, count, min(count, _MOST_POINTS)).round().astype(np.intp)
    starts = np.maximum(ends - window, 0)
    sums = np.cumsum(np.insert(values, 0, 0.0))
    return ends - 1, (sums[ends] - sums[starts]) / (ends - starts), window


def groups_of(given: Any) -> tuple[list[str], list[Any], list[Any]]:
    """Returns each curve's label, its settings and its histories."""
    if hasattr(given, "histories"):
        groups, settings = given.histories(), {run.label: run.settings for run in given.runs}
        chosen = [settings[label] for label in groups]
    else:
        groups = given if isinstance(given, Mapping) else {"": given}
        chosen = [{"": number} for number in range(len(groups))]
    if not groups:
        raise ValueError(_("there are no episodes to plot; train first"))
    labels = short_names(chosen) if hasattr(given, "histories") else list(map(str, groups))
    # One run may stand where a list of runs would.
    lists = [
        [x] if hasattr(x, "returns") or np.isscalar(next(iter(x), None)) else x
        for x in groups.values()
    ]
    return labels, chosen, lists


def means_by_episode(group: Any, measure: str, window: int | None) -> tuple[Any, Floats]:
    """Returns some episodes, and each run's rolling mean at them."""
    shortest = min(map(len, group), default=0)
    rolled = [
        rolling_means(episode_scores(x, measure)[:shortest], window) for x in [*group] or [[]]
    ]
    return rolled[0][0], np.array([means for _, means, _ in rolled])


def checkpoint_figures(group: Any, measure: str) -> tuple[Any, Floats]:
    """Returns the episodes of the checkpoints, and each run's figure at them."""
    names = {**EXACT_MEASURES, "distance": "distance"}
    name = names[checks.one_of("measure (exact=True)", measure, names)]
    marks = [getattr(history, "checkpoints", None) for history in group]
    if not marks or not all(marks):
        raise ValueError(_("these runs have no checkpoints; pass checkpoints= to train or sweep"))
    if len({each.episodes.tobytes() for each in marks if each}) > 1:
        raise ValueError(
            _("these runs have their checkpoints at different episodes; plot them apart")
        )
    values = np.array([getattr(each, name) for each in marks])
    if measure == "success" and np.isnan(values).any():
        raise no_success_told()
    return getattr(marks[0], "episodes", None), values


def limits_of(measure: str, histories: Iterable[Any]) -> tuple[float, float]:
    """Returns what a measure lies between. A return is a success, where only a success pays."""
    if measure in ("length", "distance"):
        return 0, np.inf
    is_share = measure == "success" or all(map(_pays_for_success, histories))
    return (0, 1) if is_share else (-np.inf, np.inf)


def _pays_for_success(history: Any) -> bool:
    won = successes(history.outcomes) if hasattr(history, "outcomes") else None
    return won is not None and np.array_equal(won, history.returns)


def mean_and_band(values: Floats, limits: tuple[float, float]) -> tuple[Floats, Floats, Floats]:
    """Returns the mean over runs, and the ends of Student's 95% interval for it, within 0.5%."""
    mean, degrees = values.mean(axis=0), len(values) - 1
    if not degrees:
        return mean, mean, mean
    t = {1: 12.706, 2: 4.303, 3: 3.182}.get(degrees, 1.96 + 2.37 / degrees + 3.5 / degrees**2)
    with np.errstate(invalid="ignore"):  # an endless episode has no spread
        margin = t * values.std(axis=0, ddof=1) / np.sqrt(len(values))
        return mean, np.clip(mean - margin, *limits), np.clip(mean + margin, *limits)
