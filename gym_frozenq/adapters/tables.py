"""Makes an `Estimate` of whatever a user passes as `q`, or has saved in a file."""

import numbers
from functools import partial
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters import policies
from gym_frozenq.adapters.code import is_table_not_made_yet
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env, check_keeps_its_map, first_of, is_procedural
from gym_frozenq.adapters.table_rows import fitted, with_rows
from gym_frozenq.formats.files import PathLike, as_path, naming
from gym_frozenq.formats.tables.any_file import TableFile, read_table_file
from gym_frozenq.formats.tables.containers import check_shape, contents_of
from gym_frozenq.formats.tables.labels import table_name
from gym_frozenq.formats.tables.shape import Contents, Shape
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import ACTIONS, CHANCES, VALUES, Estimate, Policy, Q, Values, one_hot
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.mdp.model import InexactReason
from gym_frozenq.mdp.state_parts import StateParts
from gym_frozenq.rendering.views import is_best

_ROUNDING_OF_CHANCES = 0.021  # chances that were written with two decimals still sum to 1


def unwrap(q: Any) -> Any:
    """Returns `q`, or its result if it is a getter. That is None while its table does not exist."""
    if not is_getter(q):
        return q
    try:
        return q()
    except NameError as error:
        if is_table_not_made_yet(error):
            return None
        raise


def is_getter(q: object) -> bool:
    """Whether `q` is a function that returns the table, and not a table or a policy itself."""
    if not callable(q) or hasattr(q, "q") or policies.is_network(q):
        return False
    return policies.takes_no_arguments(q)


def _called(q: Any) -> Any:
    return q() if is_getter(q) else q


def needs_calling(q: object) -> bool:
    """Whether `q` is asked about each observation, and is not a table or an agent."""
    source = _called(q)
    source = _called(*vars(source).values()) if isinstance(source, Policy | Values) else source
    return policies.is_network(source) or (callable(source) and not hasattr(source, "q"))


def check_fits_new_maps(q: object, env: Env) -> None:
    """Refuses a table or an agent on an env whose map changes in every episode."""
    if is_procedural(env) and not (isinstance(q, Estimate) or needs_calling(q)):
        check_keeps_its_map(env)


def estimate_of(q: object, env_info: EnvInfo, discount: float | None = None) -> Estimate:
    """Reads `q` into an `Estimate`, with a row for each of the model's states.

    Args:
        q: Anything that the manual lists under "What you can pass as q".
        env_info: The env that it is for.
        discount: The γ with which V looks ahead, if not its own or the default.
    """
    if isinstance(q, type) and hasattr(q, "get_action"):
        raise ValueError(
            _(
                "{kind} is a class, and not an agent; make one with {kind}(env), and train it",
                kind=q.__name__,
            )
        )
    source, layout = _called(q), env_info.layout
    if isinstance(source, Estimate):
        return source
    holds = {Policy: "policy", Values: "values"}.get(type(source))
    if holds:
        (source,) = vars(source).values()
        source = _called(source)
    if source is None:
        raise ValueError(_("q is None; pass an agent, a table, a policy or values"))
    if hasattr(source, "as_estimate") and not holds:
        estimate: Estimate = source.as_estimate()
        layout = fitted(estimate, layout)
        check_shape(estimate.table, layout.shape)
        return _ordered_by_state(estimate, layout)
    if code := policies.as_code(source, layout):
        estimate = _estimate_of_code(code._replace(holds=holds or code.holds), env_info)
    else:
        table = _table_in(source)
        layout = fitted(table, layout)
        rows = with_rows(table, layout.parts, layout.observation_map, layout.row_names)
        contents = contents_of(rows, layout.shape)
        holds = holds or contents.holds or (None if table is source else "values")
        estimate = _ordered_by_state(
            _estimate_of_contents(contents._replace(holds=holds), layout.live_rows, env_info),
            layout,
        )
    estimate = estimate._replace(
        discount=_setting(source, *checks.DISCOUNT_NAMES),
        epsilon=_setting(source, "epsilon"),
    )
    return _with_look_ahead(estimate, env_info, discount) if estimate.kind == VALUES else estimate


def _table_in(source: Any) -> Any:
    """Returns an agent's table, under any of the names that tutorials give it."""
    if not hasattr(source, "get_action"):
        return getattr(source, "q", source)
    if name := table_name(partial(hasattr, source)):
        return getattr(source, name)
    raise ValueError(
        _(
            "no table was found in this {kind}; keep the table in its attribute q",
            kind=type(source).__name__,
        )
    )


def _setting(source: Any, *names: str) -> float | None:
    values = (getattr(source, name, None) for name in names)
    return next(
        (float(x) for x in values if isinstance(x, numbers.Real) and 0 <= float(x) <= 1), None
    )


def _ordered_by_state(estimate: Estimate, layout: Layout) -> Estimate:
    observation_map = layout.observation_map
    if observation_map is None or observation_map.rows is None:
        return estimate
    arrays = {name: x for name, x in estimate._asdict().items() if isinstance(x, np.ndarray)}
    ordered: dict[str, Any] = {name: layout.by_state(array) for name, array in arrays.items()}
    if estimate.kind != VALUES:
        policy = estimate.policy()
        ordered["act"] = lambda observation: policy[observation_map.row_of(observation)]
    return estimate._replace(**ordered)


def _estimate_of_contents(contents: Contents, live: Mask, env_info: EnvInfo) -> Estimate:
    """Decides whether numbers are Q, V or a policy: by `holds` if it is set, or else by value."""
    found, count = contents.numbers, len(env_info.layout.actions)
    if found.ndim == 2:
        if contents.holds != "values" and _are_chances(found, live):
            sums = found.sum(axis=1, keepdims=True)
            chances = np.divide(found, sums, out=np.zeros(found.shape), where=sums > 0)
            return Estimate(ACTIONS if (chances[live].max(axis=1) == 1).all() else CHANCES, chances)
        if contents.holds == "policy":
            raise ValueError(
                _(
                    "each row of a Policy must be chances that sum to 1; for Q-values, pass "
                    "the table as it is"
                )
            )
        return Estimate(Q, found, dtype=contents.dtype)
    found = found - first_of(env_info.env.action_space) * (contents.holds != "values")
    if (contents.holds or _policy_or_values(contents, found, live, env_info)) == "values":
        values = np.where(
            np.isnan(contents.numbers) & (~live | contents.is_sparse), 0.0, contents.numbers
        )
        return Estimate(VALUES, np.empty((len(values), 0)), values)
    is_no_action = live & ~np.isnan(found) & ~np.isin(found, range(count))
    if is_no_action.any():
        state = is_no_action.argmax()
        raise ValueError(
            _(
                "state {state} holds {number:g}, but a policy holds actions, and this "
                "env's are 0 to {last}; if the numbers are values, say so with "
                "Values(...), or on the command line with --holds values",
                state=state,
                number=contents.numbers[state],
                last=count - 1,
            )
        )
    return Estimate(ACTIONS, one_hot(found, count))


def _are_chances(table: Floats, live: Mask) -> bool:
    with np.errstate(all="ignore"):
        if not live.any() or not abs(table[live.argmax()].sum() - 1) < _ROUNDING_OF_CHANCES:
            return False
        rows = table[live]
        return bool((abs(rows.sum(axis=1) - 1) < _ROUNDING_OF_CHANCES).all() and rows.min() >= 0)


def _policy_or_values(contents: Contents, found: Floats, live: Mask, env_info: EnvInfo) -> str:
    """Takes whole numbers for a policy, unless the env's rewards could add up to them."""
    given, count = found[live & ~np.isnan(found)], len(env_info.layout.actions)
    if not np.isfinite(given).all() or (given != given.round()).any():
        return "values"
    if not has_model(env_info.env):
        return "policy"
    dynamics = env_info.model.dynamics
    rewards = np.append(dynamics.reward[dynamics.prob > 0], 0)
    if given.min(initial=0) < 0 or given.max(initial=0) >= count:
        has_repeated_reward = dynamics.reward[~dynamics.done].max(initial=0) > 0
        could_be_values = (given.min() >= 0 or rewards.min() < 0) and (
            given.max() <= rewards.max() or has_repeated_reward
        )
        return "values" if could_be_values else "policy"
    is_integer = contents.dtype is not None and contents.dtype.kind in "iu"
    if not np.isin(given, rewards).all() or (is_integer and len(set(found)) in (1, count)):
        return "policy"
    listed = _(" and ").join(f"{x:g}" for x in sorted(set(found[~np.isnan(found)])))
    raise ValueError(
        _(
            "it holds only {numbers}, so it could be a policy or values; say which it "
            "is with Policy(...) or Values(...), or on the command line with --holds",
            numbers=listed or _("blanks"),
        )
    )


def _with_look_ahead(estimate: Estimate, env_info: EnvInfo, discount: float | None) -> Estimate:
    assert estimate.values is not None
    if not has_model(env_info.env):  # V can still be drawn, with no best action
        return estimate._replace(table=np.zeros(env_info.layout.shape.table))
    with np.errstate(all="ignore"):
        table = env_info.model.dynamics.backup(estimate.values, estimate.discount_or(discount))
    return estimate._replace(table=table, actions=is_best(table).argmax(axis=1))


def _estimate_of_code(code: policies.Code, env_info: EnvInfo) -> Estimate:
    layout = env_info.layout
    states = np.flatnonzero(layout.live)  # a policy need not have an answer for the others
    by_state = Shape(layout.n_states, layout.actions)

    def read(answers: Any) -> Estimate:
        given = np.asarray(answers)
        if given.shape[1:] not in ((), by_state.table[1:]):
            raise ValueError(
                _(
                    "{name} returned {shape} numbers for one observation; it must return one "
                    "action, or a row with a number for each of {count} actions",
                    name=code.name,
                    shape=given.shape[1:],
                    count=len(layout.actions),
                )
            )
        full = np.zeros((layout.n_states, *given.shape[1:]), given.dtype)
        full[states] = given
        contents = contents_of(full, by_state)
        is_action = given.ndim == 1 and given.dtype.kind in "iubU"
        holds = contents.holds or ("policy" if is_action else code.holds)
        estimate = _estimate_of_contents(contents._replace(holds=holds), layout.live, env_info)
        likeliest = estimate.table.argmax(axis=1) if code.takes_likeliest else None
        return estimate._replace(actions=likeliest, only_ranks=code.only_ranks, dtype=None)

    caller = policies.Caller(code, [layout.observation_of(n) for n in states.tolist()])
    rounds = caller.answers()
    estimate, inexact_reason = read(rounds[0]), None
    if estimate.kind == VALUES:
        return estimate
    one, actions = estimate, np.arange(len(layout.actions)) + first_of(env_info.env.action_space)

    def act(observation: Any) -> Floats:
        answer = np.asarray(code.ask([observation]))
        if answer.ndim == 2 and not one.is_greedy:
            return np.asarray(answer[0] / answer.sum(), float)
        if answer.ndim == 2:
            return np.asarray(one_hot(answer.argmax(axis=1), len(layout.actions))[0])
        is_number = answer.dtype.kind in "iu"
        action = answer if is_number else contents_of(answer, Shape(1, layout.actions)).numbers
        return np.asarray(actions == action[0], float)

    if len(rounds) > 1:
        inexact_reason = InexactReason("random_policy", code.name)
        estimate = Estimate(CHANCES, np.mean([read(each).policy() for each in rounds], axis=0))
    return estimate._replace(act=act, inexact_reason=inexact_reason, calling=caller.calling)


def table_of(
    q: object, shape: Shape, parts: StateParts | None, names: tuple[str, ...] = ()
) -> Floats:
    """Returns Q-values as states × actions, and refuses V, a policy and a function."""
    source = _called(q)
    source = source.values if isinstance(source, Values) else source
    is_table = not (callable(source) or isinstance(source, Policy))
    rows = with_rows(_table_in(source), parts, names=names) if is_table else None
    table = contents_of(rows, shape).numbers if is_table else None
    if table is None or table.ndim != 2:
        raise ValueError(
            _(
                "an agent needs Q-values, shaped {shape}; a policy, V or a function has none",
                shape=shape.table,
            )
        )
    return table


def read_q(path: PathLike, env: Env, *, holds: type[Policy | Values] | None = None) -> Any:
    """Reads what was learnt from an agent file, `.npy`, text, CSV, JSON or a pickle.

    Args:
        path: The file.
        env: The env that it is for.
        holds: `Policy` or `Values`, for a file that could be either.

    Returns:
        A Q-table as an array of states × actions, or else a `Policy` or `Values`.

    Raises:
        ValueError: Naming the file and what is wrong with it.
    """
    env_info, stored = EnvInfo(env), read_table_file(path)
    with naming(as_path(path)):
        found = contents_of_file(stored, env_info, holds)
    return found.astype(float, copy=False) if isinstance(found, np.ndarray) else found


def contents_of_file(
    file: TableFile, env_info: EnvInfo, holds: type[Policy | Values] | None = None
) -> Floats | Policy | Values:
    """Does what `read_q` does, for a file that is already open. Integers stay integers."""
    if holds not in (None, Policy, Values):
        raise ValueError(_("holds must be Policy or Values, not {holds!r}", holds=holds))
    layout = env_info.layout
    contents = contents_of(
        with_rows(file.table, layout.parts, names=layout.row_names), layout.shape
    )
    stated = holds.__name__.lower() if holds else "values" if file.is_agent else file.holds
    live = layout.live_rows
    estimate = _estimate_of_contents(
        contents._replace(holds=stated or contents.holds), live, env_info
    )
    if estimate.kind == VALUES:
        return Values(estimate.values)
    if estimate.kind != Q:
        return Policy(contents.numbers)
    if _are_chances(estimate.table, live):
        return Values(estimate.table)
    is_whole = contents.dtype is not None and contents.dtype.kind in "iu"
    return estimate.table.astype(contents.dtype) if is_whole else estimate.table
