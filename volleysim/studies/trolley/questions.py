"""Questions about one volley, answered exactly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.policy import TIE, PolicyLike
from volleysim.derived.accelerating import Accelerator
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.trolley.accelerator.engine import TrolleyMatchup
from volleysim.trolley.accelerator.exact import solver
from volleysim.trolley.rules import Trolley, checked_trolley
from volleysim.trolley.scoring import Hand
from volleysim.trolley.view import ROLES, keeps, spell, view_of

if TYPE_CHECKING:
    import pandas as pd


def volley(game: Trolley, a: PolicyLike = None, b: PolicyLike = None) -> pd.Series[float]:
    """The exact chance of each number of points in the match's first volley, with `a` on offense and `b` on defense."""
    import pandas as pd

    (matchup,) = Pairing.of(checked_trolley(game), a, b, swap_seats=False).matchups
    if isinstance(matchup, TrolleyMatchup):
        chances = pd.Series(matchup.volleys(0)[game.start], index=pd.Index(game._volley().gains, name="points"))
    else:
        chain = matchup.chain()
        first = chain.steps[[0]].tocoo()
        chances = pd.Series(first.data, index=pd.Index(chain.scores[first.col, 0] - game.start[0], name="points"))
    return chances.groupby(level=0).sum().rename("chance")


def advise(
    game: Trolley,
    *,
    offense: Iterable[int] | None = None,
    defense: Iterable[int] | None = None,
    score: tuple[int, int] | None = None,
    kept: Iterable[int] | None = None,
    rerolls_left: int | None = None,
) -> pd.DataFrame:
    """Every keep, best first, with its `expected_points` and `win_chance`.

    Args:
        game: The rules.
        offense: Offense's roll.
        defense: Defense's roll. The roll of the side that declares first may be left out when `kept` is given.
        score: The score of the side that asks, then the other side's. None is the match's first volley.
        kept: The dice kept by the side that declares first, normally offense. Giving them asks for the other's choice.
        rerolls_left: This round of re-rolling, and those after it. None is the first round.

    `win_chance` is that of the side that asks, under optimal play from then on. `expected_points` is what offense
    scores in this volley, less what defense does, if both play the rest of the volley for points. Where a house
    rule's positions differ in more than this, use `game.advise`, which takes any field of the view.
    """
    import pandas as pd

    game = checked_trolley(game)
    if not game.rerolls:
        raise InputError("with rerolls=0 nobody chooses which dice to keep.")
    left = game.rerolls if rerolls_left is None else whole("rerolls_left", rerolls_left, 1, game.rerolls)
    first = ROLES.index(game.declares_first)
    side = first if kept is None else 1 - first
    scores = game._checked_score(game.start[:: -1 if side else 1] if score is None else _scores(game, score))
    behind = scores[1 - side] - scores[side]
    counts = game.offense_dice + (0 < game.catch_up <= behind), game.defense_dice
    rolls = [
        None if dice is None else _hand(game, at, ROLES[at], dice, counts[at])
        for at, dice in enumerate((offense, defense))
    ]
    own, seen = rolls[side], rolls[1 - side]
    if kept is not None:
        seen, roll = _hand(game, first, "kept", kept, counts[first], exactly=False), rolls[first]
        if roll is not None and seen not in keeps(roll):
            raise InputError(f"kept ({spell(seen)}) must be among {ROLES[first]}'s dice ({spell(roll)}).")
    if rolls[1 - first] is None:
        raise InputError(f"give {ROLES[1 - first]}'s roll.")
    if own is None or seen is None:
        raise InputError(f"give {ROLES[first]}'s roll as {ROLES[first]}=, or the dice that it kept as kept=.")

    if isinstance(engine_of(game), Accelerator):
        view = view_of(ROLES[side], own, seen, *scores)
        chances = np.array(engine_of(game).option_values(view))
        points = solver.option_worths(game, view, np.array(game._volley().gains, np.float64))
    else:
        shown = {"role": ROLES[side], "dice": own, "other_dice": seen, "rerolls_left": left}
        from volleysim.derived import advice  # The derived engine is slow to import, and most programs never need it.

        view, worth = advice.described(game, scores, shown)
        chances, points = np.array(worth), advice.expected_points(game, scores, shown)
    frame = pd.DataFrame({"keep": view.options, "expected_points": points, "win_chance": chances})
    shortfall = np.where(chances >= chances.max() - TIE, 0, chances.max() - chances)
    return frame.iloc[np.argsort(shortfall, kind="stable")].reset_index(drop=True)


def _hand(game: Trolley, side: int, name: str, dice: Iterable[int], count: int, exactly: bool = True) -> Hand:
    if isinstance(dice, str) or not isinstance(dice, Iterable):
        raise InputError(f"{name} must be a sequence of faces, such as (2, 5), not {dice!r}.")
    faces = (game.offense_faces, game.defense_faces)[side]
    hand = tuple(sorted(whole(f"each die of {name}", face, 1, max(faces or [game.sides])) for face in dice))
    if faces and not set(hand) <= set(faces):
        raise InputError(f"{ROLES[side]}'s die has no {min(set(hand) - set(faces))}. Its faces are {spell(faces)}.")
    if (len(hand) > count or (exactly and len(hand) < count)) and not game._is_house_rule():
        raise InputError(f"{name} must have {'' if exactly else 'at most '}{count} dice, not {len(hand)}.")
    return hand


def _scores(game: Trolley, score: tuple[int, int]) -> list[int]:
    if not isinstance(score, tuple | list) or len(score) != 2:
        raise InputError(f"score must be two numbers, yours and then the other side's, not {score!r}.")
    return [whole("each score", points, 0, game.target - 1 if game.win_by == 1 else 10**9) for points in score]
