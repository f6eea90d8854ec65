import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from volleysim.core import tally
from volleysim.core.race import Race
from volleysim.core.records import CALLED, EVENTS, LEAD_CHANGES
from volleysim.core.replay import Log
from volleysim.core.tally import Tally


def counted(records, matches, a_seat=0, target=10):
    counts = Tally.empty(target, events=1)
    counts.count(
        np.insert(np.array(records, np.int32), CALLED, 0, axis=1), matches, Race(target, 1), a_seat=a_seat, drama=True
    )
    return counts


@given(st.integers(0, 10**13), st.integers(1, 700), st.integers(1, 2), st.integers(0, 1))
def test_every_record_lands_in_the_batch_of_its_match(first, count, step, a_seat):
    random = np.random.default_rng(count)
    records, matches = random.integers(0, 400, (count, 6)), range(first, first + count * step, step)
    records[:, :2] = random.permuted(np.c_[random.integers(10, 30, count), random.integers(0, 10, count)], axis=1)
    expected = np.zeros((tally.BATCHES, tally.EVENTS + 1), int)
    for match, (*scores, length, changes, comeback, event) in zip(matches, records.tolist(), strict=True):
        won = scores[a_seat] > scores[1 - a_seat]
        expected[match // 2 % tally.BATCHES] += (
            1,
            won,
            min(scores) >= 8,
            min(scores) <= 4,
            length,
            changes,
            comeback,
            event,
        )
    counts = counted(records, matches, a_seat)
    np.testing.assert_array_equal(counts.batches, expected)
    assert set(counts.final_scores()) == {(row[a_seat], row[1 - a_seat]) for row in records}
    assert Tally.from_data(counts.to_data()) == counts


def test_counts_stay_right_past_32_bits():
    counts = counted([[10, 3, 1_000_000, 0, 0, 1_000_000]] * 5000, range(2**32, 2**32 + 5000))
    assert counts.total(tally.EVENTS) == 5 * 10**9
    for _ in range(21):
        counts += counts
    assert counts.matches == counts.total(tally.WINS) == counts.final_scores()[10, 3] == 5000 * 2**21
    assert counts.estimate(tally.TOTAL_LENGTH).value == counts.estimate(tally.EVENTS).value == 1_000_000


@pytest.mark.parametrize("score", [(9, 3), (10, 10), (10, -1)])
def test_a_game_that_breaks_the_protocol_is_told_so(score):
    with pytest.raises(vs.RulesError, match="match 8 ended"):
        counted([[10, 0, 1, 0, 0, 0], [*score, 1, 0, 0, 0]], range(7, 9))


@pytest.mark.parametrize(
    ("start", "scores", "lead_changes", "comeback"),
    [
        ((0, 0), [(1, 0), (1, 1), (2, 1), (5, 1)], 0, 0),  # A tie keeps the last leader.
        ((0, 0), [(2, 0), (2, 3), (5, 3)], 2, 1),  # Half of 5 rounds up to 3.
        ((0, 0), [(2, 0), (2, 5)], 1, 0),
        ((3, 0), [(3, 5)], 1, 1),
        ((3, 3), [(3, 4), (5, 4)], 1, 1),
        ((2, 2), [(2, 3), (5, 3)], 1, 0),  # Halfway from 2 to 5 is 4.
    ],
)
def test_drama_follows_its_definitions(start, scores, lead_changes, comeback):
    log = Log(vs.Trolley(target=5, start=start))
    for score in scores:
        log.end_step(score)
    assert log.record()[LEAD_CHANGES:EVENTS] == [lead_changes, comeback]


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_the_same_game_from_higher_scores_has_the_same_drama(method):
    games = vs.Trolley(target=8, start=(1, 0)), vs.Trolley(target=14, start=(7, 6))
    low, high = (vs.balance(game, "greedy", method=method, matches=2000, rng=0).metrics for game in games)
    for name in "blowout", "close_finish", "comeback", "lead_changes":
        assert high[name].value == pytest.approx(low[name].value, abs=1e-12) != 0
