"""Eight chances side by side as one value, so that a sweep over a graph works out eight cases at once.

Compiled, a row is LLVM's vector type, which it fits to any processor. With the compiler off it is a NumPy array, and
each function here is its own twin. Rows take `+`, `-`, `*` and `/`, with each other or with a number, and are rounded
just as single floats would be.
"""

import operator
from math import prod
from typing import TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from volleysim.compiled.numba_private import IR, array_data
from volleysim.compiled.vectors import compiled
from volleysim.derived.nodes import Floats, Index, Ints

Row: TypeAlias = Floats
WIDTH = 8
#: Passed a plain 0, a helper would be compiled a second time, for that constant.
ZERO = np.int64(0)
_INDEX, _VECTOR = ir.IntType(32), ir.VectorType(ir.DoubleType(), WIDTH)


def rows(*shape: int) -> Floats:
    """Zeros with a last axis of lanes, each row within one line of the processor's cache."""
    room = np.zeros((prod(shape) + 1) * WIDTH)
    first = -room.ctypes.data // room.itemsize % WIDTH
    return room[first : first + prod(shape) * WIDTH].reshape(*shape, WIDTH)


class _Row(types.Type):  # type: ignore[misc]
    pass


@register_model(_Row)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: object, row: _Row) -> None:
        super().__init__(manager, row, _VECTOR)


_ROW = _Row("Row")


def _shuffled(builder: IR, row: IR, lanes: list[int]) -> IR:
    return builder.shuffle_vector(row, row, ir.VectorType(_INDEX, WIDTH)(lanes))


def _spread(context: IR, builder: IR, value: IR, given: types.Type) -> IR:
    """A row as it is, or a number in every lane."""
    if given == _ROW:
        return value
    number = context.cast(builder, value, given, types.float64)
    return _shuffled(builder, builder.insert_element(_VECTOR(None), number, _INDEX(0)), [0] * WIDTH)


def _arithmetic(name: str, instruction: str) -> None:
    def generate(context: IR, builder: IR, signature: IR, sides: list[IR]) -> IR:
        both = (_spread(context, builder, *side) for side in zip(sides, signature.args, strict=True))
        return getattr(builder, instruction)(*both)

    type_callable(getattr(operator, name))(lambda _: lambda left, right: _ROW if _ROW in (left, right) else None)
    for operands in (_Row, _Row), (_Row, types.Number), (types.Number, _Row):
        lower_builtin(getattr(operator, name), *operands)(generate)


for _names in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _arithmetic(*_names)


def _place(context: IR, builder: IR, signature: IR, table: IR, at: IR) -> IR:
    data = builder.bitcast(array_data(context, builder, signature.args[0], table), _VECTOR.as_pointer())
    return builder.gep(data, [context.cast(builder, at, signature.args[1], types.intp)])


@compiled(lambda table, at: _ROW, lambda c, b, *place: b.load(_place(c, b, *place), align=8))
def load(table: Floats, at: Index) -> Row:
    """`table` has the axes row and lane."""
    return table[at].copy()  # type: ignore[no-any-return]


def _store(context: IR, builder: IR, signature: IR, *values: IR) -> IR:
    row = _spread(context, builder, values[2], signature.args[2])
    builder.store(row, _place(context, builder, signature, *values[:2]), align=8)
    return context.get_dummy_value()


@compiled(lambda table, at, row: types.none, _store)
def store(table: Floats, at: Index, row: Row | float) -> None:
    table[at] = row


@compiled(lambda number: _ROW, lambda c, b, signature, number: _spread(c, b, number, signature.args[0]))
def everywhere(number: float) -> Row:
    return np.full(WIDTH, float(number))


def _if_above(context: IR, builder: IR, signature: IR, *values: IR) -> IR:
    row, bar, yes, no = (_spread(context, builder, *one) for one in zip(values, signature.args, strict=True))
    return builder.select(builder.fcmp_ordered(">", row, bar), yes, no)


@compiled(lambda row, bar, yes, no: _ROW, _if_above)
def if_above(row: Row, bar: Row | float, yes: Row | float, no: Row | float) -> Row:
    return np.where(row > bar, yes, no)


@compiled(lambda row: _ROW, lambda c, b, _, row: _shuffled(b, row, [lane ^ 1 for lane in range(WIDTH)]))
def mirrored(row: Row) -> Row:
    """Lanes 0 and 1 change places, and so do 2 and 3, and so on."""
    return row.reshape(-1, 2)[:, ::-1].ravel()


def _greatest(context: IR, builder: IR, signature: IR, row: IR) -> IR:
    for distance in 4, 2, 1:
        other = _shuffled(builder, row, [lane ^ distance for lane in range(WIDTH)])
        row = builder.select(builder.fcmp_ordered(">", other, row), other, row)
    return builder.extract_element(row, _INDEX(0))


@compiled(lambda row: types.float64, _greatest)
def greatest(row: Row) -> float:
    return float(row.max())


def _picked(context: IR, builder: IR, signature: IR, *values: IR) -> IR:
    table, places = (array_data(context, builder, signature.args[at], values[at]) for at in (0, 2))
    table, row = builder.gep(table, [context.cast(builder, values[1], signature.args[1], types.intp)]), _VECTOR(None)
    for lane in map(_INDEX, range(WIDTH)):
        place = builder.load(builder.gep(places, [lane]))
        row = builder.insert_element(row, builder.load(builder.gep(table, [place])), lane)
    return row


@compiled(lambda table, first, places: _ROW, _picked)
def picked(table: Floats, first: Index, places: Ints) -> Row:
    """Each lane's own place in a flattened table, counting from `first`."""
    return table.ravel()[int(first) + places]
