"""Scripted matches: plain cards, fixed teams, chosen hands, given dice and given choices."""

from collections import deque

import pytest

from volleysim.core.dice import ScriptedDice
from volleysim.core.replay import Log
from volleysim.duel import Duel, Player
from volleysim.duel.cards import ENDINGS
from volleysim.duel.readable import match
from volleysim.duel.readable.state import Match

EVERYWHERE = (1, 2, 3, 4, 5, 6)
PLAIN = {"serve": 6, "pass_": 7, "hit": 8, "block": 5, "serve_zones": (5,), "hit_zones": (6,)}


def card(name, **changes):
    return Player(**{"name": name, "role": "outside_hitter", **PLAIN, **changes})


class Table:
    """The teams are A1 to A8 and B1 to B8, numbered by position, with 7 and 8 on the bench. P1 and P2 are the pool.

    The setters are A3 and B3. Left alone, B1 serves 6 to A5, A3 sets A4, and A4 hits 8 past B2's 5 to B6's 7: a kill.
    """

    def __init__(self, a="", b="", *, cards=None, new=(), pile="", size=8, **rules):
        teams = [[f"{team}{number}" for number in range(1, size + 1)] for team in "AB"]
        roster = [card(name, **(cards or {}).get(name, {})) for name in (*teams[0], *teams[1], "P1", "P2")]
        everything = f"{a} {b} {pile}".split()
        deck = {name: everything.count(name) for name in everything}
        self.game = Duel(roster=roster, teams=teams, cards=new, deck=deck, hand_size=0, **rules)
        self.log, self.views = Log(self.game), []
        self.match = Match(self.game, [self._answer] * 2, ScriptedDice([]), self.log)
        self.a, self.b = self.match.sides
        match.field_teams(self.match, self.game.teams)
        self.a.setter, self.b.setter = "A3", "B3"
        self.a.hand, self.b.hand, self.match.pile = a.split(), b.split(), pile.split()

    def point(self, dice=(3, 3), *choices):
        """Play one point, and return the winning team's letter and how it ended.

        A choice is (team, when, option), where `when` is a decision or, for a contest, "at serve", "at block" or
        "at dig". The choices are made in turn, each at the first chance. Any other decision takes the first option.
        """
        self._choices, self.match.dice, self.views = deque(choices), ScriptedDice(dice), []
        events, score = dict(self.log.events), self.a.score
        match.play_point(self.match)
        if self._choices or self.match.dice.faces:
            pytest.fail(f"left over: {list(self._choices)}, {list(self.match.dice.faces)}")
        self.events = {name: count - events[name] for name, count in self.log.events.items() if count > events[name]}
        (ending,) = self.events.keys() & ENDINGS
        return "A" if self.a.score > score else "B", ending

    def _answer(self, view):
        self.views.append(view)
        if self._choices and self._choices[0][:2] == moment(view):
            return self._choices.popleft()[2]
        return view.options[0]

    def asked(self):
        return [moment(view) for view in self.views if view.decision != "between_points"]

    def options(self, team, when, time=0):
        return [view.options for view in self.views if moment(view) == (team, when)][time]


def moment(view):
    return "AB"[view.seat], f"at {view.ball.contest}" if view.decision == "contest" else view.decision


def court(side):
    return " ".join(player or "-" for player in side.court.values())
