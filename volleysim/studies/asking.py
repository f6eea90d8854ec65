"""What a game's list of studies is made of."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from volleysim.core.errors import NotSolvableError
from volleysim.core.game import Game
from volleysim.core.study import Study
from volleysim.engines import engine_of

#: Past this `Engine.cost`, a study that needs several best responses is worked out only for those who call it.
_MOST_COST = 40


class Question(NamedTuple):
    words: str
    #: It may raise `NotSolvableError`.
    answer: Callable[[], Study]
    #: Whether the short report shows it.
    essential: bool = False


def check_patience(game: Game, function: str) -> None:
    if engine_of(game).cost() > _MOST_COST:
        raise NotSolvableError(f"under rules as large as these it may take minutes, so it is left to {function}.")
