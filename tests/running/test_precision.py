from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from scipy import signal, stats

import volleysim as vs
from volleysim.core.estimates import wilson
from volleysim.running.jobs import Job
from volleysim.running.precision import enough_matches, is_precise, next_look

GAME = vs.Trolley(target=10)
RUN = partial(vs.simulate, GAME, "greedy", "stay", swap_seats=True, rng=4)


def test_it_stops_once_the_interval_is_narrow_enough_and_sooner_when_one_side_dominates():
    found = RUN(precision=0.004)
    rate = found.win_rate
    assert 0.0038 < max(rate.high - rate.value, rate.value - rate.low) <= 0.004
    assert found.matches < enough_matches(0.004) / 2
    assert (found, found.caveats) == (RUN(matches=found.matches), ())


def test_where_it_stops_depends_on_the_seed_alone(tmp_path, monkeypatch):
    whole, path, play = RUN(precision=0.004, threads=1), tmp_path / "run", Job.play
    with ThreadPoolExecutor(3) as pool:
        assert RUN(precision=0.004, executor=pool) == RUN(precision=0.004, threads=3) == whole

    def interrupted(job, matches, *arguments):
        if matches.stop > whole.matches * 0.9:
            raise KeyboardInterrupt
        return play(job, matches, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "play", interrupted)
        with pytest.raises(KeyboardInterrupt):
            RUN(precision=0.004, checkpoint=path)
    assert RUN(precision=0.004, checkpoint=path) == RUN(precision=0.004, checkpoint=path) == whole
    with pytest.raises(vs.InputError, match="settings: precision"):
        RUN(precision=0.01, checkpoint=path)


def test_matches_is_then_a_limit_and_the_result_says_when_it_was_reached():
    found = RUN(precision=0.001, matches=501)
    assert found.matches == 501
    assert "limit of 501 matches, short of a precision of 0.001" in str(found)


@pytest.mark.parametrize("precision", [0, 2, "0.01", float("nan")])
def test_a_bad_precision_is_refused(precision):
    with pytest.raises(vs.InputError, match=r"precision must be a number from 1e-06 to 0\.5"):
        RUN(precision=precision)


@pytest.mark.parametrize("precision", [0.05, 0.02])
def test_the_interval_keeps_its_coverage(precision):
    """Exactly, by carrying the chance of each number of wins from look to look."""
    rates = np.linspace(0.005, 0.5, 100)[:, None]
    going, covered, played = np.ones_like(rates), np.zeros(len(rates)), 0
    while going.any():
        look = next_look(0, played + 1, precision)
        going = signal.fftconvolve(going, stats.binom.pmf(np.arange(look - played + 1), look - played, rates), axes=1)
        for wins in range(look + 1):
            if is_precise(min(wins, look - wins), look, precision):
                found = wilson(wins, look)
                covered += going[:, wins] * ((found.low <= rates) & (rates <= found.high)).ravel()
                going[:, wins] = 0
        played = look
    assert covered.min() > 0.93
    assert 0.945 < covered.mean() < 0.96
