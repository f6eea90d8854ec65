"""The fields by which a match ends, and what a tally, a chain, a log and a best-of make of each ending."""

from typing import ClassVar

import numpy as np
import pytest
from scipy.sparse import csr_array

import volleysim as vs
from examples.pig import Pig
from volleysim.core import tally
from volleysim.core.chain import Chain, expectation
from volleysim.core.estimates import share_of_points
from volleysim.core.race import DRAW, FIRST, SECOND, Race
from volleysim.core.records import COMEBACK
from volleysim.core.replay import Log
from volleysim.core.tally import Finish, Tally
from volleysim.edits.changes import from_published


@pytest.mark.parametrize("game", [vs.Trolley, Pig])
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"target": 11, "win_by": 2, "score_cap": 11}, "must lie above the target of 11"),
        ({"target": 11, "score_cap": 15}, "score_cap means nothing"),
        ({"target": None}, "no target and no round_limit"),
        ({"on_tie": "draw"}, "Set round_limit"),
        ({"target": None, "round_limit": 5, "win_by": 2}, "win_by means nothing"),
        ({"lowest_score": 1}, "a seat starts at 0"),
        ({"round_limit": 0}, "round_limit must be"),
    ],
)
def test_endings_that_make_no_sense_are_refused(game, fields, reason):
    with pytest.raises(vs.RulesError, match=reason):
        game(**fields)


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("round_limit", {"__annotations__": {"round_limit": float}, "round_limit": 1.5}),
        ("on_tie", {"__annotations__": {"on_tie": bool}, "on_tie": True}),
        ("score_cap", {"score_cap": lambda self: 3}),
        ("lowest_score", {"__annotations__": {"lowest_score": ClassVar[int]}, "lowest_score": 1}),
    ],
)
def test_a_class_that_uses_one_of_the_names_otherwise_is_told_so(name, members):
    with pytest.raises(vs.RulesError, match=f"Mine has its own {name}.*Rename yours"):
        type("Mine", (Pig,), {"__module__": __name__, **members})


@pytest.mark.parametrize("game", [vs.Trolley, vs.Championship, Pig])
def test_rules_with_no_target_survive_a_save_and_a_load(game, tmp_path, import_only):
    rules = game(target="None", round_limit=10, on_tie="draw")
    import_only(rules)
    vs.save_rules(rules, tmp_path / "rules.toml")
    assert 'target = "none"' in (tmp_path / "rules.toml").read_text("utf-8")
    loaded = vs.load_rules(tmp_path / "rules.toml")
    assert (loaded.target, loaded.to_data()) == (None, rules.to_data())


def test_each_ending_is_told_in_a_rulebooks_words():
    rules = vs.Trolley(target=None, round_limit=10, on_tie="draw", lowest_score=-3)
    assert [change.sentence for change in from_published(rules)] == [
        "There is no race to 25 points",
        "The higher score wins after 10 volleys",
        "A tie at the end is a draw",
        "A score never falls below -3, where it stopped at 0",
    ]


@pytest.mark.parametrize(
    ("race", "score", "ending", "close", "blowout"),
    [
        (Race(4, 1), (4, 3), FIRST, True, False),  # A loss by the needed lead, though short of 80% of the way.
        (Race(2, 1), (1, 2), SECOND, True, False),
        (Race(2, 1), (0, 2), SECOND, False, True),
        (Race(20, 1, 0, 9), (20, 9), FIRST, False, True),  # A head start hides no blowout.
        (Race(20, 1, 0, 9), (9, 20), SECOND, False, False),
        (Race(0, 1, round_limit=5), (10, 8), FIRST, True, False),
        (Race(0, 1, round_limit=5), (10, 4), FIRST, False, True),
        (Race(0, 1, round_limit=5, draws=True), (0, 0), DRAW, True, False),
        (Race(10, 1, ends_at_target=False), (9, 2), SECOND, True, False),
    ],
)
def test_close_finishes_and_blowouts(race, score, ending, close, blowout):
    assert race.finish(*score, ending) == (close, blowout)


def logged(game, scores, *called):
    log = Log(game)
    for score in scores:
        log.end_step(score)
    for winner in called:
        log.end_match(winner)
    return log


@pytest.mark.parametrize(
    ("scores", "comeback"),
    [
        ([(1, 0), (1, 0), (1, 0), (1, 2), (1, 2)], 1),
        ([(1, 0), (1, 0), (1, 2), (1, 2), (1, 2)], 0),
        ([(0, 0), (1, 1), (1, 1), (2, 1), (2, 3)], 1),  # Nobody led after three rounds, so the fourth counts.
        ([(1, 0), (1, 0), (1, 0), (1, 0), (1, 1)], 0),  # A draw is no comeback.
    ],
)
def test_with_no_target_halfway_comes_after_half_the_rounds(scores, comeback):
    assert logged(Pig(target=None, round_limit=5, on_tie="draw"), scores).record()[COMEBACK] == comeback


def test_a_tally_and_a_chain_agree_on_endings_that_a_phase_calls():
    game = Pig(target=4, lowest_score=-1)
    logs = [logged(game, [(3, -1)], 1), logged(game, [(3, -1)], None), logged(game, [(3, -1), (4, -1)])]
    counts = Tally.empty(4, len(game.events))
    records = np.array([log.record() for log in [*logs, logs[-1]]], np.int32)
    counts.count(records, range(4), Race.of(game), a_seat=0, drama=True)
    assert counts.finishes == {Finish(3, -1, SECOND): 1, Finish(3, -1, DRAW): 1, Finish(4, -1, FIRST): 2}
    assert Tally.from_data(counts.to_data()) == counts
    assert (counts.total(tally.WINS), counts.estimate(tally.WINS).value) == (2, 0.625)

    steps = csr_array(([1, 0.25, 0.25, 0.5], ([0, 1, 1, 1], [1, 2, 3, 4])), shape=(5, 5))
    scores, called = np.array([(0, 0), *[(3, -1)] * 3, (4, -1)]), np.array([0, 0, SECOND, DRAW, 0], np.uint8)
    exact = expectation(game, Chain(np.eye(5)[0], scores, steps, np.zeros((5, len(game.events))), called), drama=True)
    assert exact.means.tolist()[1:] == [counts.estimate(column).value for column in range(1, len(exact.means))]
    assert exact.means[tally.COMEBACK] == exact.draw_rate().value == 0.25
    assert [log.winner for log in logs] == [1, None, 0]
    assert str(logs[1].replay(("a", "b"), 0)).endswith("The match is drawn 3 to -1 after 1 turn.")


@pytest.mark.parametrize("chances", [(0.1, 0.8, 0.1), (0.01, 0.5, 0.49), (0.45, 0.1, 0.45), (0.02, 0.98, 0)])
def test_a_win_rate_with_draws_has_an_interval_that_covers(chances):
    truth, runs = chances[0] + chances[1] / 2, np.random.default_rng(0).multinomial(200, chances, 2000)
    found = [share_of_points(wins, draws, 200) for wins, draws, _ in runs.tolist()]
    assert np.mean([one.low <= truth <= one.high for one in found]) > 0.935
