"""`max`, `countOf` and `indexOf` for compiled code, written out for a row of known length.

Each step waits on these. As loops they would take a third of its time.
"""

from collections.abc import Callable
from functools import cache
from operator import countOf, indexOf
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from gym_frozenq.agents.exploring import as_list, highest

_MAX_UNROLLED = 64  # so that one integer has a bit for each
_MAX_ONE_BY_ONE, _LANES = 16, 8  # a longer row is read in vectors of so many
_INT64 = ir.IntType(64)


def _load(builder: Any, address: Any, kind: Any) -> Any:
    # Atomic loads are not merged into one wide load, which would stall behind the last update.
    return builder.load_atomic(builder.bitcast(address, kind.as_pointer()), "unordered", 8)


def _best_by_pairs(builder: Any, entries: list[Any], is_higher: Callable[..., Any]) -> Any:
    """Returns the first entry that has the highest key, comparing pairs side by side."""
    if len(entries) == 1:
        return entries[0]
    half = len(entries) // 2
    first, second = (
        _best_by_pairs(builder, x, is_higher) for x in (entries[:half], entries[half:])
    )
    wins = is_higher(">", second[0], first[0])
    return [builder.select(wins, b, a) for a, b in zip(first, second, strict=True)]


def _highest(builder: Any, addresses: list[Any], _: Any) -> Any:
    entries = [[_load(builder, each, ir.DoubleType())] for each in addresses]
    return _best_by_pairs(builder, entries, builder.fcmp_ordered)[0]


def _place_of_highest(builder: Any, addresses: list[Any], _: Any) -> Any:
    """Compares the floats as integers in the same order, which takes a third of the cycles."""
    entries = []
    for place, address in enumerate(addresses):
        bits = _load(builder, address, _INT64)
        is_negative = builder.icmp_signed("<", bits, _INT64(0))
        key = builder.select(is_negative, builder.sub(_INT64(-(2**63)), bits), bits)
        entries.append([key, _INT64(place)])
    return _best_by_pairs(builder, entries, builder.icmp_signed)[1]


def _count(builder: Any, addresses: list[Any], wanted: Any) -> Any:
    count = _INT64(0)
    for address in addresses:
        is_equal = builder.fcmp_ordered("==", _load(builder, address, ir.DoubleType()), wanted)
        count = builder.add(count, builder.zext(is_equal, _INT64))
    return count


def _vectors(builder: Any, addresses: list[Any]) -> dict[int, Any]:
    """Loads a row as vectors, by their first place. The last may overlap the one before."""
    kind = ir.VectorType(ir.DoubleType(), _LANES).as_pointer()
    last = len(addresses) - _LANES
    firsts = [*range(0, last, _LANES), last]
    return {n: builder.load(builder.bitcast(addresses[n], kind), align=8) for n in firsts}


def _highest_of_many(builder: Any, addresses: list[Any], _: Any) -> Any:
    vectors = [[each] for each in _vectors(builder, addresses).values()]
    (best,) = _best_by_pairs(builder, vectors, builder.fcmp_ordered)
    lanes = [[builder.extract_element(best, _INT64(lane))] for lane in range(_LANES)]
    return _best_by_pairs(builder, lanes, builder.fcmp_ordered)[0]


def _matches(builder: Any, addresses: list[Any], wanted: Any) -> Any:
    """Returns an integer with a bit set for each place that holds the wanted value."""
    repeated, bits = ir.VectorType(ir.DoubleType(), _LANES)(ir.Undefined), _INT64(0)
    for lane in range(_LANES):
        repeated = builder.insert_element(repeated, wanted, _INT64(lane))
    for first, vector in _vectors(builder, addresses).items():
        found = builder.bitcast(builder.fcmp_ordered("==", vector, repeated), ir.IntType(_LANES))
        bits = builder.or_(bits, builder.shl(builder.zext(found, _INT64), _INT64(first)))
    return bits


def _count_of_many(builder: Any, addresses: list[Any], wanted: Any) -> Any:
    return builder.ctpop(_matches(builder, addresses, wanted))


def _place_among_many(builder: Any, addresses: list[Any], wanted: Any) -> Any:
    """Returns the first place of the wanted value or, if it is not there, the last place."""
    last = builder.shl(_INT64(1), _INT64(len(addresses) - 1))
    return builder.cttz(builder.or_(_matches(builder, addresses, wanted), last), ir.IntType(1)(0))


def _unrolled(length: int, emit: Callable[..., Any], result: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return emit(builder, [builder.gep(data, [_INT64(n)]) for n in range(length)], arguments[1])

    return intrinsic(lambda typing, row, wanted: (result(row, types.float64), generate))


def _is_row(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array)
    return is_array and (kind.dtype, kind.ndim, kind.layout) == (types.float64, 1, "C")


@cache
def faster_functions(n_actions: int) -> dict[Any, Any]:
    """Returns what compiled code calls in place of those, of `highest` and of `as_list`."""
    length = min(n_actions, _MAX_UNROLLED)
    emit: tuple[Callable[..., Any], ...] = (_highest, _count, _place_of_highest)
    if length > _MAX_ONE_BY_ONE:
        emit = (_highest_of_many, _count_of_many, _place_among_many)
    largest = _unrolled(length, emit[0], types.float64)
    count, place = (_unrolled(length, x, types.int64) for x in emit[1:])

    def any_max(*values: Any) -> Any:
        return max(*values)

    def row_max(*values: Any) -> Any:
        return largest(values[0], 0.0) if len(values[0]) == length else max(values[0])

    @overload(any_max, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
    def choose(*values: Any) -> Any:
        is_packed = isinstance(values[0], types.StarArgTuple | types.StarArgUniTuple)
        kinds = values[0] if is_packed else values
        return row_max if len(kinds) == 1 and _is_row(kinds[0]) else any_max

    def count_in_row(row: Any, wanted: Any) -> Any:
        return count(row, wanted) if len(row) == length else _count_of(row, wanted)

    def index_in_row(row: Any, wanted: Any) -> Any:
        if len(row) == length:
            best = place(row, wanted)  # in a short row a guess, which need not wait for `wanted`
            if row[best] == wanted:
                return best
        return _index_of(row, wanted)

    count_of, index_of = _for_rows(count_in_row, _count_of), _for_rows(index_in_row, _index_of)
    return {
        max: any_max,
        highest: any_max,
        countOf: count_of,
        indexOf: index_of,
        as_list: _as_it_is,
    }


def _for_rows(for_rows: Any, for_the_rest: Any) -> Any:
    def either(row: Any, wanted: Any) -> Any:
        raise NotImplementedError  # only compiled code calls it

    @overload(either, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
    def choose(row: Any, wanted: Any) -> Any:
        return for_rows if _is_row(row) and wanted == types.float64 else for_the_rest

    return either


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _as_it_is(row: Any) -> Any:
    return row


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _count_of(row: Any, wanted: Any) -> int:
    count = 0
    for value in row:
        count += value == wanted
    return count


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _index_of(row: Any, wanted: Any) -> int:
    for index, value in enumerate(row):
        if value == wanted:
            return index
    raise ValueError("sequence.index(x): x not in sequence")
