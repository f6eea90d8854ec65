"""Advice on one decision."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from volleysim.championship.rolls import ROLLS
from volleysim.championship.rules import Championship, checked_rules
from volleysim.championship.view import Hand
from volleysim.core.checks import flag, plain_name
from volleysim.core.errors import InputError, unknown
from volleysim.studies import advising
from volleysim.studies.championship.deals import with_hands

if TYPE_CHECKING:
    import pandas as pd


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
    **shown: object,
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
        shown: Anything else that a house rule's own choice shows. Its `roll` is whatever it shows as that.
    """
    game, order = checked_rules(game), [skill.name for skill in checked_rules(game).skills]
    name, first = plain_name(str(roll)), flag("serves_first", serves_first)
    own, other = (_hand(game, what, cards, order) for what, cards in (("hand", hand), ("other_hand", other_hand)))
    if name not in ("pick", *ROLLS) and not game._is_house_rule():
        raise InputError(unknown("roll", name, ("pick", *ROLLS)))
    # A house rule's own choice may show none of these, so only what was given is asked for.
    position: dict[str, object] = {"roll": name, "hand": own, "other_hand": other, **shown}
    if value is not None:
        position["value"] = value
    if skipped := tuple(map(plain_name, _names("skips", skips))):
        position["skips"] = tuple(sorted(skipped, key=lambda later: [*ROLLS, later].index(later)))
    if serving is not None and (game.scoring == "side_out" or name not in ("pick", *ROLLS)):
        position["serving"] = flag("serving", serving)
    if name == "pick":
        if game.hands or skipped or value is not None or (game.pick == "secret" and (own or other)):
            raise InputError(
                "a pick comes before any card is held, and has no value. Leave out hands, value and skips."
            )
        position["side"] = int(not first)
    elif name in ROLLS and not game._is_house_rule():
        position.setdefault("skips", ())
    if score is None:
        score = game.start if first else (game.start[1], game.start[0])
    if name != "pick" and not game._is_house_rule():
        # Only these two hands matter, and their rules are far smaller. A spent card may have led to the value, though.
        with suppress(InputError):
            return advising.advise(
                with_hands(game, *(tuple(dict.fromkeys(one)) for one in (own, other))), None, score, position
            )
    return advising.advise(game, None, score, position)


def _hand(game: Championship, what: str, typed: object, order: list[str]) -> Hand:
    """A house rule may keep more than cards in a hand."""
    cards = [plain_name(card) for card in _names(what, typed)]
    for card in cards:
        if card not in order and not game._is_house_rule():
            raise InputError(f"{what}: {unknown('skill', card, order)}")
    return tuple(sorted(cards, key=lambda card: [*order, card].index(card)))


def _names(what: str, typed: object) -> list[str]:
    names = [typed] if isinstance(typed, str) or not isinstance(typed, Iterable) else list(islice(typed, 100))
    if not all(isinstance(each, str) for each in names):
        raise InputError(f"{what} must be a list of names, not {typed!r}.")
    return list(map(str, names))
