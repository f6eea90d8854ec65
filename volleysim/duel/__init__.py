"""Volleyball Duel."""

from typing import TYPE_CHECKING

from volleysim._lazy import front_door
from volleysim.duel.cards import BonusCard
from volleysim.duel.fields import invented_roster
from volleysim.duel.roster import Player
from volleysim.duel.roster_file import load_roster, save_roster
from volleysim.duel.rules import Duel
from volleysim.duel.view import Move, View

if TYPE_CHECKING:
    from volleysim.studies.duel.challenges import challenge
    from volleysim.studies.duel.draft import draft_study
    from volleysim.studies.duel.questions import card_values, player_values
    from volleysim.studies.duel.rebalancing import rebalance
else:
    __getattr__, __dir__ = front_door(
        globals(),
        {
            "studies.duel.challenges": ("challenge",),
            "studies.duel.draft": ("draft_study",),
            "studies.duel.questions": ("card_values", "player_values"),
            "studies.duel.rebalancing": ("rebalance",),
        },
    )

__all__ = [
    "BonusCard",
    "Duel",
    "Move",
    "Player",
    "View",
    "card_values",
    "challenge",
    "draft_study",
    "invented_roster",
    "load_roster",
    "player_values",
    "rebalance",
    "save_roster",
]
