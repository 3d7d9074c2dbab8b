"""Asks a function, a PyTorch module or a Stable-Baselines3 model what it does in each state.

Neither library is imported here. Whoever holds one of their objects has imported it already.
"""

import copy
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import Layout, key_of

Ask = Callable[[list[Any]], Any]  # observations in, one answer for each out

_ROUNDS_OF_A_RANDOM_FUNCTION, _MOST_CALLS = 200, 40_000
_BATCH = 1024


class Code(NamedTuple):
    """Something that answers for an observation.

    Attributes:
        source: The user's object.
        ask: Calls it.
        holds: "policy" or "values", if it is known what the answers are.
        takes_likeliest: Whether it acts by its likeliest action although it gives chances.
        only_ranks: Whether a row of its numbers need not be Q-values.
    """

    source: Any
    ask: Ask
    holds: str | None = None
    takes_likeliest: bool = False
    only_ranks: bool = True

    @property
    def name(self) -> str:
        """What to call it in a message."""
        return str(getattr(self.source, "__qualname__", type(self.source).__name__))


def _is_instance(thing: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name, ()))


def is_network(thing: object) -> bool:
    """Whether this is a PyTorch module or a Stable-Baselines3 model."""
    is_baselines = _is_instance(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")
    return is_baselines or _is_instance(thing, "torch.nn", "Module")


def takes_no_arguments(function: Any) -> bool:
    """Tells a function that returns a table from one that takes an observation."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    return all(
        each.default is not each.empty or each.kind == each.VAR_KEYWORD for each in parameters
    )


def as_code(source: Any, layout: Layout) -> Code | None:
    """Returns how to ask `source`, or None if it is data and not code."""
    if not is_network(source):
        if not callable(source) or hasattr(source, "q"):
            return None
        return Code(source, lambda seen: [_as_row(_answer(source, each), layout) for each in seen])
    policy: Any = source if hasattr(source, "obs_to_tensor") else getattr(source, "policy", None)
    if hasattr(policy, "obs_to_tensor"):
        has_q, rows = hasattr(policy, "q_net"), getattr(policy.observation_space, "n", None)
        n_states, n_actions = layout.shape.table
        if rows not in (None, n_states) or policy.action_space.n != n_actions:
            raise ValueError(
                _(
                    "this model was made for another env, with {observations} and {actions}; "
                    "use the env that it learnt on",
                    observations=policy.observation_space,
                    actions=policy.action_space,
                )
            )
        ask = _in_batches(lambda seen: _ask_baselines(policy, seen))
        return Code(source, ask, "values" if has_q else "policy", not has_q, not has_q)
    return Code(source, _in_batches(lambda seen: _ask_module(source, seen, layout)))


def _answer(function: Any, observation: Any) -> Any:
    """Asks about a copy, since a function may scale its observation in place."""
    own = observation.copy() if type(observation) is np.ndarray else copy.deepcopy(observation)
    return _plain(function(own))


def _as_row(answer: Any, layout: Layout) -> Any:
    if type(answer) is int or not isinstance(answer, Mapping):
        return answer
    return contents_of({0: answer}, Shape(1, layout.actions)).numbers[0]


def _in_batches(ask: Ask) -> Ask:
    return lambda seen: np.concatenate(
        [ask(seen[n : n + _BATCH]) for n in range(0, len(seen), _BATCH)]
    )


def _plain(answer: Any) -> Any:
    """Takes a tensor, a distribution, or the first of a pair such as (action, value)."""
    if type(answer) is int:  # the usual answer, for each of many thousand states
        return answer
    if isinstance(answer, tuple) and answer and not all(map(np.isscalar, answer)):
        answer = answer[0]
    answer = getattr(answer, "probs", answer)
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu().numpy()
    return np.squeeze(answer).copy()[()] if isinstance(answer, np.ndarray) else answer


def _ask_baselines(policy: Any, observations: list[Any]) -> Any:
    batch, _ = policy.obs_to_tensor(np.array(observations))
    if hasattr(policy, "q_net"):
        return (policy.q_net if hasattr(policy, "q_net_target") else policy)(batch).cpu().numpy()
    if hasattr(policy, "get_distribution"):
        return policy.get_distribution(batch).distribution.probs.cpu().numpy()
    return policy._predict(batch, deterministic=True).cpu().numpy()


def _inputs(module: Any, observations: list[Any], layout: Layout) -> Iterator[Any]:
    """Yields the usual ways to feed a network, for a batch of observations."""
    torch = sys.modules["torch"]
    weights = next(module.parameters(), torch.zeros(1))
    if (numbers := np.array(observations)).dtype.kind not in "biuf":
        return
    batch = torch.as_tensor(numbers, device=weights.device)
    if batch.ndim == 1:
        yield torch.nn.functional.one_hot(batch.long(), layout.shape.n_states).to(weights.dtype)
        yield batch.long()
        batch = batch[:, None]
    yield batch.to(weights.dtype)
    yield batch.long()
    if batch.ndim > 2:
        yield batch.flatten(1).to(weights.dtype)


def _ask_module(module: Any, observations: list[Any], layout: Layout) -> Any:
    count, faults = len(observations), []
    for one_by_one in (False, True):
        for batch in _inputs(module, observations, layout):
            try:
                if one_by_one:
                    answers = np.array([_plain(module(each)) for each in batch])
                else:
                    answers = np.asarray(_plain(module(batch)))
                    # A module written for one observation may mix up the rows of a batch.
                    if count > 2 and not np.allclose(
                        _plain(module(batch[:2])), answers[:2], atol=1e-5
                    ):
                        raise ValueError(_("its answer depends on the rest of the batch"))
            except (RuntimeError, IndexError, TypeError, ValueError) as error:
                faults.append(str(error))
                continue
            for width in (len(layout.actions), 1):
                if answers.size == count * width and (count == 1 or len(answers) == count):
                    return answers.reshape(count, width) if width > 1 else answers.reshape(count)
            faults.append(
                _(
                    "it returned shape {shape} for {count} observations",
                    shape=answers.shape,
                    count=count,
                )
            )
    raise ValueError(
        _(
            "{network} gives no row of {count} numbers for an observation ({fault}); pass a "
            "function that feeds it, such as lambda obs: net(encode(obs))",
            network=type(module).__name__,
            count=len(layout.actions),
            fault=faults[0] if faults else _("it is not an array of numbers"),
        )
    )


class Caller:
    """Calls the user's code: networks in evaluation mode, with the global generators put back.

    Attributes:
        draws: Whether the code chooses at random, or None if a copy of it could not tell.
    """

    def __init__(self, code: Code, observations: list[Any]) -> None:
        self._code, self._observations = code, observations
        self.draws: bool | None = None
        reached: list[Any] = [code.source, getattr(code.source, "policy", None)]
        if not is_network(code.source):
            self.draws, reached = _try_a_copy(code.source, observations)
        self._networks = [each for each in reached if _is_instance(each, "torch.nn", "Module")]

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Holds the networks in evaluation mode, and puts the global generators back afterwards."""
        torch: Any = sys.modules.get("torch")
        with ExitStack() as undo:
            if self.draws is not False:  # or we might take back another thread's draws for nothing
                undo.callback(_set_global_generators, _global_generators())
            if torch:
                undo.enter_context(torch.no_grad())
            for part in {part for network in self._networks for part in network.modules()}:
                if any(map(torch.nn.parameter.is_lazy, part.parameters(recurse=False))):
                    raise ValueError(
                        _("this network has a lazy layer with no weights yet; call it once first")
                    )
                undo.callback(object.__setattr__, part, "__dict__", vars(part))
                # `forward` may keep notes, which the program goes on to learn from.
                notes = {k: x.copy() for k, x in vars(part).items() if type(x) in (list, dict)}
                notes["_buffers"] = copy.deepcopy(part._buffers)
                object.__setattr__(part, "__dict__", {**vars(part), **notes})
                part.training = False  # in training mode, dropout draws and batch norm learns
            yield

    def answers(self) -> list[Any]:
        """Returns one round of answers or, from code that chooses at random, many rounds."""
        ask, observations = self._code.ask, self._observations
        with self.calling():
            before = pickle.dumps(_global_generators()) if self.draws is None else b""
            rounds = [ask(observations)]
            if not is_network(self._code.source):
                rounds.append(ask(observations[::-1])[::-1])  # another order shows a memory
            if not (
                self.draws
                or _differ(rounds)
                or (before and before != pickle.dumps(_global_generators()))
            ):
                return rounds[:1]
            count = min(_ROUNDS_OF_A_RANDOM_FUNCTION, _MOST_CALLS // len(observations))
            return rounds + [ask(observations) for _ in range(max(count, 1))]


def _try_a_copy(function: Any, observations: list[Any]) -> tuple[bool | None, list[Any]]:
    """Returns whether any draw changes a function's answer, and the objects that it can reach."""
    from gym_frozenq.adapters.branching import Branches
    from gym_frozenq.adapters.copying import Copier

    def answer(seen: Any) -> bytes | None:
        try:
            with branches.running():
                return np.asarray(_answer(twin, seen)).astype(str).tobytes()
        except Exception:  # the real call will raise it again, if it is not of our own making
            branches.forget()
            return None

    branches = Branches(most_runs=1000)
    branches.follows_conditions = False
    copier, draws = Copier(branches), False
    twin, branches.follows_draws = copier.copy(function), False
    with suppress(Exception):  # most functions neither draw nor fail, and that is quick to see
        with branches.running():
            for seen in observations:
                key_of(_answer(twin, seen))  # which refuses an opaque one
        if not (branches.has_drawn or branches.condition):
            return False, list(copier.originals.values())
    branches.follows_draws, branches.has_drawn = True, False
    for seen in observations:
        answers = {found for _, found in branches.outcomes(partial(answer, seen))}
        if len(answers) > 1 or branches.has_drawn:
            return True, list(copier.originals.values())
        draws = None if None in answers or branches.condition else draws  # type: ignore[assignment]
    return draws, list(copier.originals.values())


def _global_generators() -> tuple[Any, ...]:
    torch = sys.modules.get("torch")
    return np.random.get_state(), random.getstate(), torch and torch.get_rng_state().numpy()  # noqa: NPY002


def _set_global_generators(states: tuple[Any, ...]) -> None:
    np.random.set_state(states[0])  # noqa: NPY002
    random.setstate(states[1])
    if states[2] is not None:
        sys.modules["torch"].set_rng_state(sys.modules["torch"].from_numpy(states[2]))


def _differ(rounds: list[Any]) -> bool:
    return len({np.asarray(each).astype(str).tobytes() for each in rounds}) > 1
