"""Telling whether a policy or a game is still the one that a checkpoint was made with. Its name is not enough.

Stored checkpoints hold what `question` gave, so what it reads, bytecode and all, must stay as it is.
"""

from __future__ import annotations

import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from volleysim.core.dice import keys_of
from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.core.policy import (
    Function,
    Policy,
    Random,
    Restricted,
    Tabulated,
    apart_from_mistakes,
    functions_in,
    is_ours,
    layers,
)
from volleysim.core.records import CALLED
from volleysim.core.saved import Data
from volleysim.core.tabulation import DerivedTable
from volleysim.running.pairing import Pairing

#: How many matches a function with no table plays, to show how it behaves.
PROBE_MATCHES = 32
_GAME_PROBE_MATCHES = 256


def question(command: str, game: Game, policies: Sequence[Policy], prepared: Iterable[Policy], *rivals: Game) -> Data:
    """What every checkpoint knows of its job. `rivals` are the other rules that it plays."""
    return {
        "command": command,
        "rules": rules_of(game),
        "policies": [_fingerprint(game, *pair) for pair in zip(policies, prepared, strict=True)],
        "code": _own_code(game, policies, *rivals),
    }


def _fingerprint(game: Game, policy: Policy, prepared: Policy) -> str:
    """A built-in's name. For a function or a table, a digest of what it does follows the name.

    A function's digest covers its code and the constants that it reads, with those of the functions that it calls.
    What it reads from lists, dicts and objects shows in an accelerator's table, or else in trial matches.
    """
    (policy, _), (table, _) = apart_from_mistakes(policy), apart_from_mistakes(prepared)
    if not isinstance(policy, Function | Restricted | Tabulated):
        return prepared.name
    parts = list(_code(policy.function, set())) if isinstance(policy, Function) else []
    if isinstance(table, Tabulated) and isinstance(table.table, DerivedTable):
        return f"{prepared.name} (play {_digest([*parts, *_play(game, prepared)])})"
    parts += _data(table.table) if isinstance(table, Tabulated) else _probe(game, prepared)
    return f"{prepared.name} (behaviour {_digest(parts)})"


def rules_of(game: Game) -> Data:
    """The rules as a checkpoint knows them. As in version 0.1, a subclass goes by its game's name, unless it is a house
    rule: that version played those by the published rules, so what it counted must not be added to.
    """
    return game.to_data() | ({} if game._is_house_rule() else {"game": game.name})


def _own_code(game: Game, policies: Sequence[Policy], *rivals: Game) -> dict[str, str]:
    """Digests of what `_fingerprint` and the rules leave out: a user's games, and policies' classes and packages."""
    own = [*functions_in(*policies), *(type(layer) for policy in policies for layer in layers(policy))]
    parts: list[Any] = []
    for rules in game, *rivals:
        if not is_ours(kind := rules._rules_class()):
            parts += *_code(kind, set(), deep=True), *_probe(rules, Random(), _GAME_PROBE_MATCHES)
    return {"game": _digest(parts), "policies": _digest(_code(tuple(own), set(), deep=True))}


def _digest(parts: Iterable[Any]) -> str:
    digests = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def _probe(game: Game, policy: Policy, matches: int = PROBE_MATCHES) -> Iterator[Any]:
    try:
        for *_, records in Pairing.of(game, policy, policy, False).play(keys_of(0), range(matches), False):
            yield (records if records[:, CALLED].any() else np.delete(records, CALLED, axis=1)).tobytes()
    except VolleysimError as error:
        yield type(error).__name__  # A sweep's own variants may still be playable.


def _play(game: Game, policy: Policy) -> Iterator[bytes]:
    """Matches against itself, and against a player who takes it everywhere. Without a kernel there are few."""
    for rival in policy, Random():
        pairing = Pairing.of(game, policy, rival, True)
        matches = range(pairing.matchups[0].default_matches // 20)
        with suppress(VolleysimError):
            yield from (records.tobytes() for *_, records in pairing.play(keys_of(0), matches, False))


def _code(value: Any, seen: set[int], deep: bool = False) -> Iterator[Any]:
    """The parts of a function that cannot change while it runs. A memo that it fills must not change the digest.

    `deep` also follows classes, and reads the source of an installed package.
    """
    if isinstance(value, Number | str | bytes | None):
        yield repr(value)
    elif isinstance(value, frozenset):
        yield from sorted(repr(list(_code(item, set(seen), deep))) for item in value)
    elif isinstance(value, tuple):
        for item in value:
            yield from _code(item, seen, deep)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _code((value.co_names, value.co_consts), seen)
    elif isinstance(value, Policy):
        yield value.name
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        yield from _code((_ingredients(value), _surroundings(value, seen) if deep else ()), seen, deep)


def _surroundings(value: Any, seen: set[int]) -> tuple[Any, ...]:
    """An object's class, a class's members and bases, or the files of the installed package that it comes from."""
    if not isinstance(value, FunctionType | type):
        return (type(getattr(value, "__self__", value)),)
    name = str(value.__module__).partition(".")[0]
    if name in ("volleysim", "pydantic") or name in sys.stdlib_module_names - {"__main__"}:
        return ()
    package = sys.modules.get(name)
    place = str(getattr(sys.modules.get(value.__module__), "__file__", ""))
    # Code in `__main__` is the user's, even where an installed program runs it.
    if name != "__main__" and ("site-packages" in place or "dist-packages" in place):
        files = [file for folder in getattr(package, "__path__", ()) for file in sorted(Path(folder).rglob("*.py"))]
        is_new = id(package) not in seen
        seen.add(id(package))
        return tuple(file.read_bytes() for file in files or [Path(place)] if is_new and file.is_file())
    if not isinstance(value, type):
        return ()
    members = {key: _unwrapped(member) for key, member in sorted(vars(value).items())}
    return *((key, member) for key, member in members.items() if callable(member) or key[:2] != "__"), value.__bases__


def _unwrapped(member: Any) -> Any:
    if isinstance(member, property | cached_property):
        return member.fget if isinstance(member, property) else member.func
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def _ingredients(function: Any) -> tuple[Any, ...]:
    if isinstance(function, partial):
        return function.func, function.args, tuple(function.keywords.items())
    if isinstance(function, MethodType):
        return (function.__func__,)
    if not isinstance(function, FunctionType):
        inner = getattr(function, "__wrapped__", type(function).__call__)
        return (inner,) if isinstance(inner, FunctionType) else ()
    if str(function.__module__).startswith("volleysim.") or "site-packages" in function.__code__.co_filename:
        return (function.__qualname__,)
    steps = list(_instructions(function.__code__))
    assigned = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    values = {step.argval: function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell may be empty.
            values[name] = cell.cell_contents
    constants = [value for name, value in values.items() if name not in assigned]
    return function.__code__, function.__defaults__, tuple((function.__kwdefaults__ or {}).items()), *constants


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _data(value: Any) -> Iterator[Any]:
    """The contents of a game's table, whatever its layout."""
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape}"
        # An axis that was broadcast holds nothing new, and could be vast.
        yield np.ascontiguousarray(value[tuple(slice(None if stride else 1) for stride in value.strides)])
    elif isinstance(value, Number | str | bytes | Game | None):
        yield repr(value)
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _data(item)
    elif isinstance(value, Mapping):
        yield from _data(list(value.items()))
    elif is_dataclass(value):
        yield from _data([getattr(value, field.name) for field in fields(value) if field.compare])
    else:
        yield from _data(getattr(value, "__dict__", None))
