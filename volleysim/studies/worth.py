"""`vs.worth`: what a side loses by giving up some options."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import wraps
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
    barred_any = False

    @wraps(never)
    def watched(view: Any, option: object) -> bool:
        nonlocal barred_any
        is_barred = bool(never(view, option))
        barred_any |= is_barred
        return is_barred

    lost = 0.5 - sum(engine_of(game).restricted_chances(watched)) / 2
    if not barred_any:
        warnings.warn("never is true of no option that these rules offer. Is a name misspelt?", stacklevel=3)
    return Estimate.exactly(lost if lost > 10 * TIE else 0)
