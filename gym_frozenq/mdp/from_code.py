"""Asks a function, a PyTorch module or a Stable-Baselines3 model what it does in each state.

Neither library is imported here. Whoever holds one of their objects has imported it already.
"""

import dis
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.locales import message
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.mdp.traces import leaving_no_trace

Ask = Callable[[list[Any]], Any]  # observations in, one answer for each out

_ROUNDS_OF_A_RANDOM_FUNCTION, _MOST_CALLS = 200, 40_000
_BATCH = 1024
_LOOK_UPS = ("LOAD_", "RESUME", "RETURN_", "COPY_FREE", "BINARY_SUBSCR", "NOP")


class Code(NamedTuple):
    """Something that answers for an observation.

    Attributes:
        source: The user's object.
        ask: Calls it.
        says: "policy" or "values", if it is known what the answers are.
        takes_likeliest: Whether it acts by its likeliest action although it gives chances.
        only_ranks: Whether a row of its numbers need not be Q-values.
    """

    source: Any
    ask: Ask
    says: str | None = None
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
    return _is_instance(thing, "torch.nn", "Module") or _is_instance(
        thing, "stable_baselines3.common.base_class", "BaseAlgorithm"
    )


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
        return Code(source, lambda seen: [_as_row(_plain(source(each)), layout) for each in seen])
    policy: Any = source if hasattr(source, "obs_to_tensor") else getattr(source, "policy", None)
    if hasattr(policy, "obs_to_tensor"):
        has_q, rows = hasattr(policy, "q_net"), getattr(policy.observation_space, "n", None)
        if rows not in (None, layout.shape.n_states) or policy.action_space.n != len(
            layout.actions
        ):
            raise ValueError(
                message("network.other_env", policy.observation_space, policy.action_space)
            )
        ask = _in_batches(lambda seen: _ask_baselines(policy, seen))
        return Code(source, ask, "values" if has_q else "policy", not has_q, not has_q)
    return Code(source, _in_batches(lambda seen: _ask_module(source, seen, layout)))


def _as_row(answer: Any, layout: Layout) -> Any:
    if not isinstance(answer, Mapping):
        return answer
    return contents_of({0: answer}, Shape(1, layout.actions)).numbers[0]


def _in_batches(ask: Ask) -> Ask:
    return lambda seen: np.concatenate(
        [ask(seen[n : n + _BATCH]) for n in range(0, len(seen), _BATCH)]
    )


def _plain(answer: Any) -> Any:
    """Takes a tensor, a distribution, or the first of a pair such as (action, value)."""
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
    batch = torch.as_tensor(np.array(observations), device=weights.device)
    if batch.ndim == 1:
        yield torch.nn.functional.one_hot(batch.long(), layout.shape.n_states).to(weights.dtype)
        yield batch.long()
        batch = batch[:, None]
    yield batch.to(weights.dtype)
    yield batch.long()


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
                        raise ValueError(message("network.mixes"))
            except (RuntimeError, IndexError, TypeError, ValueError) as error:
                faults.append(str(error))
                continue
            for width in (len(layout.actions), 1):
                if answers.size == count * width and (count == 1 or len(answers) == count):
                    return answers.reshape(count, width) if width > 1 else answers.reshape(count)
            faults.append(message("network.shape", answers.shape, count))
    raise ValueError(
        message("network.no_row", type(module).__name__, len(layout.actions), faults[0])
    )


def answers_of(code: Code, observations: list[Any]) -> list[Any]:
    """Returns one round of answers or, from code that chooses at random, many rounds."""
    with leaving_no_trace(code.source) as traces:
        rounds = [code.ask(observations)]
        if is_network(code.source) and not traces.has_drawn():
            return rounds
        rounds.append(code.ask(observations))
        if traces.has_drawn() or _differ(rounds):
            count = min(_ROUNDS_OF_A_RANDOM_FUNCTION, _MOST_CALLS // len(observations))
            rounds += [code.ask(observations) for _ in range(count)]
    return rounds if _differ(rounds) else rounds[:1]


def _differ(rounds: list[Any]) -> bool:
    return len({np.asarray(each).astype(str).tobytes() for each in rounds}) > 1


def is_table_not_made_yet(error: NameError) -> bool:
    """Tells `lambda: Q`, called before the program has made Q, from a fault in the function."""
    trace = error.__traceback__
    assert trace is not None
    if trace.tb_next is None or trace.tb_next.tb_next is not None or type(error) is not NameError:
        return False
    frame = trace.tb_next.tb_frame
    steps = list(dis.get_instructions(frame.f_code))
    failed = next(step for step in steps if step.offset == trace.tb_next.tb_lasti)
    first_name = next(step.argval for step in steps if step.opname.startswith("LOAD_"))
    only_looks_up = all(x.opname.startswith(_LOOK_UPS) or x.argrepr == "[]" for x in steps)
    if failed.argval in frame.f_code.co_freevars or (only_looks_up and first_name == failed.argval):
        return True
    caller: FrameType | None = sys._getframe()
    while caller:
        if caller.f_globals is frame.f_globals and _assigns(caller.f_code, failed.argval):
            return True
        caller = caller.f_back
    return False


def _assigns(code: CodeType, name: str) -> bool:
    stores = ("STORE_NAME", "STORE_GLOBAL")
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return any(x.opname in stores and x.argval == name for x in dis.get_instructions(code)) or any(
        _assigns(each, name) for each in inner
    )
