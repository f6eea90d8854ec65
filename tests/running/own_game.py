"""The text of a user's own game, with what users put in one: globals, a memo, a cached property and a second class."""

SOURCE = """
from functools import cache, cached_property

from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Random

RARE, PAY = 500, {"win": 1}


@cache
def points(face):
    return points(face - 1) if face > RARE else PAY["win"]


class Tosses(Matchup):
    def players(self, first_coins, second_coins):
        return None, None


class Toss(Game):
    name, title, length_unit = "toss", "Toss", "tosses"
    built_ins, default_policy = {Random(): "Has no choice."}, "random"
    target: int = 5

    @cached_property
    def sides(self):
        return 6

    def event_names(self):
        return ()

    def matchup(self, first, second):
        return Tosses(self)

    def play_match(self, players, dice, log):
        score = list(self.start)
        while max(score) < self.target:
            (face,) = dice.roll(self.sides)
            score[face % 2] += points(face)  # Odd faces are the second seat's.
            log.end_step(tuple(score))
"""
