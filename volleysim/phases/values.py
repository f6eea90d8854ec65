"""Telling apart values that compare equal, such as 1, 1.0, True and a member of an `IntEnum`."""

from __future__ import annotations

import marshal
from collections.abc import Hashable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property, lru_cache
from numbers import Number
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Identity: TypeAlias = tuple[object, Hashable]

#: These equal nothing else, once every other value is paired with its type.
_BARE = frozenset((int, str, type(None)))
_ORDERED, _SINGULAR, _DEEPEST = (tuple, list), (Enum, type, FunctionType, ModuleType), 12


def identity(value: T) -> tuple[T, Hashable]:
    """Equal only for values that no phase can tell apart. It holds what an object holds now, so it shows a change."""
    try:
        # Much the quickest way, for built-in types alone. NumPy's numbers come out as bare bytes, hence the value.
        return value, marshal.dumps(value, 2)  # type: ignore[arg-type]
    except ValueError:
        return value, _contents(value, _DEEPEST)


def _contents(value: object, depth: int) -> Hashable:
    kind: type = type(value)
    if isinstance(value, _ORDERED) and depth:
        return kind, *[part if type(part) in _BARE else _contents(part, depth - 1) for part in value]
    if kind is bool or kind in _BARE or isinstance(value, _SINGULAR):
        return kind, value
    if isinstance(value, Number | str | bytes):
        return kind, repr(value)
    if not depth:
        return kind
    if isinstance(value, frozenset | set):
        return kind, frozenset([_contents(part, depth - 1) for part in value])
    if isinstance(value, Mapping):
        return kind, _contents(list(value.items()), depth)
    names, memos = _attributes(kind)
    own = {name: part for name, part in getattr(value, "__dict__", {}).items() if name not in memos}
    own |= {name: getattr(value, name, None) for name in names}
    return kind, tuple(own), _contents(list(own.values()), depth)


@lru_cache(maxsize=256)
def _attributes(kind: type) -> tuple[list[str], set[str]]:
    """The names of a class's slots or fields, and of its cached properties, which come and go."""
    members = {name: member for base in kind.__mro__ for name, member in vars(base).items() if name[:2] != "__"}
    slots = [name for name, member in members.items() if isinstance(member, MemberDescriptorType)]
    memos = {name for name, member in members.items() if isinstance(member, cached_property)}
    return [field.name for field in fields(kind)] if is_dataclass(kind) else slots, memos


def same_parts(one: tuple[object, ...], other: tuple[object, ...]) -> bool:
    """Whether two equal tuples plainly have one `identity`, which is quicker to tell than to find it."""
    for part, twin in zip(one, other, strict=True):
        if part is twin or (type(part) is type(twin) and type(part) in _BARE):
            continue
        if not (isinstance(part, tuple) and type(twin) is type(part) and same_parts(part, twin)):
            return False
    return True


def is_frozen(key: Identity) -> bool:
    """Whether this `identity` is of a hashable value of built-in types, which nothing can change."""
    return type(key[1]) is bytes
