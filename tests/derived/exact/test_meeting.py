"""How often choices come up, and what they are worth, against figures that are worked out another way."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

import volleysim as vs
from volleysim.core.tabulation import ByScore
from volleysim.engines import engine_of, resolve

AIMS = ("left", "right")


class Bold(vs.PhasedGame):
    """Each side may spend its two tokens on bold kicks. Side 1 decides whether to rush, and both then aim in secret."""

    name, events = "bold", ("bold", "rush", "left")
    target: int = 3

    def begin(self):
        return self.kick()

    @vs.phase
    def kick(self, table):
        (wind,) = table.roll(3)
        spent = table.held[0] or 0
        bold = table.choose(0, (False, True)[: 1 + (spent < 2)], kind="bold", wind=wind)
        if bold:
            table.held[0] = spent + 1
            table.count("bold")
        if rush := table.choose(1, (False, True), kind="rush", wind=wind, bold=bold):
            table.count("rush")
        aim, dive = table.choose_together(AIMS, AIMS, kind="left", wind=wind, bold=bold, rush=rush)
        for _ in range((aim, dive).count("left")):
            table.count("left")
        scores = table.roll(6)[0] <= wind + 2 * (aim != dive) + (aim == "left") - (rush != bold)
        table.end_round((1 + bold) * scores)
        table.swap()
        return self.kick()


def moody(view):
    return {view.options[0]: 1 + view.score, view.options[1]: 2 + (view.held or 0)}


def prepared(game, *policies):
    return [engine_of(game).prepare(resolve(game, policy)) for policy in policies]


def by_own_score(game):
    return engine_of(game).scores()["score"]


@pytest.mark.parametrize("rules", [{}, {"win_by": 2, "start": (0, 1)}, {"target": None, "round_limit": 3}])
def test_options_are_taken_as_often_as_their_events_are_counted(rules):
    game, taken = Bold(**rules), Counter()
    one, other = prepared(game, moody, "optimal")
    result = vs.evaluate(game, one, other, swap_seats=True)
    both = [engine_of(game).visits(*pair, by_own_score(game)) for pair in ((one, other), (other, one))]
    for met in both[0].choices + both[1].choices:
        taken[met.view.kind] += met.taken[:, :, int(met.view.kind != "left")].sum()
    assert taken == pytest.approx(result.events["value"].to_dict(), abs=1e-11)
    assert both[0].chance == pytest.approx(result.win_rate.value, abs=1e-12)
    for met in both[0].choices:
        for held, by_score in zip(met.held[:, 0], met.taken, strict=True):
            for score, (first, second) in enumerate(by_score):
                assert first * (2 + (both[0].holdings[held] or 0)) == pytest.approx(second * (1 + score))


def test_what_a_policy_gives_away_at_each_choice_adds_up_to_its_loss():
    game = Bold()
    policy, best = prepared(game, moody, "optimal")
    each_score, lost = np.arange(len(by_own_score(game))), 0
    visits = engine_of(game).visits(policy, best, each_score, valued=True)
    for met in visits.choices:
        offered = met.taken.sum(axis=2, keepdims=True)
        values = met.values / np.where(offered, offered, 1)
        lost += (met.taken * (values.max(axis=2, keepdims=True) - values)).sum()
    assert lost == pytest.approx(0.5 - visits.chance, abs=1e-10)
    assert lost > 0.01


def test_with_no_opponent_a_policy_meets_its_best_response():
    game = Bold()
    (policy,) = prepared(game, moody)
    visits = engine_of(game).visits(policy, None, 0 * by_own_score(game), valued=True)
    assert 0.5 - visits.chance == pytest.approx(vs.exploitability(game, moody), abs=1e-12)
    assert all((met.values <= met.taken.sum(axis=2, keepdims=True) + 1e-12).all() for met in visits.choices)


@pytest.mark.parametrize("game", [Bold(), vs.BestOf(Bold(target=2))])
def test_decisions_that_matter_are_as_many_as_in_played_matches(game):
    engine, counts = engine_of(game), np.zeros(300)
    first, second = prepared(game, moody, "optimal")

    def watched(player, match):
        def decide(view):
            chances = engine.option_values(view)
            counts[match] += max(chances) - np.mean(chances) >= 0.02
            return player(view)

        return decide

    pair = engine.pair(first, second)
    for match in range(len(counts)):
        dice, *coins = vs.core.dice.keys_of(0).streams(match)
        players = tuple(watched(player, match) for player in pair.players(*coins))
        engine.play_match(players, dice, vs.core.replay.Log(game, narrated=False))
    error = counts.std() / len(counts) ** 0.5
    assert engine.decisions_that_matter(first, second, 0.02) == pytest.approx(counts.mean(), abs=4 * error)


@pytest.mark.parametrize("game", [Bold(start=(0, 1)), vs.BestOf(Bold(target=2))])
def test_a_side_that_is_barred_does_as_its_restricted_policy_does_against_a_best_response(game):
    def never(view, option):
        return option is True

    barred = vs.restrict("optimal", never=never)
    reply = vs.best_response(game, barred)
    chances = vs.evaluate(game, barred, reply).win_rate.value, 1 - vs.evaluate(game, reply, barred).win_rate.value
    assert engine_of(game).restricted_chances(never) == pytest.approx(chances, abs=1e-10)
    assert vs.exploitability(game, barred) == pytest.approx(0.5 - np.mean(chances), abs=1e-10)


def test_the_first_round_scores_as_its_rules_say():
    game = Bold()
    (policy,) = prepared(game, lambda view: view.options[view.kind == "bold"])
    for thrown, faces in (None, 2), (2, 3):
        points, events = engine_of(game).first_round(policy, policy, thrown)
        assert points == pytest.approx({(2, 0): faces / 6, (0, 0): 1 - faces / 6})
        assert events == pytest.approx([1, 0, 2])


@dataclass(frozen=True)
class WhenBehind(ByScore):
    def choose(self, view, scores):
        if view.kind == "left":
            return None if view.side else {"left": 1, "right": 3}
        return ((scores["score"] < scores["other_score"]) & (view.held != 1)).astype(int)


def test_a_policy_for_all_scores_at_once_plays_as_its_function_does():
    game = Bold()
    mixes = {}
    for met in engine_of(game).visits(*prepared(game, WhenBehind(), "random"), 0 * by_own_score(game)).choices:
        mixes.setdefault((met.view.kind, met.view.side), []).append(met.taken.sum(axis=(0, 1)) / met.taken.sum())
    assert np.allclose(mixes["left", 0], [0.25, 0.75])
    assert np.allclose(mixes["left", 1], [0.75, 0.25])  # The equilibrium.

    def function(view):
        if view.kind == "left":
            return {"left": 1, "right": 3}
        return view.score < view.other_score and view.held != 1

    class Whole(WhenBehind):
        def choose(self, view, scores):
            return function(view) if view.kind == "left" else super().choose(view, scores)

    assert vs.evaluate(game, Whole()).win_rate.value == pytest.approx(vs.evaluate(game, function).win_rate.value)
