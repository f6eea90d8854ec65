from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array

import volleysim as vs
from examples.pig import Pig
from volleysim.core import tally
from volleysim.core.chain import Chain, expectation

GAME = Pig(target=4)


def chain_of(gains, most=40):
    """A race to 4 in which a tie at the target plays on, with its states in no helpful order."""
    scores = [(first, second) for first in range(most) for second in range(most)]
    scores = [scores[at] for at in np.random.default_rng(0).permutation(len(scores))]
    number, steps = {score: at for at, score in enumerate(scores)}, np.zeros((len(scores),) * 2)
    for (first, second), at in number.items():
        if (max(first, second) < 4 or first == second) and first < most - 2:
            for (own, other), chance in gains.items():
                steps[at, number[first + own, second + other]] += chance
    start = 1.0 * (np.arange(len(scores)) == number[0, 0])
    return Chain(start, np.array(scores), csr_array(steps), np.ones((len(scores), 1)))


def test_steps_may_score_for_both_sides_or_for_neither():
    gains = {(0, 0): 0.2, (1, 1): 0.1, (2, 0): 0.3, (0, 1): 0.3, (1, 2): 0.1}
    known, paths = Counter(), {(0, 0, 0, 0): 1.0}
    for length in range(1, 60):
        paths, before = Counter(), paths
        for (first, second, last, halfway), reached in before.items():
            for (own, other), chance in gains.items():
                score, share = (first + own, second + other), reached * chance
                leader = np.sign(score[0] - score[1])
                known[tally.LEAD_CHANGES] += share * (leader * last < 0)
                settled = halfway or leader * (max(score) >= 2)
                if max(score) >= 4 and leader:
                    known.update({tally.WINS: share * (leader > 0), tally.COMEBACK: share * (leader != settled)})
                    known.update({tally.TOTAL_LENGTH: share * length, tally.EVENTS: share * length})
                else:
                    paths[*score, leader or last, settled] += share
    means = expectation(GAME, chain_of(gains), drama=True).means
    assert {column: means[column] for column in known} == pytest.approx(dict(known), abs=1e-12)


@pytest.mark.parametrize("chance", [1e-9, 2e-4])
def test_matches_that_are_too_long_are_refused(chance):
    with pytest.raises(vs.NotSolvableError, match="past 50,000 turns") as refusal:
        expectation(GAME, chain_of({(0, 0): 1 - chance, (1, 0): chance}, most=8))
    assert refusal.value.advice == "Use simulate."
