"""A stand-in for a game, which notes the fields that are read. A phase is run again only when one of those changes."""

from __future__ import annotations

from abc import ABCMeta
from collections.abc import Hashable
from copy import copy
from functools import cached_property, lru_cache
from typing import SupportsIndex

from volleysim.phases.game import PhasedGame
from volleysim.phases.values import identity

#: Stands for a game's private attributes, among the names of its fields.
_PRIVATE = "private attributes"


def field_values(game: PhasedGame) -> dict[str, Hashable]:
    """By each name that a spy can note."""
    values = {name: identity(getattr(game, name)) for name in type(game).model_fields}
    return values | {_PRIVATE: identity(_private(game))[1]}


def spy_on(game: PhasedGame, read: set[str], blind: bool) -> PhasedGame:
    """The game itself, if it is to be `blind` or has private attributes, which may come from any field."""
    read.add(_PRIVATE)
    if blind or _private(game):
        read.update(type(game).model_fields)
        return game
    spy: PhasedGame = object.__new__(_spy_class(type(game)))
    for slot in "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__":
        object.__setattr__(spy, slot, getattr(game, slot))
    object.__setattr__(spy, "_spying", (game, read))
    return spy


def _private(game: PhasedGame) -> dict[str, object]:
    kind = type(game)
    extras = [name for name in vars(game) if name not in kind.model_fields]
    own = {name: vars(game)[name] for name in extras if not isinstance(getattr(kind, name, None), cached_property)}
    return own | (game.__pydantic_private__ or {})


class _Spy:
    __slots__ = ()
    _spying: tuple[PhasedGame, set[str]]

    def __init_subclass__(cls) -> None:
        """The game's own hooks are not run."""

    @property
    def __dict__(self) -> dict[str, object]:  # type: ignore[override]
        """Hashing, copying and the like go through this, and see every field."""
        game, read = self._spying
        read.update(type(game).model_fields)
        return vars(game)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        return copy, (self._spying[0],)


class _Field:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, spy: _Spy | None, kind: type) -> object:
        if spy is None:
            return self
        game, read = spy._spying
        read.add(self._name)
        object.__setattr__(spy, self._name, value := getattr(game, self._name))  # Later reads cost nothing.
        return value


@lru_cache(maxsize=16)
def _spy_class(kind: type[PhasedGame]) -> type:
    members = {name: _Field(name) for name in kind.model_fields} | {
        "__slots__": (),
        "__module__": kind.__module__,
        "__class__": property(lambda _: kind),
        "__new__": lambda _, **fields: kind(**fields),
    }
    # Past pydantic's own metaclass, which would build the fields again.
    return ABCMeta.__new__(type(kind), kind.__name__, (_Spy, kind), members)
