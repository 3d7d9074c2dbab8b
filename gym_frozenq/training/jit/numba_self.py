"""The `self` of compiled code: a block of 64-bit slots, which the compiler keeps in registers.

The block starts with two generators. Then each number has a slot, and each array has one for its
address and one for each length. Importing this module loads Numba.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing import templates
from numba.extending import intrinsic, models, register_model
from numba.np.arrayobj import populate_array

from gym_frozenq.agents.schedules import MAX_TEMPERATURE, RATES
from gym_frozenq.training.jit.inspect_agent import AgentCode
from gym_frozenq.training.jit.replacements import NOTES

GENERATOR_SLOTS = {"_agent_draw": 0, "_env_draw": 4}  # reading one of these draws a number
_SLOT, _WIDE = ir.IntType(64), ir.IntType(128)
_PCG64_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


class SelfType(types.Type):  # type: ignore[misc]
    """The Numba type of one kind of agent."""

    def __init__(self, name: str, agent_code: AgentCode) -> None:
        super().__init__(name)
        self.fields, self.constants = dict(agent_code.fields), dict(agent_code.constants)
        self.aliases = agent_code.aliases
        self.methods: dict[str, Any] = {}
        self.properties: dict[str, Any] = {}
        self.slots, self.size = {}, 4 * len(GENERATOR_SLOTS)
        for attribute, field in self.fields.items():
            self.slots[attribute] = self.size
            self.size += 1 + len(field.shape or ())
        SELF_TYPES[name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _kind_named, (self.name,)

    def type_of(self, attribute: str) -> Any:
        """Returns the Numba type of a field."""
        dtype, shape = self.fields[attribute]
        scalar = numba.from_dtype(np.dtype(dtype))
        return scalar if shape is None else types.Array(scalar, len(shape), "C")


SELF_TYPES: dict[str, SelfType] = {}


def _kind_named(name: str) -> SelfType:
    return SELF_TYPES[name]


@register_model(SelfType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: SelfType) -> None:
        super().__init__(manager, kind, _SLOT.as_pointer())


def _slot(builder: Any, block: Any, number: int) -> Any:
    return builder.gep(block, [_SLOT(number)], inbounds=True)


def _copy_slots(builder: Any, source: Any, target: Any, count: int) -> None:
    for number in range(count):
        builder.store(builder.load(_slot(builder, source, number)), _slot(builder, target, number))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def open_self(typing: Any, block: Any, name: Any) -> Any:
    """Copies a block to the stack, as the `self` of the kind with that name."""
    kind = SELF_TYPES[name.literal_value]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own = cgutils.alloca_once(builder, ir.ArrayType(_SLOT, kind.size))
        own = builder.bitcast(own, _SLOT.as_pointer())
        _copy_slots(
            builder, context.make_array(block)(context, builder, arguments[0]).data, own, kind.size
        )
        return own

    return kind(block, name), generate


@intrinsic  # type: ignore[untyped-decorator]
def close_self(typing: Any, kind: Any, block: Any) -> Any:
    """Copies `self` back to its block."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(block)(context, builder, arguments[1]).data
        _copy_slots(builder, arguments[0], data, kind.size)
        return context.get_dummy_value()

    return types.none(kind, block), generate


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = SelfType

    def generic_resolve(self, kind: SelfType, name: str) -> Any:
        name = kind.aliases.get(name, name)
        if name in kind.fields:
            return kind.type_of(name)
        if name == NOTES:
            return types.Any
        if name in GENERATOR_SLOTS:
            return types.float64
        if name == "_rng":  # so that self.rng.random() is self.random()
            return kind
        if name in kind.constants:
            return numba.typeof(kind.constants[name])
        if name in kind.properties:
            return (
                types.Dispatcher(kind.properties[name])
                .get_call_type(self.context, (kind,), {})
                .return_type
            )
        return _bound_method(kind, name) if name in kind.methods else None


def _bound_method(kind: SelfType, name: str) -> Any:
    class Method(templates.AbstractTemplate):  # type: ignore[misc]
        key = (SelfType, name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            callee = types.Dispatcher(kind.methods[name])
            plain = [types.unliteral(each) for each in arguments]
            return callee.get_call_type(self.context, (kind, *plain), keywords).as_method()

    return types.BoundFunction(Method, kind)


def _call(context: Any, builder: Any, callee: Any, signature: Any, arguments: Any) -> Any:
    call = context.get_function(types.Dispatcher(callee), signature)
    result = call(builder, arguments)
    context.add_linking_libs(getattr(call, "libs", ()))
    return result


_lowered_names: set[str] = set()


def add_method(kind: SelfType, name: str, callee: Any) -> None:
    """Makes `self.name(...)` call a compiled function."""
    kind.methods[name] = callee
    if name not in _lowered_names:
        _lowered_names.add(name)

        @lower_builtin((SelfType, name), SelfType, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
        def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _call(context, builder, signature.args[0].methods[name], signature, arguments)


@lower_getattr_generic(SelfType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: SelfType, block: Any, name: str) -> Any:
    name = kind.aliases.get(name, name)
    if name == "_rng":
        return block
    if name in GENERATOR_SLOTS:
        return _next_double(builder, block, GENERATOR_SLOTS[name])
    if name in kind.constants:
        value = kind.constants[name]
        return context.get_constant_generic(builder, numba.typeof(value), value)
    if name in kind.properties:
        callee = kind.properties[name]
        signature = types.Dispatcher(callee).get_call_type(context.typing_context, (kind,), {})
        return _call(context, builder, callee, signature, [block])
    first, result, shape = kind.slots[name], kind.type_of(name), kind.fields[name].shape
    word = builder.load(_slot(builder, block, first))
    if shape is None:
        if result == types.boolean:
            return builder.icmp_unsigned("!=", word, _SLOT(0))
        return builder.bitcast(word, context.get_value_type(result))
    lengths = [
        builder.load(_slot(builder, block, first + 1 + axis)) if n is None else _SLOT(n)
        for axis, n in enumerate(shape)
    ]
    item = context.get_data_type(result.dtype)
    strides = [_SLOT(context.get_abi_sizeof(item))]
    for length in lengths[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    # With no owner, the array is not counted. Python keeps it alive during the call.
    array = context.make_array(result)(context, builder)
    data = builder.inttoptr(word, item.as_pointer())
    populate_array(array, data, lengths, strides[: len(lengths)], strides[-1], meminfo=None)
    return array._getvalue()


def _copy_into(target: Any, source: Any) -> None:
    if target.shape != source.shape:
        raise ValueError("in compiled code, an array of the agent cannot change its shape")
    target[:] = source


def _check_setting(value: float, highest: float) -> None:
    if not 0 <= value <= highest:
        raise ValueError("a rate or the discount is out of range")


@lower_setattr_generic(SelfType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (block, value) = signature.args, arguments
    field = kind.aliases.get(name, name)
    if name == NOTES:
        return
    if name == "_temperature" and name in kind.constants:  # its schedule gives 0 for ever
        return
    if field not in kind.fields:
        raise errors.TypingError(f"self.{name} is not a number or an array, so it cannot be set")
    wanted = kind.type_of(field)
    if isinstance(wanted, types.Array):
        target = _read(context, builder, kind, block, field)
        context.compile_internal(builder, _copy_into, types.none(wanted, given), [target, value])
        return
    value = context.cast(builder, value, given, wanted)
    is_setting = field != name  # and so one of the base agent's properties, with its checks
    if is_setting:
        highest = context.get_constant(
            types.float64, MAX_TEMPERATURE if name == "temperature" else 1
        )
        checking = types.none(wanted, types.float64)
        context.compile_internal(builder, _check_setting, checking, [value, highest])
    is_flag = wanted == types.boolean
    word = builder.zext(value, _SLOT) if is_flag else builder.bitcast(value, _SLOT)
    builder.store(word, _slot(builder, block, kind.slots[field]))
    if is_setting and name in RATES:  # as in Python, a rate that is assigned leaves its schedule
        for other, word in ((f"_sets_{name}", 1), ("_damping" * (name == "learning_rate"), 0)):
            if other in kind.slots:
                builder.store(_SLOT(word), _slot(builder, block, kind.slots[other]))


def _next_double(builder: Any, block: Any, first: int) -> Any:
    """NumPy's `Generator(PCG64).random()`, written inline, which takes a quarter of the time."""
    low, high, step_low, step_high = (
        builder.zext(builder.load(_slot(builder, block, first + n)), _WIDE) for n in range(4)
    )
    state = builder.or_(low, builder.shl(high, _WIDE(64)))
    step = builder.or_(step_low, builder.shl(step_high, _WIDE(64)))
    state = builder.add(builder.mul(state, _WIDE(_PCG64_MULTIPLIER)), step)
    low, high = builder.trunc(state, _SLOT), builder.trunc(builder.lshr(state, _WIDE(64)), _SLOT)
    builder.store(low, _slot(builder, block, first))
    builder.store(high, _slot(builder, block, first + 1))
    mixed, turn = builder.xor(high, low), builder.lshr(high, _SLOT(58))
    back = builder.and_(builder.neg(turn), _SLOT(63))
    bits = builder.or_(builder.lshr(mixed, turn), builder.shl(mixed, back))
    whole = builder.sitofp(builder.lshr(bits, _SLOT(11)), ir.DoubleType())
    return builder.fmul(whole, ir.DoubleType()(2.0**-53))
