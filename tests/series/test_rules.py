import inspect
import pickle
from itertools import groupby

import numpy as np
import pytest

import volleysim as vs
from volleysim.core.dice import keys_of
from volleysim.core.engine import Engine
from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Random
from volleysim.core.replay import Log
from volleysim.edits.changes import from_published, told
from volleysim.edits.leaves import leaves
from volleysim.engines import engine_of
from volleysim.series.engine import SeriesEngine
from volleysim.series.rules import BestOf
from volleysim.testing import check_game

SHORT = vs.Trolley(target=4, start=(0, 1))


class Toss(Game):
    """A user's game with no kernel, in which the second seat always has its turn."""

    name, title, length_unit, built_ins, default_policy = "toss", "Toss", "tosses", {Random(): ""}, "random"
    target: int = 2

    def event_names(self):
        return ()

    def play_match(self, players, dice, log):
        score, seat = list(self.start), 0
        while seat or max(score) < self.target or score[0] == score[1]:
            score[seat] += dice.roll(3)[0] - 1
            log.end_step(tuple(score))
            seat = 1 - seat

    def matchup(self, first, second):
        return Tossing(self)


class Tossing(Matchup):
    def players(self, first_coins, second_coins):
        return None, None


@pytest.mark.parametrize(
    ("game", "value"),
    [(vs.Trolley(), 0.5168498127), pytest.param(vs.Championship(), 0.5394943534, marks=pytest.mark.slow)],
)
def test_the_known_values_of_a_best_of_three(game, value):
    match = BestOf(game, sets=3)
    assert vs.solve(match).value == pytest.approx(value, abs=1e-9)
    assert vs.evaluate(match).win_rate.value == pytest.approx(value, abs=1e-9)
    assert vs.simulate(match, matches=200_000, rng=0).win_rate.value == pytest.approx(value, abs=4 * 0.5 / 200_000**0.5)


@pytest.mark.parametrize(
    ("game", "policies", "checks"),
    [
        (BestOf(SHORT, 5), ["greedy", "random"], 7),
        (BestOf(vs.Championship(target=2, win_by=2, hands=(["power_spike"], []))), ["eager", "random"], 7),
        (BestOf(vs.Duel(target=2)), ["greedy", "random"], 3),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_it_keeps_the_protocol(game, policies, checks):
    assert len(check_game(game, policies, matches=3)) == checks


def test_it_passes_on_every_part_of_the_protocol():
    asked = {name for name, _ in inspect.getmembers(Engine, inspect.isfunction) if name[0] != "_"}
    assert asked - vars(SeriesEngine).keys() == {"can_draw"}  # A drawn set is played again.


def test_the_length_and_the_events_are_those_of_all_sets():
    first, second = vs.evaluate(SHORT, "greedy", "stay"), vs.evaluate(SHORT, "stay", "greedy")
    p, q = first.win_rate.value, 1 - second.win_rate.value
    third = p * (1 - q) + q * (1 - p)
    match = vs.evaluate(BestOf(SHORT), "greedy", "stay")
    assert match.win_rate.value == pytest.approx(p * q + third * p, abs=1e-12)
    assert match.length.mean.value == pytest.approx((1 + third) * first.length.mean.value + second.length.mean.value)
    assert np.allclose(match.events.value, (1 + third) * first.events.value + second.events.value)


def test_the_seats_take_turns_to_begin_and_the_start_goes_with_the_set():
    told = vs.replay(BestOf(vs.Trolley(target=90, start=(89, 0))), "greedy", "stay", rng=0)
    assert [score for score, _ in groupby(step.score for step in told.steps) if any(score)] == [(1, 0), (1, 1), (2, 1)]
    assert "Set 2: stay has the first seat." in str(told)
    assert str(told).count("greedy wins the set.") == 2


def test_a_match_played_live_has_the_dice_and_the_coins_of_its_replay():
    game = BestOf(SHORT, 5)
    dice, *coins = keys_of(3).streams(7)
    log = Log(game, 7)
    engine_of(game).play_match(
        engine_of(game).pair(Random(), vs.with_mistakes(Random(), 0.5)).players(*coins), dice, log
    )
    told = vs.replay(game, "random", vs.with_mistakes("random", 0.5), rng=3, match=7)
    assert [step.position.step.score for step in log.steps] == [step.position.step.score for step in told.steps]


def test_a_set_lasts_as_long_as_its_game_says():
    game = BestOf(Toss(), 5)
    sample = vs.sample(game, matches=50, rng=1)
    replays = [vs.replay(game, rng=1, match=match) for match in range(50)]
    assert [(*told.score, told.length) for told in replays] == [
        *zip(sample.score_0, sample.score_1, sample.length, strict=True)
    ]
    assert all(told.length % 2 == 0 and max(told.steps[-2].score) == 2 for told in replays)


def test_the_chance_to_win_is_that_of_the_match_when_a_set_ends():
    game = BestOf(SHORT, 5)
    told, table = vs.replay(game, rng=2), vs.solve(game).by_score
    chances = engine_of(game).win_chances(told)
    for at, step in enumerate(told.steps[:-1], 1):
        if step.score != step.position.sets:
            begun = 1 - table[step.score[::-1]] if sum(step.score) % 2 else table[step.score]
            assert chances[at] == pytest.approx(begun)


def test_the_best_option_is_worth_the_chance_to_win_the_match():
    game, seen = BestOf(vs.Trolley(target=1)), []

    def watched(seat, view):
        seen.append(
            (seat, view, max(engine_of(game).option_values(view)), max(engine_of(game.game).option_values(view.view)))
        )
        return view.options[0]

    for match in range(8):
        players = (lambda view: watched(0, view)), (lambda view: watched(1, view))
        engine_of(game).play_match(players, keys_of(0).streams(match)[0], Log(game))
    value = vs.solve(game.game).value
    third = value, 1 - value
    for seat, view, whole, one in seen:
        expected = {(1, 0): one + (1 - one) * third[seat], (0, 1): one * third[seat], (1, 1): one}
        assert whole == pytest.approx(expected.get(view.sets, whole))
    assert len({view.sets for _, view, *_ in seen}) == 4


def test_sets_is_a_path_of_every_game(tmp_path):
    match = SHORT.replace(sets=3)
    assert match == BestOf(SHORT) == pickle.loads(pickle.dumps(match))
    assert match.replace(target=9, sets=5) == BestOf(SHORT.replace(target=9), sets=5)
    assert match.replace(sets=1) == BestOf(SHORT, 1) == SHORT
    assert [(leaf.path, leaf.value) for leaf in leaves(match) if leaf not in leaves(SHORT)] == [("sets", 3)]
    assert told(from_published(vs.Trolley().replace(sets=3))) == "A match is the best of 3 sets"
    vs.save_rules(match, tmp_path / "house.toml")
    assert vs.load_rules(tmp_path / "house.toml") == match
    vs.evaluate(match).save(tmp_path / "run.json")
    assert vs.load_result(tmp_path / "run.json") == vs.evaluate(match)


def test_the_workbench_varies_the_sets():
    rates = vs.sweep(SHORT, {"sets": [1, 2, 3]}).to_frame()
    assert list(rates.win_rate[::2]) == pytest.approx([vs.solve(SHORT).value, vs.solve(BestOf(SHORT)).value])
    assert "must be odd" in rates.problem[1]
    assert vs.tune(BestOf(SHORT), {"sets": [1, 3, 5]}, {"mean_length": 100}).best == BestOf(SHORT, 5)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: BestOf(SHORT, 4), "could end 2-2. Use 3 or 5."),
        (lambda: SHORT.replace(sets=True), "whole number"),
        (lambda: BestOf(SHORT, 27), "the limit"),
        (lambda: BestOf(BestOf(SHORT)), "already has sets"),
        (lambda: BestOf(vs.Trolley), "Call it"),
        (lambda: vs.solve(BestOf(vs.Duel())), "no exact solution"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(make, cause):
    with pytest.raises(vs.VolleysimError, match=cause):
        make()
