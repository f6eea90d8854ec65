"""Advice on one decision."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.fields import checked_hand
from volleysim.championship.rolls import ROLLS, Stage
from volleysim.championship.rules import Championship, checked_rules
from volleysim.championship.view import ChampionshipView, Hand, plays, possible_hands
from volleysim.core.checks import flag, plain_name, whole
from volleysim.core.errors import InputError, unknown
from volleysim.core.race import Race
from volleysim.derived.accelerating import Accelerator
from volleysim.engines import engine_of

if TYPE_CHECKING:
    import pandas as pd

_MAX_SCORE = 10**9


def advise(
    game: Championship,
    *,
    roll: str,
    value: int | None = None,
    hand: Iterable[str] = (),
    other_hand: Iterable[str] = (),
    score: tuple[int, int] | None = None,
    skips: Iterable[str] = (),
    serves_first: bool = True,
    serving: bool | None = None,
) -> pd.DataFrame:
    """Each `option` of one decision with its `win_chance`, best first, if both sides play optimally afterwards.

    Args:
        game: The rules.
        roll: "serve", "reception", "pass", "attack" or "block"; or "pick", against the other side's equilibrium pick.
        value: The value so far, which on a reception is the incoming ball. A pick and a serve have none.
        hand: The cards that you still hold.
        other_hand: The cards that the other side still holds.
        score: Yours, then theirs. None is the start.
        skips: Later rolls of this exchange that a card has already skipped.
        serves_first: On the pick, whether you have the first serve.
        serving: Under side-out scoring, whether you served this rally.
    """
    import pandas as pd

    from volleysim.core.policy import TIE

    if not isinstance(engine_of(checked_rules(game)), Accelerator):
        return _derived(game, roll, value, hand, other_hand, score, skips, flag("serves_first", serves_first), serving)
    view = _view(checked_rules(game), roll, value, hand, other_hand, score, skips, flag("serves_first", serves_first))
    chances, order = np.array(engine_of(game).option_values(view)), []
    waiting = np.ones(len(chances), bool)
    while waiting.any():
        order.append(np.argmax(waiting & (chances >= chances[waiting].max() - TIE)))
        waiting[order[-1]] = False
    options = pd.Series([view.options[at] for at in order], dtype=object)
    return pd.DataFrame({"option": options, "win_chance": chances[order]})


def _derived(
    game: Championship,
    roll: Any,
    value: Any,
    hand: Any,
    other_hand: Any,
    score: Any,
    skips: Any,
    serves_first: bool,
    serving: bool | None,
) -> pd.DataFrame:
    order = [skill.name for skill in game.skills]
    hands = [
        [plain_name(card) for card in _names(name, typed)]
        for name, typed in (("hand", hand), ("other_hand", other_hand))
    ]
    own, other = (tuple(sorted(cards, key=lambda card: [*order, card].index(card))) for cards in hands)
    shown: dict[str, Any] = {"roll": plain_name(str(roll)), "hand": own, "other_hand": other, "value": value}
    if shown["roll"] == "pick":
        shown["side"] = int(not serves_first)
    else:
        shown["skips"] = tuple(later for later in ROLLS if later in map(plain_name, _names("skips", skips)))
        if game.scoring == "side_out":
            shown |= {} if serving is None else {"serving": flag("serving", serving)}
        if shown["roll"] in ROLLS and not plays(game, shown["roll"], own):
            raise InputError(f"no card in hand can be played on the {shown['roll']}, so there is nothing to choose.")
    ranked: pd.DataFrame = game.advise(
        score=game.start[:: 1 if serves_first else -1] if score is None else score, **shown
    )
    return ranked


def _view(
    game: Championship, roll: Any, value: Any, hand: Any, other_hand: Any, score: Any, skips: Any, serves_first: bool
) -> ChampionshipView:
    if (roll := plain_name(str(roll))) not in ("pick", *ROLLS):
        raise InputError(unknown("roll", roll, ("pick", *ROLLS)))
    hand, other_hand = _hand(game, "hand", hand), _hand(game, "other_hand", other_hand)
    skips = [plain_name(name) for name in _names("skips", skips)]
    if roll in ("pick", "serve") and value is not None:
        raise InputError(f"a {roll} has no value yet. Leave value out.")
    options: tuple[Any, ...]
    if roll == "pick":
        if game.hands or hand or other_hand or skips:
            raise InputError("a pick comes before any card is held. Leave out hand, other_hand, skips and fixed hands.")
        options = possible_hands(game)
    else:
        options, (value, skips) = (None, *plays(game, roll, hand)), _cell(game, roll, value, skips, hand, other_hand)
    own, other = _score(game, game.start[:: 1 if serves_first else -1] if score is None else score)
    return ChampionshipView(
        roll=roll,
        value=value,
        skips=tuple(skips),
        hand=hand,
        other_hand=other_hand,
        score=own,
        other_score=other,
        serves_first=serves_first if roll == "pick" else None,
        options=options,
    )


def _cell(game: Championship, roll: Any, value: Any, skips: Any, hand: Hand, other_hand: Hand) -> tuple[Any, Any]:
    cases = Cases(game, (hand, other_hand))
    stage = Stage(roll).skipping(tuple(skips))
    if set(stage.skips) != set(skips) or stage not in cases.origin:
        raise InputError(f"no card in these rules leaves the {roll} with skips={tuple(skips)!r}. Leave skips out.")
    if roll == "serve":
        return None, stage.skips
    values = cases.values(roll)
    if value is None:
        raise InputError(f"the {roll} needs the value so far: give value, from {values[0]} to {values[-1]}.")
    return whole(f"value on the {roll}", value, values[0], values[-1]), stage.skips


def _score(game: Championship, score: Any) -> tuple[int, int]:
    if not isinstance(score, tuple | list | np.ndarray) or len(score) != 2:
        raise InputError(f"score must be two numbers, yours and theirs, as in (2, 3), not {score!r}.")
    own, other = (whole("a score", points, 0, _MAX_SCORE) for points in score)
    race = Race.of(game)
    if race.is_over(own, other) or (game.win_by == 1 and max(own, other) >= game.target):
        raise InputError(f"the set is already over at {own}-{other}: the target is {game.target}.")
    return race.folded(own, other)


def _hand(game: Championship, name: str, typed: Any) -> Hand:
    names = _names(name, typed)
    try:
        return checked_hand(names, game.skills)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def _names(name: str, typed: Any) -> list[str]:
    names = [typed] if isinstance(typed, str) or not isinstance(typed, Iterable) else list(islice(typed, 100))
    if not all(isinstance(each, str) for each in names):
        raise InputError(f"{name} must be a list of names, not {typed!r}.")
    return names
