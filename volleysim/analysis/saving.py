"""The workbench's results as JSON types and back, by the types that their fields declare."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import islice
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from pydantic_core import to_jsonable_python

from volleysim.analysis.goals import Goal
from volleysim.analysis.metrics import NO_FIGURE, metric_named
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.saved import Data, GameLoader, Saved

_LONGEST_LIST = 10_000
_hints = cache(get_type_hints)


def as_data(value: object) -> object:
    if isinstance(value, Game | Estimate | Goal | Saved):
        return value.to_data()
    if isinstance(value, np.ndarray):
        return value.tolist()
    if is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): as_data(item) for key, item in value.items()}
    return [as_data(item) for item in value] if isinstance(value, tuple | list) else value


def fields_from(kind: type, data: Data, load_game: GameLoader) -> Data:
    """The fields of a dataclass. Those with a default may be missing, since earlier releases did not have them."""
    names = [field.name for field in fields(kind) if field.default is MISSING or field.name in data]
    return {name: _value(_hints(kind)[name], data[name], load_game) for name in names}


def _value(kind: Any, data: Any, load_game: GameLoader) -> object:
    if kind is Game:
        return load_game(data)
    if kind == dict[str, Estimate]:
        return estimates_from(data)
    if kind == dict[str, Goal]:
        return {name: Goal.of(metric_named(name), wanted) for name, wanted in data.items()}
    if get_origin(kind) is dict:
        return {name: _value(get_args(kind)[1], item, load_game) for name, item in data.items()}
    if get_origin(kind) is tuple:
        return tuple(_value(get_args(kind)[0], item, load_game) for item in data)
    if isinstance(kind, type) and issubclass(kind, Saved):
        return kind.from_data(data, load_game)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**fields_from(kind, data, load_game))
    return str(data) if kind is str else plain(data)


def estimates_from(data: Data) -> dict[str, Estimate]:
    found = {name: Estimate.from_data(estimate) for name, estimate in data.items()}
    return {name: NO_FIGURE if math.isnan(estimate.value) else estimate for name, estimate in found.items()}


def plain(value: object) -> object:
    """A field's value in a form that JSON brings back unchanged."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return tuple(map(plain, islice(value, _LONGEST_LIST)))
    return plain(to_jsonable_python(value, fallback=repr, bytes_mode="hex"))


def _key(key: object) -> int | str:
    """JSON's keys are all text, so digits stand for a number."""
    return int(text) if (text := str(key)).isdecimal() and len(text) < 20 else text
