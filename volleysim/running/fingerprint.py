"""Telling whether a policy is still the one that a checkpoint was made with. Its name is not enough."""

from __future__ import annotations

import dis
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from volleysim.core.dice import keys_of
from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.core.policy import Function, Mistakes, Policy, Tabulated
from volleysim.running.pairing import Pairing

#: How many matches a function with no table plays, to show how it behaves.
PROBE_MATCHES = 32


def fingerprint(game: Game, policy: Policy, prepared: Policy) -> str:
    """A built-in's name. For a function or a table, a digest of what it does follows the name.

    A function's digest covers its code and the constants that it reads, with those of the functions that it calls.
    What it reads from lists, dicts and objects shows in its table or, where it has none, in a few trial matches.
    """
    table = prepared
    while isinstance(policy, Mistakes):
        policy = policy.base
    while isinstance(table, Mistakes):
        table = table.base
    if not isinstance(policy, Function | Tabulated):
        return prepared.name
    parts = list(_code(policy.function, set())) if isinstance(policy, Function) else []
    parts += _data(table.table) if isinstance(table, Tabulated) else _probe(game, prepared)
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return f"{prepared.name} (behaviour {digest.hexdigest()[:16]})"


def _probe(game: Game, policy: Policy) -> Iterator[Any]:
    try:
        for *_, records in Pairing.of(game, policy, policy, False).play(keys_of(0), range(PROBE_MATCHES), False):
            yield records.tobytes()
    except VolleysimError as error:
        yield type(error).__name__  # A sweep's own variants may still be playable.


def _code(value: Any, seen: set[int]) -> Iterator[Any]:
    """The parts of a function that cannot change while it runs. A memo that it fills must not change the digest."""
    if isinstance(value, Number | str | bytes | None):
        yield repr(value)
    elif isinstance(value, frozenset):
        yield from sorted(repr(list(_code(item, set(seen)))) for item in value)
    elif isinstance(value, tuple):
        for item in value:
            yield from _code(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _code((value.co_names, value.co_consts), seen)
    elif isinstance(value, Policy):
        yield value.name
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        yield from _code(_ingredients(value), seen)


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
        yield from _data([getattr(value, field.name) for field in fields(value)])
    else:
        yield from _data(getattr(value, "__dict__", None))
