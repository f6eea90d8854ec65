"""A game whose figures take no time, and whose every field has a known effect."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

import volleysim as vs
from volleysim.core.chain import Chain, expectation
from volleysim.core.fields import Rules, between
from volleysim.core.game import Game, Matchup, Target
from volleysim.core.own_engine import OwnEngine
from volleysim.core.policy import Optimal, Policy, Random
from volleysim.core.solution import Solution
from volleysim.core.tally import WINS
from volleysim.engines import engine_of


@dataclass(frozen=True)
class Pupil(Policy):
    """It must be trained for each set of rules, and then sees through `bluff`."""

    trained_for: object = None
    name, reusable = "pupil", False


class Card(Rules):
    name: str
    power: Annotated[int, between(0, 9)]


class Tug(Game):
    """The first seat wins a round with a chance of 50% + `tilt` points, less a point for each `wind` and `bluff`."""

    name = title = "tug"
    length_unit = "rounds"
    built_ins: ClassVar = {Random(): "Loses 20 points a round.", Pupil(): "Learns.", Optimal(): "Is fooled by bluff."}
    default_policy = "optimal"
    solvable = True

    target: Target = 4
    tilt: Annotated[int, between(3, 40)] = 6
    wind: Annotated[int, between(0, 3)] = 0
    bluff: Annotated[int, between(0, 9)] = 0
    colour: Literal["red", "blue", "endless", "huge"] = "red"
    cards: tuple[Card, ...] = (Card(name="ace", power=7), Card(name="king", power=3), Card(name="jack", power=2))

    def event_names(self):
        return ()

    def play_match(self, players, dice, log):
        score = list(self.start)
        while max(score) < self.target:
            score[dice.roll(100)[0] > players[0](SimpleNamespace(options=range(100)))] += 1
            log.end_step(tuple(score))

    def prepare(self, policy, progress=None):
        return Pupil(self) if isinstance(policy, Pupil) else policy

    def matchup(self, first, second):
        if self.colour == "endless":
            raise vs.RulesError("a match never ends.")
        assert all(policy.trained_for == self for policy in (first, second) if isinstance(policy, Pupil))
        return _TugMatchup(self, first, second)

    def solve(self):
        value = expectation(self, self.matchup(Optimal(), Optimal()).chain()).means[WINS]
        return Solution(self, value, np.zeros((1, 1)), "nobody")

    def pick_values(self):
        best = max(card.power for card in self.cards)
        return {card.name: (0.5 - (best - card.power) / 60,) * 2 for card in self.cards}

    def idle_cards(self):
        return tuple(card.name for card in self.cards if card.power == 0 or (card.name == "jack" and self.wind == 3))

    def effort(self):
        return 1000 if self.colour == "huge" else 1


class _TugMatchup(Matchup):
    def __init__(self, game, first, second):
        super().__init__(game)
        fooled = not isinstance(first, Pupil) and not isinstance(second, Pupil)
        skill = 20 * ((second == Random()) - (first == Random()))
        self.chance = (50 + game.tilt - game.wind - game.bluff * fooled + skill) / 100

    def players(self, *coins):
        return (lambda view: round(100 * self.chance),) * 2

    def chain(self):
        size = self.game.target + 1
        scores = np.array(list(np.ndindex(size, size)))
        going_on = np.flatnonzero(scores.max(axis=1) < self.game.target)
        chances = np.repeat([self.chance, 1 - self.chance], len(going_on))
        steps = csr_array((chances, (np.tile(going_on, 2), np.r_[going_on + size, going_on + 1])), (size**2, size**2))
        return Chain(1.0 * (scores == self.game.start).all(axis=1), scores, steps, np.zeros((size**2, 0)))


@engine_of.register(Tug)
class _TugEngine(OwnEngine):
    def pick_values(self):
        return self.game.pick_values()

    def idle_cards(self):
        return self.game.idle_cards()

    def cost(self):
        return self.game.effort()
