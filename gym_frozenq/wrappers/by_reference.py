"""How a live table goes into an env's spec, and comes out again."""

from typing import Any

_LEFT_OUT = "a live table, which JSON does not hold"


class ByReference(str):
    """Keeps `q` itself in an env's spec, where Gymnasium would keep a copy that goes stale.

    It is a string so that `spec.to_json()` can write it.
    """

    source: Any

    def __new__(cls, q: Any) -> "ByReference":  # noqa: D102
        reference = super().__new__(cls, _LEFT_OUT)
        reference.source = q
        return reference

    def __deepcopy__(self, memo: object) -> "ByReference":
        return self


def _no_table() -> None:
    """Stands for the table of an overlay that was remade from JSON."""


def dereferenced(q: Any) -> Any:
    """Returns the table that an argument stands for, which may have come out of a spec."""
    if isinstance(q, ByReference):
        return q.source
    return _no_table if type(q) is str and q == _LEFT_OUT else q
