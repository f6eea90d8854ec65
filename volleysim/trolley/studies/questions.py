"""Questions about one volley, answered exactly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.policy import TIE, PolicyLike
from volleysim.running.pairing import Pairing
from volleysim.trolley.exact import solver
from volleysim.trolley.match import keeps, spell, view_of
from volleysim.trolley.matchup import TrolleyMatchup
from volleysim.trolley.rules import Trolley, checked_trolley
from volleysim.trolley.scoring import Hand

if TYPE_CHECKING:
    import pandas as pd


def volley(game: Trolley, a: PolicyLike = None, b: PolicyLike = None) -> pd.Series[float]:
    """The exact chance of each number of points in the match's first volley, with `a` on offense and `b` on defense."""
    import pandas as pd

    matchup = TrolleyMatchup(game, *Pairing.of(checked_trolley(game), a, b, swap_seats=False).policies)
    chances = pd.Series(matchup.volleys(0)[game.start], index=pd.Index(game._volley().gains, name="points"))
    return chances.groupby(level=0).sum().rename("chance")


def advise(
    game: Trolley,
    *,
    offense: Iterable[int] | None = None,
    defense: Iterable[int],
    score: tuple[int, int] | None = None,
    kept: Iterable[int] | None = None,
) -> pd.DataFrame:
    """Every keep, best first, with its `expected_points` and `win_chance`.

    Args:
        game: The rules.
        offense: Offense's roll. It may be left out when `kept` is given.
        defense: Defense's roll.
        score: The score of the side that asks, then the other side's. None is the match's first volley.
        kept: The dice that offense kept. Giving them asks for defense's choice.

    `win_chance` is that of the side that asks, under optimal play from then on. `expected_points` is what offense
    scores in this volley; in advice to offense, against a defense that plays to concede least.
    """
    import pandas as pd

    game = checked_trolley(game)
    if score is None:
        score = game.start if kept is None else (game.start[1], game.start[0])
    guard, scores = _hand(game, "defense", defense, game.defense_dice), _scores(game, score)
    attack = None if offense is None else _hand(game, "offense", offense, game.offense_dice)
    if kept is not None:
        keep = _hand(game, "kept", kept, game.offense_dice, exactly=False)
        if attack is not None and keep not in keeps(attack):
            raise InputError(f"kept ({spell(keep)}) must be among offense's dice ({spell(attack)}).")
        view = view_of("defense", guard, keep, *scores)
    elif attack is not None:
        view = view_of("offense", attack, guard, *scores)
    else:
        raise InputError("give offense's roll as offense=, or the dice that it kept as kept=.")
    chances = np.array(solver.option_win_chances(game, view))
    points = solver.option_worths(game, view, np.array(game._volley().gains, np.float64))
    frame = pd.DataFrame({"keep": view.options, "expected_points": points, "win_chance": chances})
    shortfall = np.where(chances >= chances.max() - TIE, 0, chances.max() - chances)
    return frame.iloc[np.argsort(shortfall, kind="stable")].reset_index(drop=True)


def _hand(game: Trolley, name: str, dice: Iterable[int], count: int, exactly: bool = True) -> Hand:
    if isinstance(dice, str) or not isinstance(dice, Iterable):
        raise InputError(f"{name} must be a sequence of faces, such as (2, 5), not {dice!r}.")
    hand = tuple(sorted(whole(f"each die of {name}", face, 1, game.sides) for face in dice))
    if len(hand) > count or (exactly and len(hand) < count):
        raise InputError(f"{name} must have {'' if exactly else 'at most '}{count} dice, not {len(hand)}.")
    return hand


def _scores(game: Trolley, score: tuple[int, int]) -> list[int]:
    if not isinstance(score, tuple | list) or len(score) != 2:
        raise InputError(f"score must be two numbers, yours and then the other side's, not {score!r}.")
    return [whole("each score", points, 0, game.target - 1) for points in score]
