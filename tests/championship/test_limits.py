import pytest

import volleysim as vs
from volleysim.championship.accelerator.exact.induction import Induction
from volleysim.engines import engine_of

LONG = vs.Championship(target=1000, win_by=10)


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: vs.tournament(LONG, matches=100), "too large for exact answers"),
        (lambda: vs.evaluate(LONG.replace(hand_size=0)), "1,000,000 scores"),
    ],
)
def test_rules_past_a_limit_are_refused_before_anything_is_solved(work, cause, monkeypatch):
    monkeypatch.setattr(Induction, "__init__", lambda *arguments: pytest.fail("the work began"))
    with pytest.raises(vs.NotSolvableError, match=cause):
        work()


def test_a_long_deuce_with_cards_is_simulated_unless_exact_figures_are_insisted_on():
    game = vs.Championship(target=1, win_by=7, hands=(("power_spike", "double_block"),) * 2)
    quick = vs.sweep(game, {"target": [1]}, matches=1000, rng=0)
    assert quick.method == "simulate"
    assert "deuce would take minutes" in quick.note
    engine_of(game).check_limits(vs.policies.Optimal(), exact=True)
    engine_of(game).check_limits(vs.policies.Eager(), exact="quickly")


def test_cards_with_too_many_different_effects_are_refused_before_they_fill_the_memory():
    skills = [
        vs.Skill(
            name=f"card {at}",
            effects=[vs.Effect(roll="pass", black_dice=0, bonus=bonus - 3 * at) for bonus in range(3)]
            + [vs.Effect(roll="attack", black_dice=0, bonus=bonus - 3 * at) for bonus in range(3)]
            + [vs.Effect(roll="block", black_dice=0, bonus=bonus + 2 * at) for bonus in range(2)],
        )
        for at in range(11)
    ]
    with pytest.raises(vs.NotSolvableError, match="values of cards to hold at once"):
        vs.solve(vs.Championship(skills=[*skills, "double_block"], hand_size=3, target=1))
