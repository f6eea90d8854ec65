"""The kernels' twin of `volleysim.core.dice.Stream`. A stream is one uint64 of state, passed in and handed back.

Numba turns a sum of uint64 and int into a float, so keep every operand here a uint64.
"""

from llvmlite import ir
from numba import types
from numpy import uint64

from volleysim.compiled import splitmix
from volleysim.compiled.jit import inlined
from volleysim.compiled.numba_private import IR
from volleysim.compiled.vectors import Number, compiled

GAMMA, MIX_1, MIX_2 = uint64(splitmix.GAMMA), uint64(splitmix.MIX_1), uint64(splitmix.MIX_2)
WORD_CAPACITY = uint64(splitmix.WORD_CAPACITY)


@inlined
def mix(state: uint64) -> uint64:
    state = (state ^ (state >> uint64(30))) * MIX_1
    state = (state ^ (state >> uint64(27))) * MIX_2
    return state ^ (state >> uint64(31))


@inlined
def substream(key: uint64, index: Number) -> uint64:
    """The state that starts match `index` of a key, or section `index` of a match."""
    return mix(key + uint64(index) * GAMMA)


@inlined
def next_word(state: uint64) -> tuple[uint64, uint64]:
    """The advanced state, and a random word."""
    state += GAMMA
    return state, mix(state)


@inlined
def chance(word: uint64) -> float:
    """A word as a number in [0, 1)."""
    return float(word >> uint64(11)) * 2.0**-53


def _split(context: IR, builder: IR, signature: IR, *factors: IR) -> IR:
    word, wide = ir.IntType(64), ir.IntType(128)
    words = (context.cast(builder, *factor, types.uint64) for factor in zip(factors, signature.args, strict=True))
    product = builder.mul(*(builder.zext(one, wide) for one in words))
    halves = builder.trunc(builder.lshr(product, wide(64)), word), builder.trunc(product, word)
    return context.make_tuple(builder, signature.return_type, halves)


@compiled(lambda fraction, outcomes: types.UniTuple(types.uint64, 2), _split)
def split(fraction: uint64, outcomes: Number) -> tuple[uint64, uint64]:
    """An index below `outcomes`, and the unused rest of the word.

    With `outcomes = sides**count` the index's digits in base `sides` are the dice, first die first.
    """
    index, rest = divmod(int(fraction) * int(outcomes), 1 << 64)
    return uint64(index), uint64(rest)


@compiled(lambda mask: mask, lambda context, builder, _, mask: builder.cttz(mask, ir.IntType(1)(0)))
def lowest_bit(mask: uint64) -> uint64:
    """The index of the lowest bit that is set."""
    return uint64((int(mask) & -int(mask)).bit_length() - 1)
