import pytest

import volleysim as vs
from volleysim.phases.exact import chain
from volleysim.running.exact import exact_result
from volleysim.running.pairing import Pairing


class Derived(vs.Championship):
    accelerated = False


@pytest.mark.parametrize("start", [(0, 0), (1, 2)])
def test_summing_the_hands_out_changes_no_figure(monkeypatch, start):
    fields = {"target": 5, "start": start, "sides": 3, "skills": ["power_spike", "double_block"], "hand_size": 1}

    def figures(game):
        return exact_result(Pairing.of(game, lambda view: view.options[view.score % 2], "random", True), True).figures

    tuned = figures(vs.Championship(**fields))
    monkeypatch.setattr(chain, "MAX_WORK", 0)
    lumped = figures(Derived(**fields))
    assert lumped.means == pytest.approx(tuned.means, abs=1e-12)
    assert lumped.scores == pytest.approx(tuned.scores, abs=1e-12)
    with pytest.raises(vs.NotSolvableError, match=r"moves \(the limit"):
        figures(Derived(**fields, win_by=2))
