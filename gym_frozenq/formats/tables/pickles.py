"""Reads pickles of plain data and numeric arrays, without running anything that they name."""

import io
import pickle
import pickletools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.locales import _

_PLAIN = (str, bytes, bytearray, int, float, type(None), np.ndarray)


class _Dtype:
    """Stands in for `numpy.dtype`, which would also build arrays of objects."""

    def __init__(self, code: str, *__: object) -> None:
        if not re.fullmatch(r"[biuf]\d+", code):
            raise ValueError(
                _("it holds an array of type {code!r}, which is not numeric", code=code)
            )
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


def _array(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: Any = "C") -> NDArray[Any]:
    # From the bytes alone, so that a small file cannot declare a huge array.
    return np.frombuffer(data, dtype.dtype).reshape(shape, order=order).copy()


class _Array:
    """Stands in for an array whose contents come later in the pickle."""

    def __init__(self, *_: object) -> None:
        self.array: NDArray[Any] = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, is_fortran, data = state
        raw = data.encode("latin1") if isinstance(data, str) else data
        self.array = _array(raw, dtype, shape, "F" if is_fortran else "C")


class _Name:
    """Stands in for a class that is only mentioned, such as the `float` of a `defaultdict`."""


_STAND_INS: dict[str, Callable[[], object]] = {
    # Each is made afresh, because a pickle can set attributes on whatever it is given.
    "numpy.dtype": lambda: lambda *args: _Dtype(*args),
    "numpy.ndarray": _Name,
    "numpy.core.multiarray._reconstruct": lambda: lambda *_: _Array(),
    "numpy.core.multiarray.scalar": lambda: lambda dtype, data: _array(data, dtype, ()).item(),
    "numpy.core.numeric._frombuffer": lambda: lambda *args: _array(*args),
    "_codecs.encode": lambda: lambda text, _: text.encode("latin1"),
    "collections.OrderedDict": lambda: lambda: {},
    "collections.defaultdict": lambda: lambda *_: {},
    **{f"builtins.{name}": _Name for name in ("float", "int", "dict", "list")},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        usual = f"{module}.{name}".replace("numpy._core", "numpy.core").replace(
            "__builtin__", "builtins"
        )
        if usual not in _STAND_INS:
            raise ValueError(
                _(
                    "it holds a {module}.{name}, and nothing but plain data is loaded",
                    module=module,
                    name=name,
                )
            )
        return _STAND_INS[usual]()


def read_pickle(data: bytes) -> Any:
    """Returns the containers, numbers, strings and numeric arrays in a pickle."""
    # The unpickler sets memory aside for whatever sizes the file declares. This pass fails on
    # lengths that the file does not hold, and we check the memo's indices.
    for opcode, argument, __ in pickletools.genops(data):
        if opcode.name.endswith(("PUT", "FRAME")) and int(argument or 0) > len(data):
            raise ValueError(_("it is damaged"))
    return _plain(_Unpickler(io.BytesIO(data), encoding="latin1").load(), {})


def _plain(value: Any, seen: dict[int, Any]) -> Any:
    """Swaps the stand-ins for arrays. `seen` keeps shared parts from being walked again."""
    if isinstance(value, _PLAIN):
        return value
    if id(value) not in seen:
        if isinstance(value, _Array):
            seen[id(value)] = value.array
        elif isinstance(value, dict):
            seen[id(value)] = {key: _plain(each, seen) for key, each in value.items()}
        elif isinstance(value, list | tuple | set | frozenset):
            seen[id(value)] = [_plain(each, seen) for each in value]
        else:
            raise ValueError(
                _("it holds a class or a function, and nothing but plain data is loaded")
            )
    return seen[id(value)]
