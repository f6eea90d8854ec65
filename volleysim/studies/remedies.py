"""Searches of a game's own that end in better rules, offered to whatever may not name the game."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from volleysim.core.dice import Rng
from volleysim.core.game import Game
from volleysim.duel.rules import Duel, overridden


class Remedied(Protocol):
    """What a remedy found. It is also `Saved`, and shows itself as any result does."""

    @property
    def best(self) -> Game: ...


class Remedy(NamedTuple):
    name: str
    #: What a button for it says.
    label: str
    description: str
    #: Called as `run(game, rng=seed)`.
    run: Callable[..., Remedied]


def remedies_for(game: Game) -> tuple[Remedy, ...]:
    if isinstance(game, Duel) and game.teams is None and not overridden(game):
        about = "Finds a few one-step changes to the cards' strengths that make every player worth drafting."
        return (Remedy("rebalance", "Even out the player cards", about, _rebalance),)
    return ()


def _rebalance(game: Duel, rng: Rng) -> Remedied:
    from volleysim.studies.duel.rebalancing import rebalance  # Here, so that offering it loads no kernel.

    return rebalance(game, rng=rng)
