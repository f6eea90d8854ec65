"""A 64-bit word as a set of bits or as eight bytes, in one instruction each. The Python bodies are their twins."""

from collections.abc import Callable

from llvmlite import ir
from numba import types

from volleysim.compiled.numba_private import IR
from volleysim.compiled.vectors import F, call, compiled

_WORD, _BYTES = ir.IntType(64), ir.VectorType(ir.IntType(8), 8)


def _compiled_as(emit: Callable[..., IR]) -> Callable[[F], F]:
    """In a kernel, the function takes one word or two and gives one, by the code that `emit` writes."""

    def generate(context: IR, builder: IR, signature: IR, *values: IR) -> IR:
        given = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, *value, types.int64) for value in given))

    return compiled(lambda one, other=None: types.int64, generate)


def _bytewise(builder: IR, comparison: str, *words: IR) -> IR:
    one, other = (builder.bitcast(word, _BYTES) for word in words)
    return builder.bitcast(builder.select(builder.icmp_unsigned(comparison, one, other), one, other), _WORD)


def _add_bytes(builder: IR, word: IR) -> IR:
    wide = builder.zext(builder.bitcast(word, _BYTES), ir.VectorType(ir.IntType(32), 8))
    return builder.zext(call(builder, "llvm.vector.reduce.add.v8i32", ir.IntType(32), wide), _WORD)


def _bytes(word: int) -> bytes:
    return int(word).to_bytes(8, signed=True)


@_compiled_as(lambda builder, word: builder.ctpop(word))
def bit_count(word: int) -> int:
    return int.from_bytes(_bytes(word)).bit_count()


@_compiled_as(lambda builder, *words: _bytewise(builder, ">", *words))
def greater_bytes(one: int, other: int) -> int:
    return int.from_bytes(map(max, _bytes(one), _bytes(other)), signed=True)


@_compiled_as(lambda builder, *words: _bytewise(builder, "<", *words))
def lesser_bytes(one: int, other: int) -> int:
    return int.from_bytes(map(min, _bytes(one), _bytes(other)), signed=True)


@_compiled_as(_add_bytes)
def byte_sum(word: int) -> int:
    return sum(_bytes(word))
