import numpy as np
import pytest

import volleysim as vs
from volleysim.derived.exact import limits
from volleysim.derived.exploring import product
from volleysim.engines import engine_of

CARDS = {"sides": 3, "reception_dice": 2, "black_die": (0, 3), "skills": ["power_spike", "lucky_shot", "double_block"]}


@pytest.mark.parametrize("rules", [{}, {"win_by": 2}, {"refresh": "rally"}])
def test_hands_that_are_solved_a_few_at_a_time_and_not_kept_give_the_accelerators_figures(monkeypatch, rules):
    class Derived(vs.Championship):
        accelerated = False

    for module, name in (product, "KEPT_MOVES"), (limits, "BATCH_BYTES"):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(product, "_PIECE_NODES", 2000)
    derived, tuned = (kind(**CARDS, hand_size=2, target=2, **rules) for kind in (Derived, vs.Championship))
    assert engine_of(derived).pick_matrix().chances == pytest.approx(engine_of(tuned).pick_matrix().chances, abs=1e-12)
    hand = "power_spike", "lucky_shot"
    for ask in (
        lambda game: vs.exploitability(game, "eager"),
        lambda game: vs.evaluate(game, "eager", "random").length.mean.value,
        lambda game: (game.advise(roll="attack", value=2, skips=(), hand=hand, other_hand=hand).win_chance).tolist(),
    ):
        assert ask(derived) == pytest.approx(ask(tuned), abs=1e-11)


class Seesaw(vs.PhasedGame):
    """Side 0 keeps the turn. It may give a point back, which it can always make up again."""

    name = "seesaw"
    target: int = 3

    def begin(self):
        return self.turn()

    @vs.phase
    def turn(self, table):
        table.end_round(table.choose(0, (-1, 1)))
        return self.turn()


def test_a_sure_win_is_taken_though_going_round_in_circles_looks_as_good():
    result = vs.evaluate(Seesaw())
    assert (result.win_rate.value, result.length.mean.value) == (1, 3)


def test_a_side_that_can_put_off_losing_for_ever_is_reported():
    class Spoiler(Seesaw):
        @vs.phase
        def turn(self, table):
            table.end_round(table.choose(1, (1, -1)))
            return self.turn()

    with pytest.raises(vs.NotSolvableError, match="may never end"):
        vs.solve(Spoiler())


def test_a_round_that_only_counts_for_ever_is_refused():
    class Counting(vs.PhasedGame):
        name, events = "counting", ("again",)
        target: int = 2

        def begin(self):
            return self.deal()

        @vs.phase
        def deal(self, table):
            table.held[0] = table.roll(2)[0]
            return self.turn()

        @vs.phase
        def turn(self, table):
            table.count("again")
            if table.held[0] == 1:
                table.end_round(1)
            return self.turn()

    with pytest.raises(vs.RulesError, match="a round could never end"):
        vs.solve(Counting())


class Gift(vs.Championship):
    """Before each serve, the server may take a point for nothing."""

    events = ("gift",)

    @vs.phase
    def serve(self, table):
        if table.choose(0, ("serve", "gift"), roll="gift") == "serve":
            return super().serve(table)
        table.count("gift")
        table.end_round(1)
        return self.serve()


def test_the_bot_that_stands_in_for_best_play_uses_a_house_rules_new_option():
    game = Gift(**CARDS, hand_size=2, target=1000, win_by=2)
    with pytest.raises(vs.NotSolvableError, match="too large to solve"):
        vs.solve(game)
    result = vs.simulate(game, matches=10, rng=0)
    assert result.policies == ("lookahead", "lookahead")
    assert result.events["value"]["gift"] == 1000


def test_published_rules_that_are_too_large_to_solve_have_a_stand_in_too():
    assert engine_of(vs.Trolley(target=300)).usual_policy() == "expected_points"


def test_advice_under_a_round_limit_needs_the_round():
    class Coin(Seesaw):
        @vs.phase
        def turn(self, table):
            bold = table.choose(0, (False, True))
            table.end_round(3 * (table.roll(4)[0] == 1) if bold else 1)
            table.swap()
            return self.turn()

    game = Coin(target=None, round_limit=2, on_tie="draw")
    last = game.advise(score=(0, 1), round=1)
    assert dict(zip(last.option, last.win_chance, strict=True)) == pytest.approx({False: 0.5, True: 0.25})
    with pytest.raises(vs.InputError, match="round"):
        game.advise(score=(0, 1))
    chances = engine_of(game).win_chances(vs.replay(game, rng=0))
    assert np.allclose(chances, [0.5, 0.5, 0.5])
