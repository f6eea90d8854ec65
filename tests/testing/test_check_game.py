"""`check_game` passes a sound game, and names each way of breaking one."""

import random
from dataclasses import replace

import pytest

import volleysim as vs
from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Optimal
from volleysim.engines import engine_of
from volleysim.testing import check_game

SMALL = {"target": 3, "sides": 4, "offense_dice": 2, "points": {3: 1, 4: 2}}


class Tossing(Matchup):
    def players(self, *coins):
        return None, None


class Toss(Game):
    name, title, length_unit = "toss", "Toss", "tosses"
    built_ins = {vs.policies.Random(): "Has no choice."}  # noqa: RUF012
    default_policy = "random"
    target: int = 5

    def event_names(self):
        return ("heads",)

    def toss(self, dice, log):
        return dice.roll(2)[0] - 1

    def is_on(self, score):
        return max(score) < self.target

    def play_match(self, players, dice, log):
        score = list(self.start)
        while self.is_on(score):
            score[self.toss(dice, log)] += 1
            log.end_step(tuple(score))

    def matchup(self, first, second):
        return Tossing(self)


class OffByOne(Tossing):
    def play(self, keys, matches, records, drama):
        super().play(keys, matches, records, drama)
        records[-1, -1] += 1


def toss_with(**parts):
    return type("Broken", (Toss,), parts)()


def test_a_game_with_only_a_readable_engine_passes():
    assert check_game(Toss()) == ["rules", "matches"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"toss": lambda *_, luck=random.Random(0): luck.randrange(2)}, "went differently the second time"),  # noqa: B008
        ({"toss": lambda self, dice, log: int(log.narrated)}, "log.narrated"),
        ({"is_on": lambda self, score: max(score) < 4}, "before a side had won"),
        ({"is_on": lambda self, score: max(score) < 6}, "went on after it was won"),
        ({"is_on": lambda self, score: False}, "has no step"),
        ({"built_ins": {Optimal(): ""}}, r"must include Random\(\)"),
        ({"default_policy": "best"}, '"best" is not built in'),
        ({"event_names": lambda self: ("heads", "heads")}, "must all differ"),
        ({"to_data": lambda self: {"game": "toss", "target": 6}}, "make other rules"),
        ({"matchup": lambda self, *_: OffByOne(self)}, "match 11 of seed 0, heads is 1 on the kernel and 0 on the"),
    ],
)
def test_a_broken_game_is_told_why(parts, message):
    with pytest.raises(AssertionError, match=message):
        check_game(toss_with(**parts))


def _wrong_chain(matchup):
    matchup.chain = engine_of(vs.Trolley(**SMALL | {"points": {3: 2, 4: 2}})).pair(Optimal(), Optimal()).chain
    return matchup


@pytest.mark.parametrize(
    ("method", "spoil", "message"),
    [
        ("pair", _wrong_chain, "by the chain, but"),
        ("solve", lambda solution: replace(solution, value=0.5), "solve gives 0.5, but"),
        ("best_response", lambda policy: vs.policies.Stay(), "more often than best_response"),
        ("option_values", lambda values: [-value for value in values], "option_values says that optimal's"),
        ("win_chances", lambda chances: chances[1:], "win_chances must run from"),
    ],
)
def test_a_wrong_exact_answer_is_caught(method, spoil, message, monkeypatch):
    game = vs.Trolley(**SMALL, start=(0, int(method == "pair")))  # Matchups are kept, so that one has its own.
    engine = type(engine_of(game))
    sound = getattr(engine, method)

    def spoilt(self, *arguments):
        return spoil(sound(self, *arguments)) if self.game == game else sound(self, *arguments)

    monkeypatch.setattr(engine, method, spoilt)
    with pytest.raises(AssertionError, match=message):
        check_game(game, ["greedy", "optimal"])
