"""What a user's phases read from outside their game, so that a graph is not kept past a change to it in a notebook."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

#: A larger table is known by its size alone.
_MOST_ITEMS = 1000


def constants_of(kind: type) -> list[Any]:
    """The class's attributes, and the globals that its functions name, as they stand now."""
    seen: set[int] = set()
    own = (base for base in kind.__mro__ if _is_users(base))
    members = (
        value for base in own for name, value in vars(base).items() if not name.startswith(("__", "model_", "_abc"))
    )
    return [part for member in members for part in _parts(member, seen)]


def _is_users(definition: Any) -> bool:
    return str(definition.__module__).partition(".")[0] not in ("volleysim", "pydantic", "builtins", "abc")


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(value, int | float | str | None):
        yield value
    elif id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, list | dict | set | tuple):
            yield len(value)
            for item in value if len(value) <= _MOST_ITEMS else ():
                yield from _parts(item, seen)
                yield from _parts(value[item] if isinstance(value, dict) else None, seen)
            return
        function: Any = value.fget if isinstance(value, property) else value
        function = inspect.unwrap(function) if callable(function) else None
        if (
            not isinstance(function, FunctionType)
            or not _is_users(function)
            or "site-packages" in function.__code__.co_filename
        ):
            yield id(value)
            return
        yield function.__code__
        for name in _names(function.__code__):
            yield from _parts(function.__globals__.get(name), seen)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell may be empty.
                yield from _parts(cell.cell_contents, seen)


@lru_cache(maxsize=256)
def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return (*code.co_names, *inner)
