"""Packing a game and its policies for a worker, which may never have seen the user's code."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from volleysim.core.errors import InputError, PolicyError
from volleysim.core.game import Game, one_set
from volleysim.core.policy import Policy, functions_in

#: The rules, both policies, and whether they swap seats.
Things: TypeAlias = tuple[Game, Policy, Policy, bool]

_Memoised = type(lru_cache(int))
_packed_here: WeakValueDictionary[str, Parcel] = WeakValueDictionary()
_pickling = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    """What a worker needs to build a pairing: the rules and the prepared policies."""

    token: str
    contents: bytes
    things: Things

    @classmethod
    def of(cls, game: Game, policies: tuple[Policy, Policy], swap_seats: bool) -> Parcel:
        things = game, *policies, swap_seats
        contents = zlib.compress(_pickled(things), 1)
        token = hashlib.sha256(contents).hexdigest()
        return _packed_here.setdefault(token, cls(token, contents, things))


def unpacked(token: str, contents: bytes) -> Things:
    if parcel := _packed_here.get(token):
        return parcel.things  # On a pool of threads. Unpickling a class here would replace its methods with copies.
    try:
        things: Things = pickle.loads(zlib.decompress(contents))
    except Exception as error:
        problem = f"a worker cannot load the game or a policy: {error}."
        raise InputError(problem, advice="Install the same code on every worker.") from error
    return things


def _pickled(things: Things) -> bytes:
    game, a, b, _ = things
    # If a function uses something that cannot travel, such as a lock, the worker must import its module.
    with suppress(Exception), _by_value(_modules_of_functions(a, b) - {type(one_set(game)).__module__}):
        return _dumps(things)
    try:
        with _by_value(set()):
            return _dumps(things)
    except Exception as error:  # Each object chooses what to raise.
        raise PolicyError(
            f'{game.title} with "{a.name}" against "{b.name}" cannot be sent to a worker: {error}.',
            advice="Move the function or the game to a module that the workers can import, or leave out executor.",
        ) from error


def _dumps(things: Things) -> bytes:
    import cloudpickle

    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            """cloudpickle sends a memoised function by name, and cannot send a cached property."""
            if isinstance(value, _Memoised) and value.__module__ in by_value:
                return _memoised, (value.__wrapped__, value.cache_parameters())
            if isinstance(value, cached_property):
                return cached_property, (value.func,), {"attrname": value.attrname}
            return super().reducer_override(value)

    file = io.BytesIO()
    Pickler(file).dump(things)
    return file.getvalue()


def _memoised(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _modules_of_functions(*policies: Policy) -> set[str]:
    """A worker may lack the modules of the user's functions, or hold an older copy of their globals."""
    names = {getattr(getattr(function, "func", function), "__module__", "") for function in functions_in(*policies)}
    return {name for name in names & sys.modules.keys() if name.split(".")[0] != "volleysim"}


@contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    import cloudpickle

    with _pickling:
        modules = [sys.modules[name] for name in names - cloudpickle.list_registry_pickle_by_value()]
        modules = [module for module in modules if sys.modules.get(module.__name__) is module]
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _after_a_fork() -> None:
    """Another thread may have held the lock."""
    global _pickling
    _pickling = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_a_fork)
