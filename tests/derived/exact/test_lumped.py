import pytest

import volleysim as vs
from volleysim.derived.exact import chain
from volleysim.derived.exact import lumped as lumped_chain
from volleysim.running.exact import exact_result
from volleysim.running.pairing import Pairing


class Derived(vs.Championship):
    accelerated = False


@pytest.mark.parametrize(
    "more", [{}, {"start": (1, 2)}, {"target": 3, "win_by": 2}, {"target": 3, "scoring": "side_out"}]
)
def test_summing_the_hands_out_changes_no_figure(monkeypatch, more):
    game = Derived(**{"sides": 3, "skills": ["power_spike", "double_block"], "hand_size": 1, **more})

    def figures():
        return exact_result(Pairing.of(game, lambda view: view.options[view.score % 2], "random", True), True).figures

    by_hand = figures()
    monkeypatch.setattr(chain, "MAX_WORK", 0)
    lumped = figures()
    assert lumped.means == pytest.approx(by_hand.means, abs=1e-12)
    assert {score: lumped.scores.get(score, 0) for score in by_hand.scores} == pytest.approx(by_hand.scores, abs=1e-12)
    assert lumped.lengths[:30] == pytest.approx(by_hand.lengths[:30], abs=1e-12)
    monkeypatch.setattr(lumped_chain, "MAX_SIZE", 0)
    with pytest.raises(vs.NotSolvableError, match=r"moves \(the limit"):
        figures()
