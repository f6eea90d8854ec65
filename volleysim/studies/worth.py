"""`vs.worth`: what a side loses by giving up some options."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from volleysim.core.estimates import Estimate
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import TIE, Optimal, restrict
from volleysim.core.progress import hushable
from volleysim.engines import engine_of


@hushable
def worth(game: Game, *, never: Callable[[Any, Any], object], progress: bool | None = None) -> Estimate:
    """The chance to win that a side loses by never taking the options for which `never(view, option)` is true.

    It is exact, and the mean of both seats. The side plays its best among the rest, against an opponent who knows of
    the handicap. Where every option of a choice is barred, none is.
    """
    restrict("optimal", never=never)  # It checks the function.
    engine_of(checked_game(game)).check_limits(Optimal())
    lost = 0.5 - sum(engine_of(game).restricted_chances(never)) / 2
    return Estimate.exactly(lost if lost > 10 * TIE else 0)
