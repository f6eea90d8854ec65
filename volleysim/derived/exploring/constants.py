"""A digest of all that a game's phases can read, so that a graph is not kept past a change to it, as in a notebook.

Running a sample of the phases checks a kept graph, but may miss a constant that only a rare branch reads.
Pickling finds the state of every object. It is only told to go on into the user's own classes, functions and modules.
"""

from __future__ import annotations

import dis
import hashlib
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace

import cloudpickle

from volleysim.core.policy import is_ours
from volleysim.phases.game import PhasedGame
from volleysim.phases.values import identity

#: What Python, `abc` and pydantic keep in a class or a module for themselves.
_MACHINERY = ("__", "_abc_", "model_config", "model_fields", "model_computed_fields")
_LIBRARIES = {"volleysim", *sys.stdlib_module_names} - {"__main__"}


def digest_of(game: PhasedGame) -> object:
    """Equal only while a user's class, and whatever it names, stay as they are. None for one of ours, unpatched."""
    kind, digest = type(game), hashlib.sha256()
    named = [*_patches(game._stock()), *dict.fromkeys(_users_code([identity(value) for _, value in game]))]
    if is_ours(kind) and not named and not game._is_house_rule():
        return None
    try:
        _Reader(SimpleNamespace(write=digest.update), kind).dump((kind, named))
    except Exception:  # Each object chooses what to raise. What cannot be pickled may have changed.
        return object()
    return digest.digest()


def _users_code(parts: Iterable[object]) -> Iterator[object]:
    """The user's classes and functions within these identities, such as a subclass of `Skill`."""
    for part in parts:
        if type(part) is tuple or type(part) is frozenset:
            yield from _users_code(part)
        elif callable(part) and _is_users(getattr(part, "__module__", None)):
            yield part


def _patches(stock: type) -> list[object]:
    """The user's functions that stand in place of any part of one of our games."""
    parts = (part for owner in _owners(stock) for part in vars(owner).values() if type(part) is FunctionType)
    return [part for part in parts if _is_users(inspect.unwrap(part).__globals__.get("__name__"))]


@lru_cache(maxsize=4)
def _owners(stock: type) -> list[object]:
    """The modules in a game's folder, and their classes."""
    folder = stock.__module__.rpartition(".")[0]
    modules = [module for name, module in list(sys.modules.items()) if name.rpartition(".")[0] == folder]
    classes = (one for module in modules for one in vars(module).values() if isinstance(one, type))
    return [*modules, *dict.fromkeys(one for one in classes if one.__module__.startswith(folder))]


def _is_users(module: object) -> bool:
    place = str(getattr(sys.modules.get(str(module)), "__file__", ""))
    return not (str(module).partition(".")[0] in _LIBRARIES or "-packages" in place)


class _Reader(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: object, kind: type) -> None:
        super().__init__(file)
        self._package, self._seen = kind.__module__.partition(".")[0], set[int]()

    def reducer_override(self, value: object) -> object:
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

    def _contents(self, value: object) -> object:
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            named = [value.__globals__.get(name, sys.modules.get(name)) for name in _globals_of(value.__code__)]
            named.append(dict(os.environ) if _reads_environment(value.__code__) else None)
            return value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), value.__closure__, named
        if isinstance(value, type) and self._is_users(value.__module__):
            return value.__bases__, _members(value)
        return _members(value) if isinstance(value, ModuleType) and self._is_users(value.__name__) else None

    def _is_users(self, module: object) -> bool:
        """The package of the game's own class is, even if it is installed."""
        return _is_users(module) or str(module).partition(".")[0] == self._package != "volleysim"


def _members(owner: object) -> list[tuple[str, object]]:
    members = (member for member in vars(owner).items() if not member[0].startswith("__annotate"))
    return [(name, one) for name, one in members if isinstance(one, FunctionType) or not name.startswith(_MACHINERY)]


@lru_cache(maxsize=256)
def _globals_of(code: CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "IMPORT_NAME")]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _globals_of(inner)]


def _reads_environment(code: CodeType) -> bool:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return not {"environ", "getenv"}.isdisjoint(code.co_names) or any(map(_reads_environment, inner))
