"""Many matches at once. Each has a *lane*: a column of the kernel's arrays, whose rows are its fields.

Arithmetic takes the lanes a *part* at a time, as a vector, which is small enough to stay in registers. Look-ups go from
row to row, so that many wait for memory together. What few lanes need is done one by one, for those that are `marked`.

Compiled, a vector is LLVM's vector type, which it fits to any processor. With the compiler off it is a NumPy array,
and each function here is its own twin. Vectors hold `int32`, `uint64` or booleans, and take Python's operators.
A plain number beside a vector is cast to the vector's type.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy import uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined
from volleysim.compiled.numba_private import IR, array_at, array_data

F = TypeVar("F", bound=Callable[..., Any])
Entry = TypeVar("Entry", np.int32, np.uint64)
Vector: TypeAlias = Any
#: A whole number in a kernel, where Numba picks the width.
Number: TypeAlias = Any
#: What a kernel keeps of its matches. Axes: field, lane.
Wide: TypeAlias = NDArray[np.uint64]
Narrow: TypeAlias = NDArray[np.int32]
#: One field of every lane, and a table of one axis.
Row: TypeAlias = NDArray[np.integer]
Lookup: TypeAlias = NDArray[np.integer]

LANES, PART = 128, 16
ZERO, ONE = uint64(0), uint64(1)
#: The bit of a negative `int32`.
SIGN = -(1 << 31)
_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
#: A loop of look-ups takes this many lanes each time round, and `marked` takes this many in a step.
_RUN = 8


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: IR) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: IR, vector: _Vector) -> None:
        super().__init__(manager, vector, _of(ir.IntType(getattr(vector.dtype, "bitwidth", 1))))


_NARROW, _WIDE, _MASK = _Vector(types.int32), _Vector(types.uint64), _Vector(types.boolean)


def _of(element: IR) -> IR:
    return ir.VectorType(element, PART)


def _all(element: IR, number: int) -> IR:
    return _of(element)([number] * PART)


def _spread(context: IR, builder: IR, value: IR, given: IR, wanted: _Vector) -> IR:
    """A vector as it is, or a number in every lane."""
    if isinstance(given, _Vector):
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(_of(number.type)(None), number, _I32(0))
    return builder.shuffle_vector(first, first, _of(_I32)(None))


def _shared(*operands: IR) -> _Vector | None:
    """The one type of vector among some operands, if the others are whole numbers."""
    vectors = {each for each in operands if not isinstance(each, types.Integer | types.Boolean)}
    return vectors.pop() if len(vectors) == 1 and isinstance(next(iter(vectors)), _Vector) else None


def _binary(operation: IR, emit: Callable[..., IR], result: _Vector | None = None) -> None:
    def generate(context: IR, builder: IR, signature: IR, arguments: IR) -> IR:
        vector: IR = _shared(*signature.args)
        sides = (_spread(context, builder, *side, vector) for side in zip(arguments, signature.args, strict=True))
        return emit(builder, vector == _NARROW, *sides)

    type_callable(operation)(lambda _: lambda left, right: (vector := _shared(left, right)) and (result or vector))
    for operands in (_Vector, _Vector), (_Vector, types.Any), (types.Any, _Vector):
        lower_builtin(operation, *operands)(generate)


for _name, _unsigned, _signed in (
    *((name, name, name) for name in ("add", "sub", "mul", "and_", "or_", "xor")),
    ("lshift", "shl", "shl"),
    ("rshift", "lshr", "ashr"),
):
    for _operation in getattr(operator, _name), getattr(operator, f"i{_name.rstrip('_')}"):
        _binary(_operation, lambda b, signed, *sides, by=(_unsigned, _signed): getattr(b, by[signed])(*sides))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _binary(
        getattr(operator, _name),
        lambda b, signed, *sides, sign=_sign: (b.icmp_signed if signed else b.icmp_unsigned)(sign, *sides),
        _MASK,
    )


def call(builder: IR, name: str, result: IR, *operands: IR) -> IR:
    """Write a call of one of LLVM's own functions."""
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), operands)


def compiled(typer: Callable[..., IR], generate: Callable[..., IR]) -> Callable[[F], F]:
    """In a kernel, the function has the type that `typer` gives its arguments, and `generate` writes its code."""

    def register(function: F) -> F:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, types.VarArg(types.Any))(lambda c, b, sign, values: generate(c, b, sign, *values))
        return function

    return register


@inlined
def parts() -> range:
    """The first lane of each part."""
    return range(0, LANES, PART)


def _part(context: IR, builder: IR, signature: IR, lanes: IR, *place: IR) -> IR:
    row, at = (context.cast(builder, *one, types.intp) for one in zip(place, signature.args[1:3], strict=True))
    data = array_data(context, builder, signature.args[0], lanes)
    first = builder.gep(data, [builder.add(builder.mul(row, _I64(LANES)), at)])
    return builder.bitcast(first, context.get_value_type(_Vector(signature.args[0].dtype)).as_pointer())


@compiled(lambda lanes, row, at: _Vector(lanes.dtype), lambda c, b, *place: b.load(_part(c, b, *place), align=4))
def load(lanes: NDArray[np.integer], row: Number, at: int) -> Vector:
    return lanes[row, at : at + PART].copy()


def _store(context: IR, builder: IR, signature: IR, lanes: IR, row: IR, at: IR, vector: IR) -> IR:
    vector = _spread(context, builder, vector, signature.args[3], _Vector(signature.args[0].dtype))
    builder.store(vector, _part(context, builder, signature, lanes, row, at), align=4)
    return context.get_dummy_value()


@compiled(lambda lanes, row, at, vector: types.none, _store)
def store(lanes: NDArray[np.integer], row: Number, at: int, vector: Vector) -> None:
    lanes[row, at : at + PART] = vector


def _where(context: IR, builder: IR, signature: IR, mask: IR, *choices: IR) -> IR:
    sides = zip(choices, signature.args[1:], strict=True)
    return builder.select(mask, *(_spread(context, builder, *side, signature.return_type) for side in sides))


@compiled(lambda mask, yes, no: _shared(yes, no) or (_WIDE if yes == types.uint64 else _NARROW), _where)
def where(mask: Vector, yes: Vector, no: Vector) -> Vector:
    return np.where(mask, yes, no)


def _total(context: IR, builder: IR, signature: IR, vector: IR) -> IR:
    return call(builder, f"llvm.vector.reduce.add.v{PART}i32", _I32, vector)


@compiled(lambda vector: types.int32, _total)
def total(vector: Vector) -> int:
    return int(vector.sum(dtype=np.int32))


@compiled(lambda vector: _WIDE, lambda c, b, _, vector: b.zext(vector, _of(_I64)))
def widened(vector: Vector) -> Vector:
    """The 32 bits of each number as a `uint64`."""
    return vector.astype(np.uint32).astype(np.uint64)


@compiled(lambda vector: _NARROW, lambda c, b, _, vector: b.trunc(vector, _of(_I32)))
def narrowed(vector: Vector) -> Vector:
    """The low 32 bits of each number as an `int32`."""
    return vector.astype(np.int32)


def _pin(builder: IR, number: IR) -> IR:
    return builder.asm(ir.FunctionType(number.type, [number.type]), "", "=r,0", [number], True)


@compiled(lambda number: number, lambda c, b, _, number: _pin(b, number))
def pinned(number: Number) -> Number:
    """The same number, which LLVM must have in an ordinary register just here. So it cannot vectorise the loop."""
    return number


def _split(context: IR, builder: IR, signature: IR, fractions: IR, outcomes: IR) -> IR:
    half, low_half = _all(_I64, 32), _all(_I64, 0xFFFF_FFFF)
    # Processors multiply vectors 32 bits by 32. If LLVM moved a number out of the loop, it would forget that it fits.
    outcomes = outcomes if signature.args[1] == _NARROW else _pin(builder, outcomes)
    count = builder.zext(_spread(context, builder, outcomes, signature.args[1], _NARROW), _of(_I64))
    low = builder.mul(builder.and_(fractions, low_half), count)
    high = builder.add(builder.mul(builder.lshr(fractions, half), count), builder.lshr(low, half))
    rest = builder.or_(builder.shl(high, half), builder.and_(low, low_half))
    return context.make_tuple(
        builder, signature.return_type, [builder.trunc(builder.lshr(high, half), _of(_I32)), rest]
    )


@compiled(lambda fractions, outcomes: types.Tuple([_NARROW, _WIDE]), _split)
def split_all(fractions: Vector, outcomes: Vector) -> tuple[Vector, Vector]:
    """`volleysim.compiled.fastdice.split` in every lane, for fewer than 2**31 outcomes."""
    products = fractions.astype(object) * np.asarray(outcomes).astype(object)
    return (products >> 64).astype(np.int32), (products % (1 << 64)).astype(np.uint64)


def _gather(context: IR, builder: IR, signature: IR, table: IR, indexes: IR) -> IR:
    # Processors gather nothing below 32 bits, so a smaller entry is cut from the aligned word that holds it.
    data, size = array_data(context, builder, signature.args[0], table), signature.args[0].dtype.bitwidth
    word, sharing = ir.IntType(max(size, 32)), max(32 // size, 1)
    words = builder.sext(builder.lshr(indexes, _all(_I32, sharing.bit_length() - 1)), _of(_I64))
    pointers = builder.gep(builder.bitcast(data, word.as_pointer()), [words], source_etype=word)
    pointers.type = _of(word.as_pointer())  # llvmlite does not know that a vector of indexes gives one of pointers.
    operands = pointers, _I32(1), _all(ir.IntType(1), 1), _of(word)(None)
    found = call(builder, f"llvm.masked.gather.v{PART}{word}.v{PART}p0", _of(word), *operands)
    if sharing > 1:
        below = builder.and_(builder.mul(indexes, _all(_I32, size)), _all(_I32, 31))
        found = builder.and_(builder.lshr(found, below), _all(_I32, (1 << size) - 1))
    return found


@compiled(lambda table, indexes: _WIDE if table.dtype.bitwidth == 64 else _NARROW, _gather)
def _gathered(table: Lookup, indexes: Vector) -> Vector:
    return table[indexes]


def _gathers_quickly() -> bool:
    """The instruction pays on Intel's cores since 2021, which have the first feature. Only AMD's have the second."""
    if numba.config.CPU_NAME or numba.config.BOUNDSCHECK or platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    features = binding.get_host_cpu_features()
    return bool(features.get("avxvnni") and not features.get("sse4a"))


_GATHERS = _gathers_quickly()


@inlined
def look_up(table: Lookup, indexes: Row, found: Row) -> None:
    """Each lane's entry of a table. Entries below 32 bits must be unsigned."""
    if _GATHERS:
        for at in parts():
            store(found, 0, at, _gathered(table, load(indexes, 0, at)))
        return
    for first in range(0, LANES, _RUN):
        for lane in range(_RUN):
            found[uint64(first + lane)] = pinned(table[uint32(indexes[uint64(first + lane)])])


@inlined
def look_up_twice(table: Lookup, indexes: Row, second: Lookup, offsets: Row, found: Row) -> None:
    """`second[table[index] + offset]` in each lane."""
    if _GATHERS:
        for at in parts():
            store(found, 0, at, _gathered(second, _gathered(table, load(indexes, 0, at)) + load(offsets, 0, at)))
        return
    for first in range(0, LANES, _RUN):
        for each in range(_RUN):
            lane = uint64(first + each)
            found[lane] = pinned(second[uint32(table[uint32(indexes[lane])] + offsets[lane])])


#: By byte: the places of its bits, those that are set first.
_SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.uint8)


def _mark(context: IR, builder: IR, signature: IR, row: IR, bits: IR) -> IR:
    words, run = types.Array(types.uint64, 2, "C"), ir.VectorType(_I32, _RUN)
    table = array_data(context, builder, words, context.make_constant_array(builder, words, _SET_BITS.view(np.uint64)))
    runs = builder.bitcast(array_data(context, builder, signature.args[0], row), run.as_pointer())
    wanted = _spread(context, builder, bits, signature.args[1], _NARROW)
    wanted, count = builder.shuffle_vector(wanted, wanted, run(None)), _I64(0)
    with builder.goto_entry_block():
        listed = builder.alloca(_I8, LANES)
    for at in range(LANES // _RUN):
        found = builder.and_(builder.load(builder.gep(runs, [_I64(at)]), align=4), wanted)
        byte = builder.zext(builder.bitcast(builder.icmp_unsigned("!=", found, run(None)), _I8), _I64)
        # All eight bytes are written, and the next run writes over those that stand for no lane.
        lanes = builder.add(builder.load(builder.gep(table, [byte])), _I64(at * _RUN * 0x0101_0101_0101_0101))
        builder.store(lanes, builder.bitcast(builder.gep(listed, [count]), _I64.as_pointer()), align=1)
        count = builder.add(count, builder.ctpop(byte))
    return array_at(context, builder, signature.return_type, listed, count)


@compiled(lambda row, bits: types.Array(types.uint8, 1, "C"), _mark)
def marked(row: Row, bits: int) -> NDArray[np.uint8]:
    """The lanes that have any of these bits, found with no branch. The list lasts until its function returns."""
    return np.flatnonzero(row & bits).astype(np.uint8)


def _new_lanes(context: IR, builder: IR, signature: IR, rows: IR, dtype: IR) -> IR:
    lanes, count = signature.return_type, signature.args[0].literal_value
    element = context.get_value_type(lanes.dtype)
    with builder.goto_entry_block():
        memory = builder.alloca(element, count * LANES)
    memory.align = 64  # So that no vector straddles two cache lines.
    size = _I64(count * LANES * element.width // 8)
    call(
        builder,
        "llvm.memset.p0.i64",
        ir.VoidType(),
        builder.bitcast(memory, _I8.as_pointer()),
        _I8(0),
        size,
        ir.IntType(1)(0),
    )
    return array_at(context, builder, lanes, memory, _I64(count), _I64(LANES))


@compiled(lambda rows, dtype: types.Array(dtype.dtype, 2, "C") if hasattr(rows, "literal_value") else None, _new_lanes)
def new_lanes(rows: int, dtype: type[Entry]) -> NDArray[Entry]:
    """Zeros for a constant number of fields. They are on the kernel's stack, so they must not outlive it."""
    return np.zeros((rows, LANES), dtype)
