"""Intervals under the coach cover the luck of its training."""

import json

import numpy as np
import pytest

import volleysim as vs
from volleysim.core.estimates import Distribution, share_over_trainings, wilson
from volleysim.core.tally import aligned, rows_by_training, training_of
from volleysim.policies import Coach

GAME, NOVICE = vs.Duel(target=5), Coach(0.01)


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("matches", [range(3, 70), range(5, 90, 2), range(7, 8)])
@pytest.mark.parametrize("trainings", [1, 8])
def test_every_match_goes_to_its_training_once(matches, trainings):
    dealt = [(match, training) for training, rows in rows_by_training(matches, trainings) for match in matches[rows]]
    assert sorted(dealt) == [(match, training_of(match, trainings)) for match in matches]


@pytest.mark.parametrize(("mean", "spread"), [(0.6, 0), (0.6, 0.03), (0.95, 0.03)])
def test_a_share_covers_the_mean_of_all_trainings(mean, spread):
    luck, trials = np.random.default_rng(0), [2000] * 8
    size = mean * (1 - mean) / max(spread, 1e-5) ** 2
    wins = luck.binomial(2000, luck.beta(mean * size, (1 - mean) * size, (400, 8))).tolist()
    covered = sum((found := share_over_trainings(own, trials)).low <= mean <= found.high for own in wins)
    plainly = sum((found := wilson(sum(own), sum(trials))).low <= mean <= found.high for own in wins)
    assert covered >= 368
    assert (plainly < 250) == bool(spread)


def test_a_mean_and_a_quantile_widen_with_the_spread_between_trainings():
    parts = tuple(
        Distribution(np.bincount(np.arange(5000) % 20 + shift, minlength=40), 5000) for shift in range(0, 16, 2)
    )
    plain, shared = (Distribution(sum(part.weights for part in parts), 40_000, by_training=own) for own in ((), parts))
    assert width(shared.mean) == pytest.approx(2 * 2.3646 * np.std(range(0, 16, 2), ddof=1) / 8**0.5, rel=1e-3)
    assert width(plain.quantile_estimate(0.5)) <= 1 < 6 <= width(shared.quantile_estimate(0.5))


def test_novices_differ_and_their_intervals_cover_it():
    """These coaches have hardly practised, so one seed's figure is far from the next's."""
    results = [vs.simulate(GAME, Coach(0.01, seed), "tactician", matches=8000, rng=seed) for seed in range(8)]
    figures = np.array([result.events.loc["substitution"] for result in results])
    mean, plain_reach = (
        figures[:, 0].mean(),
        1.96 * vs.sample(GAME, NOVICE, "tactician", matches=500, rng=0)["substitution"].std() / 8000**0.5,
    )
    assert ((figures[:, 1] <= mean) & (mean <= figures[:, 2])).sum() >= 7
    assert (abs(figures[:, 0] - mean) > plain_reach).sum() >= 3


@pytest.mark.parametrize("game", [GAME, GAME.replace(target=3, sets=3)], ids=["one set", "best of"])
def test_each_training_is_counted_with_its_own_matches_and_is_stored(game, tmp_path):
    options = {"matches": 101, "rng": 0, "swap_seats": True}
    result, rows = vs.simulate(game, NOVICE, "greedy", **options), vs.sample(game, NOVICE, "greedy", **options)
    wins = (rows["winner"] == rows["a_seat"]).groupby(rows.index // 2 % 8)
    assert result.win_rate == share_over_trainings(wins.sum().tolist(), wins.size().tolist())
    by_training, folded = aligned([result.figures.independent_batches(), result.figures.batches])
    assert np.array_equal(by_training, folded)
    result.save(tmp_path / "result.json")
    assert vs.load_result(tmp_path / "result.json").to_frame().equals(result.to_frame())


def test_a_restricted_coach_is_shared_among_its_trainings_too():
    free = vs.restrict(NOVICE, never=lambda view, option: False)
    game = GAME.replace(target=2)
    assert (
        vs.simulate(game, free, NOVICE, matches=16, rng=0).figures
        == vs.simulate(game, NOVICE, NOVICE, matches=16, rng=0).figures
    )


def test_a_checkpoint_of_one_training_says_so_until_others_have_played(tmp_path):
    def run(matches):
        return vs.simulate(GAME, NOVICE, NOVICE, matches=matches, rng=0, checkpoint=tmp_path / "run.json")

    run(400)
    stored = json.loads((tmp_path / "run.json").read_text())
    del stored["played"]["run"]["tally"]["by_training"]
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert "One training played all" in repr(run(400))
    longer = run(480)
    assert [part.matches for part in longer.figures.by_training] == [410] + [10] * 7
    assert "One training" not in repr(longer)


def test_a_precision_leaves_room_for_the_training_or_says_that_it_cannot():
    assert width(vs.simulate(GAME, NOVICE, NOVICE, precision=0.1, rng=0).win_rate) <= 0.2
    assert "luck of training" in vs.simulate(GAME, NOVICE, "tactician", precision=0.008, rng=0).notice
