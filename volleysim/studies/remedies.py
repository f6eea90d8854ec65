"""Searches of a game's own that end in better rules, offered to whatever may not name the game."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from volleysim.core.game import Game


class Remedied(Protocol):
    """What a remedy found. It is also `Saved`, and shows itself as any result does."""

    @property
    def best(self) -> Game: ...

    @property
    def headline(self) -> str: ...


class Remedy(NamedTuple):
    name: str
    #: What a button for it says.
    label: str
    description: str
    #: Called as `run(game, rng=seed)`.
    run: Callable[..., Remedied]


def remedies_for(game: Game) -> tuple[Remedy, ...]:
    return ()
