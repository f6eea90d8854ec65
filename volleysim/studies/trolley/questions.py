"""Questions about one volley, answered exactly."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.policy import PolicyLike
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing
from volleysim.studies.advising import checked_score, ranked
from volleysim.trolley.rules import Trolley, checked_trolley
from volleysim.trolley.scoring import Hand
from volleysim.trolley.view import ROLES, keeps, spell

if TYPE_CHECKING:
    import pandas as pd


def volley(game: Trolley, a: PolicyLike = None, b: PolicyLike = None) -> pd.Series[float]:
    """The exact chance of each number of points in the match's first volley, with `a` on offense and `b` on defense."""
    import pandas as pd

    points = engine_of(checked_trolley(game)).first_round(*Pairing.of(game, a, b, swap_seats=False).policies).points
    chances = pd.Series(points, name="chance").groupby(level=0).sum()
    # The pay for a run that these policies never make has its row too.
    return chances.reindex(chances.index.union(sorted(set(game._volley().gains))), fill_value=0.0).rename_axis("points")


def advise(
    game: Trolley,
    *,
    offense: Iterable[int] | None = None,
    defense: Iterable[int] | None = None,
    score: tuple[int, int] | None = None,
    kept: Iterable[int] | None = None,
    rerolls_left: int | None = None,
    round: int = 0,
) -> pd.DataFrame:
    """Every keep, best first, with its `expected_points` and `win_chance`.

    Args:
        game: The rules.
        offense: Offense's roll.
        defense: Defense's roll. The roll of the side that declares first may be left out when `kept` is given.
        score: The score of the side that asks, then the other side's. None is the match's first volley.
        kept: The dice kept by the side that declares first, normally offense. Giving them asks for the other's choice.
        rerolls_left: This round of re-rolling, and those after it. None is the first round.
        round: Under a `round_limit`, the volleys played so far.

    `win_chance` is that of the side that asks, under optimal play from then on. `expected_points` is what offense
    scores in this volley, less what defense does, if both play the rest of the volley for points. Where a house
    rule's positions differ in more than this, use `game.advise`, which takes any field of the view.
    """
    game = checked_trolley(game)
    if not game.rerolls:
        raise InputError("with rerolls=0 nobody chooses which dice to keep.")
    left = game.rerolls if rerolls_left is None else whole("rerolls_left", rerolls_left, 1, game.rerolls)
    first = ROLES.index(game.declares_first)
    side = first if kept is None else 1 - first
    scores = checked_score(
        game, game.start[:: -1 if side else 1] if score is None else score, whole("round", round, 0, 10**9)
    )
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

    shown = {"role": ROLES[side], "dice": own, "other_dice": seen, "rerolls_left": left}
    engine = engine_of(game)
    view = engine.find_view(scores, shown | {"round": round} if game.round_limit else shown)
    frame = ranked(view.options, engine.option_values(view), expected_points=engine.option_points(view))
    return frame.rename(columns={"option": "keep"})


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
