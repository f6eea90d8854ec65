"""Volleyball Duel: its fields, its policies, and the readable engine that plays it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar

from volleysim.core.game import Player
from volleysim.core.phrases import Phrase
from volleysim.core.policy import Policy
from volleysim.duel.cards import EVENTS, card_table
from volleysim.duel.fields import DuelFields, invented_roster
from volleysim.duel.phrases import PHRASES
from volleysim.duel.policies import BUILT_INS
from volleysim.duel.readable import match, state, wording
from volleysim.duel.view import Move, Option, View

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.replay import Log


class Duel(DuelFields):
    """Volleyball Duel: draft a team of player cards, then play rallies with dice and bonus cards."""

    name: ClassVar[str] = "duel"
    title: ClassVar[str] = "Volleyball Duel"
    length_unit: ClassVar[str] = "points"
    built_ins: ClassVar[Mapping[Policy, str]] = BUILT_INS
    _phrases: ClassVar[Mapping[str, Phrase]] = PHRASES
    default_policy: ClassVar[str] = "coach"
    unclear_rules: ClassVar[Mapping[str, tuple[object, ...]]] = {"turn_roll": ("point", "action")}
    path_fields: ClassVar[tuple[str, ...]] = ("roster",)

    def _table_keys(self) -> dict[str, Iterable[str]]:
        """What a path can name in the deck, where a missing card counts 0."""
        return {"deck": card_table(self.deck, self.cards)}

    def caveat(self) -> str:
        invented = {card.figures() for card in invented_roster()}
        count = sum(card.figures() in invented for card in self.roster)
        caveats = [f'The deck leaves out "{card.name}".' for card in self.cards if card.name not in self.deck]
        if count == len(self.roster):
            caveats.append("The roster is invented: the real player cards are not public.")
        elif count:
            caveats.append(f"{count} of the {len(self.roster)} player cards come from the invented roster.")
        return " ".join(caveats)

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.changes().items()}
        if "roster" in shown:
            shown["roster"] = f"<{len(self.roster)} cards>"
        return f"{type(self).__name__}({', '.join(f'{name}={text}' for name, text in shown.items())})"

    __str__ = __repr__

    def event_names(self) -> tuple[str, ...]:
        return (*EVENTS, *card_table(self.deck, self.cards))

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        match.play(state.Match(self, players, dice, log))

    def _is_house_rule(self) -> bool:
        return bool(overridden(self))

    def describe_view(self, view: View) -> str:
        return wording.describe_view(view)

    def describe_option(self, view: View, option: Option) -> str:
        return wording.describe_option(view, option)

    def name_choice(self, view: View) -> str:
        return view.decision.replace("_", " ")

    def name_option(self, view: View, option: Option) -> str:
        if isinstance(option, Move):
            return wording.card_words(option.name)
        if option is None:
            return "a blind pick" if view.decision == "draft" else "pass"
        return option if isinstance(option, str) else f"position {option}"


def overridden(game: Duel) -> list[str]:
    """The parts of the play that a subclass has changed, and that the kernel therefore does not know."""
    return [part for part in ("play_match", "event_names") if getattr(type(game), part) is not getattr(Duel, part)]
