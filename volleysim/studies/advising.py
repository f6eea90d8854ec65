"""`game.advise`: what each option of one described choice is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.game import Game, is_users
from volleysim.core.policy import TIE
from volleysim.core.race import Race
from volleysim.engines import engine_of

if TYPE_CHECKING:
    import pandas as pd

_MAX_SCORE = 10**9


def advise(game: Game, decision: str | None, score: Sequence[int] | None, shown: Mapping[str, object]) -> pd.DataFrame:
    engine, wanted = engine_of(game), dict(shown) if decision is None else {"decision": decision, **shown}
    rounds = 0
    if Race.of(game).round_limit:
        wanted["round"] = rounds = whole("round", shown.get("round", 0), 0, _MAX_SCORE)
    view = engine.find_view(checked_score(game, game.start if score is None else score, rounds), wanted)
    return ranked(view.options, engine.option_values(view))


def ranked(options: Sequence[object], chances: Sequence[float], **columns: Sequence[float]) -> pd.DataFrame:
    """Best first. Of options that tie for best the earliest leads, as best play takes it, and of others the last."""
    import pandas as pd

    frame = pd.DataFrame({"option": np.fromiter(options, object), **columns, "win_chance": chances})
    order = np.argsort(chances)[::-1]
    places = np.cumsum(np.diff(np.take(chances, order), prepend=2) < -TIE)
    return frame.take(order[np.lexsort((np.where(places > 1, -order, order), places))]).reset_index(drop=True)


def checked_score(game: Game, score: object, rounds: int = 0) -> tuple[int, int]:
    if not isinstance(score, tuple | list | np.ndarray) or len(score) != 2:
        raise InputError(f"score must be two numbers, yours and then the other side's, as in (2, 3), not {score!r}.")
    race = Race.of(game)
    own, other = (whole("each score", points, race.lowest_score, _MAX_SCORE) for points in score)
    # In the published games one side scores at a time, so without deuce they are never level at the target.
    if race.is_over(own, other) or (not is_users(game) and race.win_by == 1 and 0 < race.target <= min(own, other)):
        raise InputError(f"the match is already over at {own}-{other}: the target is {game.target}.")
    if race.is_over(own, other, rounds):
        raise InputError(f"the match is already over at round={rounds}, which counts the rounds played so far.")
    return own, other
