"""Volleyball Duel."""

from volleysim.duel.cards import BonusCard
from volleysim.duel.roster import Player, invented_roster
from volleysim.duel.roster_file import load_roster, save_roster
from volleysim.duel.rules import Duel
from volleysim.duel.studies.challenges import challenge
from volleysim.duel.studies.draft import draft_study
from volleysim.duel.studies.questions import card_values, player_values
from volleysim.duel.view import Move, View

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
    "save_roster",
]
