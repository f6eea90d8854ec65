"""A number for each of 64 matches as one value, so that a kernel's arithmetic advances them all at once.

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
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.numba_private import array_data

F = TypeVar("F", bound=Callable[..., Any])
Vector: TypeAlias = Any
#: What a kernel keeps of its matches. Axes: field, lane.
Wide: TypeAlias = NDArray[np.uint64]
Narrow: TypeAlias = NDArray[np.int32]

LANES = 64
ZERO, ONE = uint64(0), uint64(1)
_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _of(ir.IntType(getattr(vector.dtype, "bitwidth", 1))))


_NARROW, _WIDE, _MASK = _Vector(types.int32), _Vector(types.uint64), _Vector(types.boolean)


def _of(element: Any) -> Any:
    return ir.VectorType(element, LANES)


def _all(element: Any, number: int) -> Any:
    return _of(element)([number] * LANES)


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    """A vector as it is, or a number in every lane."""
    if isinstance(given, _Vector):
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(_of(number.type)(None), number, _I32(0))
    return builder.shuffle_vector(first, first, _of(_I32)(None))


def _shared(*operands: Any) -> _Vector | None:
    """The one type of vector among some operands, if the others are whole numbers."""
    vectors = {each for each in operands if not isinstance(each, types.Integer | types.Boolean)}
    return vectors.pop() if len(vectors) == 1 and isinstance(next(iter(vectors)), _Vector) else None


def _binary(operation: Any, emit: Callable[..., Any], result: _Vector | None = None) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector: Any = _shared(*signature.args)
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


def compiled(typer: Callable[..., Any], generate: Callable[..., Any]) -> Callable[[F], F]:
    """In a kernel, the function has the type that `typer` gives its arguments, and `generate` writes its code."""

    def register(function: F) -> F:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, types.VarArg(types.Any))(lambda c, b, sign, values: generate(c, b, sign, *values))
        return function

    return register


def _row(context: Any, builder: Any, signature: Any, lanes: Any, row: Any) -> Any:
    data = array_data(context, builder, signature.args[0], lanes)
    rows = builder.bitcast(data, context.get_value_type(_Vector(signature.args[0].dtype)).as_pointer())
    return builder.gep(rows, [context.cast(builder, row, signature.args[1], types.intp)])


@compiled(lambda lanes, row: _Vector(lanes.dtype), lambda c, b, *place: b.load(_row(c, b, *place), align=4))
def load(lanes: Wide | Narrow, row: Any) -> Vector:
    return lanes[row].copy()


def _store(context: Any, builder: Any, signature: Any, lanes: Any, row: Any, vector: Any) -> Any:
    vector = _spread(context, builder, vector, signature.args[2], _Vector(signature.args[0].dtype))
    builder.store(vector, _row(context, builder, signature, lanes, row), align=4)
    return context.get_dummy_value()


@compiled(lambda lanes, row, vector: types.none, _store)
def store(lanes: Wide | Narrow, row: Any, vector: Vector) -> None:
    lanes[row] = vector


def _where(context: Any, builder: Any, signature: Any, mask: Any, *choices: Any) -> Any:
    sides = zip(choices, signature.args[1:], strict=True)
    return builder.select(mask, *(_spread(context, builder, *side, signature.return_type) for side in sides))


@compiled(lambda mask, yes, no: _shared(yes, no) or (_WIDE if yes == types.uint64 else _NARROW), _where)
def where(mask: Vector, yes: Any, no: Any) -> Vector:
    return np.where(mask, yes, no)


@compiled(lambda mask: types.uint64, lambda c, b, _, mask: b.bitcast(mask, _I64))
def lanes_of(mask: Vector) -> uint64:
    """A bit for each lane in which the mask is true, to walk with `lowest_bit`."""
    return uint64(sum(1 << int(lane) for lane in np.flatnonzero(mask)))


@compiled(lambda vector: _WIDE, lambda c, b, _, vector: b.zext(vector, _of(_I64)))
def widened(vector: Vector) -> Vector:
    """The 32 bits of each number as a `uint64`."""
    return vector.astype(np.uint32).astype(np.uint64)


@compiled(lambda vector: _NARROW, lambda c, b, _, vector: b.trunc(vector, _of(_I32)))
def narrowed(vector: Vector) -> Vector:
    """The low 32 bits of each number as an `int32`."""
    return vector.astype(np.int32)


def _split(context: Any, builder: Any, signature: Any, fractions: Any, outcomes: Any) -> Any:
    half, low_half = _all(_I64, 32), _all(_I64, 0xFFFF_FFFF)
    count = builder.zext(_spread(context, builder, outcomes, signature.args[1], _NARROW), _of(_I64))
    # Processors multiply vectors 32 bits by 32.
    low = builder.mul(builder.and_(fractions, low_half), count)
    high = builder.add(builder.mul(builder.lshr(fractions, half), count), builder.lshr(low, half))
    rest = builder.or_(builder.shl(high, half), builder.and_(low, low_half))
    return context.make_tuple(
        builder, signature.return_type, [builder.trunc(builder.lshr(high, half), _of(_I32)), rest]
    )


@compiled(lambda fractions, outcomes: types.Tuple([_NARROW, _WIDE]), _split)
def split_all(fractions: Vector, outcomes: Any) -> tuple[Vector, Vector]:
    """`volleysim.compiled.fastdice.split` in every lane, for fewer than 2**31 outcomes."""
    products = fractions.astype(object) * np.asarray(outcomes).astype(object)
    return (products >> 64).astype(np.int32), (products % (1 << 64)).astype(np.uint64)


def _check_bounds(table: NDArray[Any], indexes: Vector) -> None:
    if lanes_of((indexes < 0) | (indexes >= table.size)):
        raise IndexError("index is out of bounds")


def _gather(context: Any, builder: Any, signature: Any, table: Any, indexes: Any) -> Any:
    if numba.config.BOUNDSCHECK:
        context.compile_internal(builder, _check_bounds, types.none(*signature.args), [table, indexes])
    way = _gather_at_once if _gathers_quickly() else _gather_one_by_one
    return way(
        builder, array_data(context, builder, signature.args[0], table), signature.args[0].dtype.bitwidth, indexes
    )


def _gathers_quickly() -> bool:
    """The instruction pays on Intel's cores since 2021, which have the first feature. Only AMD's have the second."""
    if numba.config.CPU_NAME or platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    features = binding.get_host_cpu_features()
    return bool(features.get("avxvnni") and not features.get("sse4a"))


def _gather_one_by_one(builder: Any, data: Any, size: int, indexes: Any) -> Any:
    word = ir.IntType(max(size, 32))
    with builder.goto_entry_block():
        given, found = builder.alloca(_of(_I32)), builder.alloca(_of(word))
    builder.store(indexes, given)
    _keep_in_memory(builder, given, found)
    before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    lane = builder.phi(_I64)
    index = builder.zext(builder.load(builder.gep(builder.bitcast(given, _I32.as_pointer()), [lane])), _I64)
    entry = builder.zext(builder.load(builder.gep(data, [index])), word)
    builder.store(entry, builder.gep(builder.bitcast(found, word.as_pointer()), [lane]))
    following = builder.add(lane, _I64(1))
    lane.add_incoming(_I64(0), before)
    lane.add_incoming(following, loop)
    builder.cbranch(builder.icmp_unsigned("<", following, _I64(LANES)), loop, after)
    builder.position_at_end(after)
    _keep_in_memory(builder, given, found)
    return builder.load(found)


def _keep_in_memory(builder: Any, *pointers: Any) -> None:
    """Or LLVM would move the numbers in and out of vector registers one at a time, which is slower."""
    builder.asm(ir.FunctionType(ir.VoidType(), [each.type for each in pointers]), "", "r,r,~{memory}", pointers, True)


def _gather_at_once(builder: Any, data: Any, size: int, indexes: Any) -> Any:
    # Processors gather nothing below 32 bits, so a smaller entry is cut from the aligned word that holds it.
    word, sharing = ir.IntType(max(size, 32)), max(32 // size, 1)
    words = builder.sext(builder.lshr(indexes, _all(_I32, sharing.bit_length() - 1)), _of(_I64))
    pointers = builder.gep(builder.bitcast(data, word.as_pointer()), [words], source_etype=word)
    pointers.type = _of(word.as_pointer())  # llvmlite does not know that a vector of indexes gives one of pointers.
    operands = pointers, _I32(1), _all(ir.IntType(1), 1), _of(word)(None)
    name, kind = f"llvm.masked.gather.v{LANES}{word}.v{LANES}p0", ir.FunctionType(_of(word), [o.type for o in operands])
    found = builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), operands)
    if sharing > 1:
        below = builder.and_(builder.mul(indexes, _all(_I32, size)), _all(_I32, 31))
        found = builder.and_(builder.lshr(found, below), _all(_I32, (1 << size) - 1))
    return found


@compiled(lambda table, indexes: _WIDE if table.dtype.bitwidth == 64 else _NARROW, _gather)
def gather(table: NDArray[Any], indexes: Vector) -> Vector:
    """Each lane's entry of a whole, contiguous table, read as flat. Entries below 32 bits must be unsigned."""
    return table.ravel()[indexes].astype(np.uint64 if table.itemsize == 8 else np.int32)


def _as_rows(pointer: Any, rows: int) -> Any:
    return numba.carray(pointer, (rows, LANES))


def _new_lanes(context: Any, builder: Any, signature: Any, rows: Any, dtype: Any) -> Any:
    lanes, count = signature.return_type, signature.args[0].literal_value
    block = ir.ArrayType(context.get_value_type(_Vector(lanes.dtype)), count)
    with builder.goto_entry_block():
        memory = builder.alloca(block)
    memory.align = 64  # So that no part of a vector straddles two cache lines.
    builder.store(block(None), memory, align=64)
    pointer = builder.bitcast(memory, context.get_value_type(lanes.dtype).as_pointer())
    return context.compile_internal(builder, _as_rows, lanes(types.CPointer(lanes.dtype), types.intp), [pointer, rows])


@compiled(lambda rows, dtype: types.Array(dtype.dtype, 2, "C") if hasattr(rows, "literal_value") else None, _new_lanes)
def new_lanes(rows: int, dtype: Any) -> Any:
    """Zeros for a constant number of fields. They are on the kernel's stack, so they must not outlive it."""
    return np.zeros((rows, LANES), dtype)
