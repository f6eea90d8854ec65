"""Packing a game and its policies for a worker, which may never have seen the user's code."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from inspect import ismodule
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from volleysim.core.dice import Stream, keys_of
from volleysim.core.errors import InputError, PolicyError, VolleysimError
from volleysim.core.fields import Rules
from volleysim.core.game import Game, is_users
from volleysim.core.policy import Policy, functions_in
from volleysim.core.replay import Log
from volleysim.engines import engine_of

#: The rules, both policies, and whether they swap seats.
PairingParts: TypeAlias = tuple[Game, Policy, Policy, bool]

_SAMPLE_MATCHES, _SAMPLE_ROUNDS = 8, 40
_LIBRARIES = {"volleysim", *sys.stdlib_module_names}
_Memoised = type(lru_cache(int))
_packed_here: WeakValueDictionary[str, PackedPairing] = WeakValueDictionary()
_pickling = threading.Lock()


@dataclass(frozen=True)
class PackedPairing:
    """What a worker needs to build a pairing: the rules and the prepared policies."""

    token: str
    contents: bytes
    seating: PairingParts

    @classmethod
    def of(cls, game: Game, policies: tuple[Policy, Policy], swap_seats: bool) -> PackedPairing:
        seating = game, *policies, swap_seats
        contents = zlib.compress(_pickled((seating, _sample_of(game)), game, *policies), 1)
        token = hashlib.sha256(contents).hexdigest()
        return _packed_here.setdefault(token, cls(token, contents, seating))


def unpacked(token: str, contents: bytes) -> PairingParts:
    if packed := _packed_here.get(token):
        return packed.seating  # On a pool of threads. Unpickling a class here would replace its methods with copies.
    try:
        loaded: tuple[PairingParts, list[object]] = pickle.loads(zlib.decompress(contents))
    except Exception as error:
        problem = f"a worker cannot load the game or a policy: {error}."
        raise InputError(problem, advice="Install the same code on every worker.") from error
    seating, sample = loaded
    if _sample_of(seating[0]) != sample:
        raise InputError(
            f"a worker plays {seating[0].title} otherwise than the caller does, with the same dice and choices.",
            advice="The rules read something that has changed since the workers started. Start new ones.",
        )
    return seating


def _sample_of(game: Game) -> list[object]:
    """How a user's game opens, under random choices. It shows up what a worker lacks, such as a new `os.environ`."""
    sample: list[object] = []
    for match in range(_SAMPLE_MATCHES if is_users(game) or game._is_house_rule() else 0):
        dice, coins, _ = keys_of(0).streams(match)
        log, player = _ShortLog(game, narrated=False), partial(_any_option, coins)
        with suppress(_EnoughError, VolleysimError):
            engine_of(game).play_match((player, player), dice, log)
        sample += [step.score for step in log.steps], log.events, log.called
    return sample


def _any_option(coins: Stream, view: Any) -> object:
    return view.options[coins.below(len(view.options))]


class _EnoughError(Exception):
    pass


class _ShortLog(Log):
    def end_step(self, score: tuple[int, int], position: object = None) -> None:
        super().end_step(score, position)
        if len(self.steps) == _SAMPLE_ROUNDS:
            raise _EnoughError


def _pickled(value: object, game: Game, a: Policy, b: Policy) -> bytes:
    """The user's code goes with it, as a worker may lack that, or hold a copy from before an edit."""
    functions = _modules_of_functions(a, b)
    # What uses something that cannot travel, such as a lock, must be imported by the worker.
    for modules in functions | _uninstalled_modules(), functions - {game._rules_class().__module__}:
        with suppress(Exception):
            return _dumps(value, modules)
    try:
        return _dumps(value, set())
    except Exception as error:  # Each object chooses what to raise.
        raise PolicyError(
            f'{game.title} with "{a.name}" against "{b.name}" cannot be sent to a worker: {error}.',
            advice="Move the function or the game to a module that the workers can import, or leave out executor.",
        ) from error


def _uninstalled_modules() -> set[str]:
    # By their own names: older Numbas also list standard modules under names of theirs.
    modules = [vars(module) for module in sys.modules.copy().values() if ismodule(module)]
    files = {own["__name__"]: own.get("__file__") for own in modules if own.get("__name__") in sys.modules}
    return {
        name
        for name, file in files.items()
        if isinstance(file, str) and "-packages" not in file and name.partition(".")[0] not in _LIBRARIES
    }


def _dumps(value: object, modules: set[str]) -> bytes:
    """With the code that it uses from these modules, and not only their names."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            """cloudpickle sends a memoised function by name, and cannot send a cached property."""
            if isinstance(value, _Memoised) and value.__module__ in by_value:
                return _memoised, (value.__wrapped__, value.cache_parameters())
            if isinstance(value, cached_property):
                return cached_property, (value.func,), {"attrname": value.attrname}
            if isinstance(value, type) and issubclass(value, Rules) and value.__module__ in by_value:
                value.model_rebuild(raise_errors=False)  # Pydantic 2.11 cannot unpickle a class that was never used.
            return super().reducer_override(value)

    file = io.BytesIO()
    with _pickling, ExitStack() as registered:
        for name in modules - cloudpickle.list_registry_pickle_by_value():
            module = sys.modules[name]
            if sys.modules.get(module.__name__) is module:
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        Pickler(file).dump(value)
    return file.getvalue()


def _memoised(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _modules_of_functions(*policies: Policy) -> set[str]:
    """A worker may lack the modules of the user's functions, or hold an older copy of their globals."""
    names = {getattr(getattr(function, "func", function), "__module__", "") for function in functions_in(*policies)}
    return {name for name in names & sys.modules.keys() if name.split(".")[0] != "volleysim"}


def _after_a_fork() -> None:
    """Another thread may have held the lock."""
    global _pickling
    _pickling = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_a_fork)
