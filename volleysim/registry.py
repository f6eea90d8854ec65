"""Finding a game by its name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from volleysim.core.checks import plain_name
from volleysim.core.errors import RulesError, unknown

if TYPE_CHECKING:
    from volleysim.core.game import Game

T = TypeVar("T")

GAMES = ("trolley", "championship", "duel")
_TITLES = {"trolley_volley": "trolley", "volleyball_world_championship": "championship", "volleyball_duel": "duel"}


def built_in_name(name: str) -> str | None:
    """Which of the package's games a typed name or title means, if any."""
    plain = plain_name(name)
    return plain if plain in GAMES else _TITLES.get(plain)


def game_class(name: object) -> type[Game]:
    """The game with this name: one of ours, or any subclass of `Game` that has been imported."""
    # Imported here, so that a command can list the names without waiting for the games.
    from volleysim.championship.rules import Championship
    from volleysim.core.fields import stored_name
    from volleysim.core.game import Game
    from volleysim.duel.rules import Duel
    from volleysim.trolley.rules import Trolley

    if isinstance(name, str) and (ours := built_in_name(name)):
        published: dict[str, type[Game]] = {game.name: game for game in (Trolley, Championship, Duel)}
        return published[ours]
    named = [game for game in subclasses(Game) if isinstance(getattr(game, "name", None), str)]  # type: ignore[type-abstract]
    # Where a notebook has defined a class twice, the later one wins.
    others = {plain_name(stored_name(game)): game for game in named}
    known = {plain_name(f"{game.name}:{game.__name__}"): game for game in named} | others
    if isinstance(name, str) and plain_name(name) in known:
        return known[plain_name(name)]
    advice = "For a class of your own, import it first. On the command line, write its file first: house.py:rules.toml"
    if isinstance(name, str) and ":" in name:
        base, _, own = name.partition(":")
        raise RulesError(f"these rules are for {own:.80}, a variant of {base:.80} that is not imported.", advice=advice)
    raise RulesError(unknown("game", name, [*GAMES, *(other for other in others if other not in GAMES)]), advice=advice)


def subclasses(base: type[T]) -> Iterator[type[T]]:
    """Every class below `base` that has been imported, siblings in the order of their definition."""
    for child in base.__subclasses__():
        yield child
        yield from subclasses(child)
