"""A digest of all that a game's phases can read, so that a graph is not kept past a change to it, as in a notebook.

Pickling finds the state of every object. It is only told to go on into the user's own classes, functions and modules.
"""

from __future__ import annotations

import dis
import hashlib
import sys
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

#: What Python, `abc` and pydantic keep in a class or a module for themselves.
_MACHINERY = ("__", "_abc_", "model_")
_LIBRARIES = {"volleysim", *sys.stdlib_module_names} - {"__main__"}


def digest_of(kind: type, fields: list[Any]) -> object:
    """Of a user's class. Equal only while it, its fields and whatever they name stay as they are."""
    digest = hashlib.sha256()
    try:
        _Reader(SimpleNamespace(write=digest.update), kind).dump((kind, fields))
    except Exception:  # Each object chooses what to raise. What cannot be pickled may have changed.
        return object()
    return digest.digest()


class _Reader(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: Any, kind: type) -> None:
        super().__init__(file)
        self._package, self._seen = kind.__module__.partition(".")[0], set[int]()

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        if isinstance(value, cached_property):
            return tuple, ([value.func],)
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
        if not (wrapped or isinstance(value, type | FunctionType | ModuleType)):
            return NotImplemented
        is_new = id(value) not in self._seen
        self._seen.add(id(value))
        return tuple, ([id(value), *([wrapped, self._contents(value)] if is_new else [])],)

    def _contents(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            named = [value.__globals__.get(name, sys.modules.get(name)) for name in _globals_of(value.__code__)]
            return value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), value.__closure__, named
        if isinstance(value, type) and self._is_users(value.__module__):
            return value.__bases__, _members(value)
        return _members(value) if isinstance(value, ModuleType) and self._is_users(value.__name__) else None

    def _is_users(self, module: Any) -> bool:
        package, place = str(module).partition(".")[0], str(getattr(sys.modules.get(module), "__file__", ""))
        return package == self._package or not (package in _LIBRARIES or "-packages" in place)


def _members(owner: Any) -> list[Any]:
    members = (member for member in vars(owner).items() if not member[0].startswith("__annotate"))
    return [(name, one) for name, one in members if isinstance(one, FunctionType) or not name.startswith(_MACHINERY)]


@lru_cache(maxsize=256)
def _globals_of(code: CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "IMPORT_NAME")]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _globals_of(inner)]
