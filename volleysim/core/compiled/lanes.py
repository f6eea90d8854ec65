"""For kernels that advance 64 matches together: sets of lanes as the bits of one word."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload
from numpy import uint64
from numpy.typing import NDArray

from volleysim.core.compiled.numba_private import NO_RUNTIME, array_data

LANES = 64


def lanes_with_bits(values: NDArray[np.uint32], bits: Any) -> uint64:
    """The mask of the lanes whose value has any of these bits set. `values` is contiguous, one for each lane."""
    return uint64(sum(1 << lane for lane in range(LANES) if values[lane] & bits))


def _vector_test(context: Any, values: Any, bits: Any) -> Any:
    # Written as one vector comparison, because LLVM does not find it in a loop.
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), LANES)
        data = array_data(context, builder, signature.args[0], arguments[0])
        lanes = builder.load(builder.bitcast(data, vector.as_pointer()), align=4)
        first = builder.insert_element(vector(None), arguments[1], ir.IntType(32)(0))
        tested = builder.and_(lanes, builder.shuffle_vector(first, first, vector(None)))
        return builder.bitcast(builder.icmp_unsigned("!=", tested, vector(None)), ir.IntType(LANES))

    return types.uint64(types.Array(types.uint32, 1, "C"), types.uint32), generate


_test_lanes = intrinsic(_vector_test)


def _compiled_lanes_with_bits(values, bits):  # type: ignore[no-untyped-def]  # Numba wants both signatures alike.
    return lambda values, bits: _test_lanes(values, np.uint32(bits))


overload(lanes_with_bits, jit_options={"forceinline": True, **NO_RUNTIME})(_compiled_lanes_with_bits)
