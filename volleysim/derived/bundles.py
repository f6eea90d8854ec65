"""Handing a named tuple of arrays to a kernel as one pointer.

Numba takes a tuple apart into seven or more numbers for each array, and writes code to pass them all at every call of a
helper. With dozens of arrays, that code takes longer to compile than the kernel's own.
"""

import hashlib
from collections.abc import Hashable
from functools import cache
from typing import NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from volleysim.compiled.numba_private import IR

T = TypeVar("T", bound=NamedTuple)


def bundled(parts: T) -> T:
    """For kernels alone, which read its fields by name. Those are arrays, numbers, None, or named tuples of them.

    It takes a few microseconds for each array, so a tuple that goes into many bundles may be bundled beforehand.
    """
    return parts if numba.config.DISABLE_JIT else cast(T, _Bundle(parts))


class _Bundle:
    def __init__(self, parts: NamedTuple) -> None:
        self.words: list[object] = []
        members = tuple((name, len(self.words), _add(self.words, part)) for name, part in parts._asdict().items())
        self.form, self.type = (type(parts), *[form for *_, form in members]), _record_of(members, len(self.words))
        # The parts are kept, so that their arrays outlive the pointers to them.
        self._parts, self._memory = parts, np.array(self.words, np.int64)
        self.address = self._memory.ctypes.data


def _add(words: list[object], part: object) -> IR:
    """Add a part to the words, as Numba lays it out in memory. Returns its form: all that its type depends on."""
    if isinstance(part, np.ndarray):
        # The two zeros say that no Python object and no count of references comes with it.
        words += 0, 0, part.size, part.itemsize, part.ctypes.data, *part.shape, *part.strides
        return np.ndarray, part.dtype, part.ndim, "C" if part.flags.c_contiguous else "A"
    if isinstance(part, tuple):
        return type(part), *[_add(words, one) for one in part]
    if isinstance(part, _Bundle):
        words += part.words
        return part.form
    if isinstance(part, float):
        words.append(np.float64(part).view(np.int64))
        return types.float64
    words.append(part or 0)
    return types.none if part is None else types.int64


def _type_of(form: IR) -> IR:
    if not isinstance(form, tuple):
        return form
    kind, *details = form
    if kind is np.ndarray:
        return types.Array(numba.from_dtype(details[0]), *details[1:])
    return types.BaseTuple.from_types([_type_of(one) for one in details], kind)


class _Record(types.Record):  # type: ignore[misc]
    #: Numba asks for one, though NumPy has none for a record that holds arrays.
    dtype = np.dtype(np.int64)

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        """Its name in compiled code, which must be the same in every process, as that code is cached."""
        return hashlib.sha256(self.name.encode()).hexdigest()[:16], ()


@cache
def _record_of(members: tuple[tuple[str, int, Hashable], ...], words: int) -> _Record:
    fields = [(name, {"type": _type_of(form), "offset": 8 * word}) for name, word, form in members]
    return _Record(fields, 8 * words, aligned=True)


def _unboxed(record: _Record, bundle: IR, call: IR) -> IR:
    address = call.pyapi.object_getattr_string(bundle, "address")
    pointer = call.pyapi.long_as_voidptr(address)
    call.pyapi.decref(address)
    return NativeValue(call.builder.bitcast(pointer, call.context.get_value_type(record)))


register_model(_Record)(models.RecordModel)
typeof_impl.register(_Bundle)(lambda bundle, _: bundle.type)
unbox(_Record)(_unboxed)
