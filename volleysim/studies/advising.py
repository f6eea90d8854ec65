"""`game.advise`: what each option of one described choice is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from volleysim.core.policy import TIE
from volleysim.engines import engine_of

if TYPE_CHECKING:
    import pandas as pd


def advise(game: Any, decision: str | None, score: Sequence[int] | None, shown: Mapping[str, Any]) -> pd.DataFrame:
    import pandas as pd

    wanted = shown if decision is None else {"decision": decision, **shown}
    game._check_play_match()
    view = engine_of(game).find_view(game._checked_score(game.start if score is None else score), wanted)
    chances = engine_of(game).option_values(view)
    ranked = sorted(
        range(len(chances)), key=lambda at: 0 if chances[at] >= max(chances) - TIE else 1 - chances[at] + TIE
    )
    options = pd.Series([view.options[at] for at in ranked], dtype=object)
    return pd.DataFrame({"option": options, "win_chance": [chances[at] for at in ranked]})
