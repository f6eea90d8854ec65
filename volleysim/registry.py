"""The one place that names the games. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from volleysim.core.checks import plain_name
from volleysim.core.errors import RulesError, unknown

if TYPE_CHECKING:
    from volleysim.core.game import Game

T = TypeVar("T")

#: Each game's package, and its class there.
GAMES = {"trolley": "Trolley", "championship": "Championship", "duel": "Duel"}
_TITLES = {"trolley_volley": "trolley", "volleyball_world_championship": "championship", "volleyball_duel": "duel"}


def built_in_name(name: str) -> str | None:
    """Which of the package's games a typed name or title means, if any."""
    plain = plain_name(name)
    return plain if plain in GAMES else _TITLES.get(plain)


def game_class(name: object) -> type[Game]:
    """The game with this name: one of ours, or any subclass of `Game` that has been imported."""
    if isinstance(name, str) and (ours := built_in_name(name)):
        found: type[Game] = getattr(import_module(f"volleysim.{ours}"), GAMES[ours])
        return found
    from volleysim.core.game import Game

    # Where a notebook has defined a class twice, the later one wins.
    others = {plain_name(game.name): game for game in subclasses(Game) if "name" in vars(game)}  # type: ignore[type-abstract]
    if not isinstance(name, str) or plain_name(name) not in others:
        raise RulesError(unknown("game", name, GAMES | others))
    return others[plain_name(name)]


def subclasses(base: type[T]) -> Iterator[type[T]]:
    """Every class below `base` that has been imported, siblings in the order of their definition."""
    for child in base.__subclasses__():
        yield child
        yield from subclasses(child)
