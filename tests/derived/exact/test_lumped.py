import pytest

import volleysim as vs
from volleysim.derived.exact import limits
from volleysim.running.exact import exact_result
from volleysim.running.pairing import Pairing


class Derived(vs.Championship):
    accelerated = False


class Forfeits(vs.Championship):
    """Whoever is blocked with no card left loses at once. Losing at the pass costs a point."""

    @vs.phase
    def lose_rally(self, table, roll, served):
        if roll == "attack" and not table.held[0]:
            return table.end_match(1 if served else None)
        if roll != "pass":
            return super().lose_rally(roll, served)
        table.end_round(-1, 0)
        table.swap()
        return self.serve()


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        (Derived, {}),
        (Derived, {"start": (1, 2)}),
        (Derived, {"target": 3, "win_by": 2}),
        (Derived, {"target": 3, "scoring": "side_out"}),
        (Derived, {"target": None, "round_limit": 4}),
        (Forfeits, {"target": 2, "lowest_score": -1}),
    ],
)
def test_summing_the_hands_out_changes_no_figure(monkeypatch, kind, more):
    game = kind(**{"sides": 3, "skills": ["power_spike", "double_block"], "hand_size": 1, **more})

    def figures(by_entry, lumped):
        monkeypatch.setattr(limits, "following_moves", lambda space: (by_entry, lumped))
        return exact_result(Pairing.of(game, lambda view: view.options[view.score % 2], "random", True), True).figures

    by_hand, lumped = figures(1, 2), figures(2, 1)
    assert lumped.means == pytest.approx(by_hand.means, abs=1e-12)
    assert {end: lumped.finishes.get(end, 0) for end in by_hand.finishes} == pytest.approx(by_hand.finishes, abs=1e-12)
    assert lumped.lengths[:4] == pytest.approx(by_hand.lengths[:4], abs=1e-12)
    with pytest.raises(vs.NotSolvableError, match=r"moves \(the limit"):
        figures(1e20, 1e20)
