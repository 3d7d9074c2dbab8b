"""The value that stands, in a copy of users' code, for whatever we cannot see through."""

import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, NoReturn

import numpy as np

from gym_frozenq.adapters.code import constants_tested_for, users_line
from gym_frozenq.locales import _

_ARITHMETIC = "add sub mul truediv floordiv mod divmod pow matmul and or xor lshift rshift".split()  # noqa: SIM905
COMPARISONS = ("lt", "le", "eq", "ne", "gt", "ge")
OPAQUE_TEXT = re.compile(r"<opaque (\d+)>")


class OpaqueError(ValueError):
    """A copy cannot answer, because a result depends on something opaque."""

    def __init__(self, name: str) -> None:
        super().__init__(
            _(
                "the env's results depend on {name}, which we cannot look into; read that "
                "data into plain numbers or a NumPy array before the episodes, or play the "
                "env itself, side effects and all, with evaluate(env, q, live=True)",
                name=name,
            )
        )
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return OpaqueError, (self.name,)


class Unknowns:
    """Answers what a copy cannot know by itself: random numbers, and whether an opaque is true.

    Attributes:
        needed: The name of an opaque value that the copy could not do without. It is kept,
            because a bare `except:` in the user's code can swallow the error.
        touched: The name of the opaque value that was used last.
    """

    def __init__(self, seed: int = 0) -> None:
        self.needed: str | None = None
        self.touched: str | None = None
        self._texts: dict[int, str] = {}  # those written of an opaque value, and not yet passed on
        self._n_texts = 0
        self._seeds = np.random.SeedSequence(seed, spawn_key=[2])

    def generator(self, kind: type) -> Any:
        """Returns a new generator of some kind, with a stream that no other one shares."""
        (seed,) = self._seeds.spawn(1)
        if kind is random.Random:
            return random.Random(seed.generate_state(4).tobytes())
        return kind(np.random.PCG64(seed))

    def truth(self, name: str) -> bool:
        """Says whether an opaque value is true. Here there is no way to tell."""
        self.refuse(name)

    def refuse(self, name: str) -> NoReturn:
        """Stops the copy, which has asked for the contents of an opaque value."""
        self.needed = self.needed or name + users_line()
        raise OpaqueError(self.needed)

    def text_for(self, name: str) -> str:
        """Returns the text of an opaque value. All that may be done with it is to write it out."""
        self._n_texts += 1
        self._texts[self._n_texts] = name
        return f"<opaque {self._n_texts}>"

    def written_out(self, values: Any) -> None:
        """Notes the texts that were given to an opaque value, such as `print` or a file."""
        for value in values if self._texts else ():
            if isinstance(value, str):
                for number in OPAQUE_TEXT.findall(value):
                    self._texts.pop(int(number), None)
            elif isinstance(value, dict | list | tuple):
                self.written_out(value.items() if isinstance(value, dict) else value)

    def forget(self) -> None:
        """Begins a new run."""
        self.needed = self.touched = None
        self._texts.clear()

    def check(self) -> None:
        """Raises if a refusal was swallowed, or if an opaque value's text was put to other use."""
        if self.needed or self._texts:
            raise OpaqueError(self.needed or next(iter(self._texts.values())))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Checks the run inside. Code that fails after it met an opaque value has refused it."""
        self.forget()
        try:
            yield
        except (TypeError, AttributeError) as error:
            if self.touched:
                raise OpaqueError(self.touched) from error
            raise
        self.check()


class Opaque:
    """Absorbs calls, attributes and arithmetic, and refuses to give a number or its items.

    Args:
        name: What it stands for, to name in a message.
        unknowns: Whom to tell when it is asked what it cannot say.
        real: The object that it stands for, if there is one.
    """

    __slots__ = ("_name", "_real", "_unknowns")
    _name: str
    _real: Any
    _unknowns: Unknowns

    def __init__(self, name: str, unknowns: Unknowns, real: Any = None) -> None:
        for slot, value in (("_name", name), ("_unknowns", unknowns), ("_real", real)):
            object.__setattr__(self, slot, value)

    def _absorb(self, /, *arguments: object, **keywords: object) -> Any:
        self._unknowns.written_out((arguments, keywords))
        return self._result(Opaque)

    def _compare(self, _: object) -> Any:
        return self._result(OpaqueTruth)

    def _result(self, kind: type["Opaque"]) -> Any:
        self._unknowns.touched = self._name
        # `is` cannot be intercepted, so a result that is bound for one has to be a condition now.
        for constant in constants_tested_for(sys._getframe(2)):
            if self._unknowns.truth(self._name):
                return constant
        is_plain = self._real is None and type(self) is kind
        return self if is_plain else kind(self._name, self._unknowns)

    def _refuse(self, /, *_: object, **__: object) -> NoReturn:
        self._unknowns.refuse(self._name)

    def _ignore(self, *arguments: object) -> None:
        self._unknowns.written_out(arguments)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # NumPy looks for these, and must end up in `__array__`
            raise AttributeError(name)
        return self._result(Opaque)

    def __bool__(self) -> bool:
        if self._real is not None:  # as in `if self.writer:`
            with suppress(TypeError, ValueError):
                return bool(self._real)
        return self._unknowns.truth(self._name)

    def __contains__(self, _: object) -> bool:
        return self._unknowns.truth(self._name)

    def __instancecheck__(self, thing: object) -> bool:
        if isinstance(self._real, type) and not isinstance(thing, Opaque):
            return isinstance(thing, self._real)
        return self._unknowns.truth(self._name)

    def __repr__(self) -> str:
        return self._unknowns.text_for(self._name)

    def __format__(self, _: str) -> str:
        return repr(self)

    def __deepcopy__(self, _: object = None) -> "Opaque":
        return self

    __copy__ = __deepcopy__
    __call__ = __getitem__ = __enter__ = __array_ufunc__ = __array_function__ = _absorb
    __neg__ = __pos__ = __abs__ = __invert__ = __round__ = __floor__ = __ceil__ = _absorb
    __setattr__ = __delattr__ = __setitem__ = __delitem__ = __exit__ = _ignore
    __int__ = __float__ = __index__ = __len__ = __iter__ = __next__ = __array__ = _refuse
    __hash__ = _refuse


class OpaqueTruth(Opaque):
    """What comparing an opaque value gives."""

    __slots__ = ()


for _operator in _ARITHMETIC:
    for _method in (f"__{_operator}__", f"__r{_operator}__"):
        setattr(Opaque, _method, Opaque._absorb)
for _operator in COMPARISONS:
    setattr(Opaque, f"__{_operator}__", Opaque._compare)


def name_of(opaque: Opaque) -> str:
    """Returns what an opaque value stands for. A public attribute could hide one of the user's."""
    return opaque._name


def accepting_opaque(function: Callable[..., Any], count: int | None) -> Callable[..., Any]:
    """Returns a builtin that returns an opaque value if one of its first `count` arguments is."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments[:count]:
            if isinstance(argument, Opaque):
                return argument._absorb()
        return function(*arguments, **keywords)

    return call


def writing_opaque(dump: Callable[..., Any]) -> Callable[..., Any]:
    """Returns one of `json`'s functions that writes an opaque value as its text."""

    def call(*arguments: Any, default: Any = None, **keywords: Any) -> Any:
        other = default or json.JSONEncoder().default
        keywords["default"] = lambda x: repr(x) if isinstance(x, Opaque) else other(x)
        return dump(*arguments, **keywords)

    return call
