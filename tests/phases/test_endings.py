"""Matches that end their own way. Each known value comes from a solver that shares nothing with this one."""

import pytest

import volleysim as vs
from volleysim.testing import check_game


class Penalty(vs.Trolley):
    """A derail costs offense a point."""

    def settle(self, table, offense, defense):
        if self.outcome(offense, defense)[0] != "derail":
            return super().settle(offense, defense)
        table.count("derail")
        table.end_round(-1)
        table.swap()
        return self.volley()


class TwoDicePig(vs.PhasedGame):
    name = "two_dice_pig"
    target: int = 100

    def begin(self):
        return self.throw(0)

    @vs.phase
    def throw(self, table, total):
        low, high = table.roll(6, 2)
        if low == 1:
            return self.bank(-self.target if high == 1 else 0)
        total = min(total + low + high, self.target)
        return self.decide(total) if total < self.target else self.bank(total)

    @vs.phase
    def decide(self, table, total):
        return self.throw(total) if table.choose(0, ("roll", "hold"), total=total) == "roll" else self.bank(total)

    @vs.phase
    def bank(self, table, points):
        table.end_round(points)
        table.swap()
        return self.throw(0)


class Rallies(vs.PhasedGame):
    """The first seat wins a rally three times in five."""

    name = "rallies"
    target: int = 21
    win_by: int = 2

    def begin(self):
        return self.rally()

    def worth(self, table):
        return 1

    @vs.phase
    def rally(self, table):
        worth = self.worth(table)
        table.end_round(*((worth, 0) if table.roll(5)[0] <= 3 else (0, worth)))
        return self.rally()


def rallies(worth, **fields):
    return type("Varied", (Rallies,), {"worth": lambda self, table: worth(table), "__module__": __name__})(**fields)


class ThreeTokens(vs.PhasedGame):
    """Nobody can score once both are out of tokens."""

    name = "three_tokens"
    target: int = 3

    def begin(self):
        return self.turn()

    @vs.phase
    def turn(self, table):
        used = table.held[0] or 0
        hit = int(used < 3 and table.roll(2) == (1,))
        table.held[0] = used + hit
        table.end_round(hit)
        table.swap()
        return self.turn()


class LastTurn(vs.PhasedGame):
    """The seats flip a coin for a point in turn, and have as many turns each. A tie plays on."""

    name, ends_at_target = "last_turn", False
    target: int = 5

    def begin(self):
        return self.turn(False)

    @vs.phase
    def turn(self, table, second):
        table.end_round(table.roll((0, 1))[0])
        own, other = table.score
        if second and max(own, other) >= self.target and own != other:
            return table.end_match(0 if own > other else 1)
        table.swap()
        return self.turn(not second)


@pytest.mark.parametrize(
    ("game", "value"),
    [
        pytest.param(vs.Trolley(target=None, round_limit=10, on_tie="draw"), 0.5629106286, marks=pytest.mark.slow),
        pytest.param(vs.Trolley(target=None, round_limit=10), 0.5704938286, marks=pytest.mark.slow),
        (vs.Trolley(target=11, win_by=3, score_cap=13), 0.5536943939),
        (Penalty(target=10), 0.5484518016),
        pytest.param(TwoDicePig(), 0.5195588939, marks=pytest.mark.slow),
        (Rallies(score_cap=30), 0.9085910171),
        (rallies(lambda table: 2 if table.score == (29, 29) else 1), 0.9085910171),
        (rallies(lambda table: 2 if table.round == 58 else 1), 0.9085910171),
        (ThreeTokens(), 46 / 81),
        (LastTurn(), 0.5),
    ],
)
def test_known_values_are_solved_and_simulated(game, value):
    assert vs.solve(game).value == pytest.approx(value, abs=1e-9)
    simulated = vs.simulate(game, "optimal", "optimal", matches=40_000, rng=0)
    assert simulated.engine != "readable"
    assert simulated.win_rate.value == pytest.approx(value, abs=4 * 0.5 / 200)


def test_tokens_that_can_run_out_before_the_end_are_refused():
    with pytest.raises(vs.RulesError, match=r"a match could never end: from the phase turn\(\)"):
        vs.solve(ThreeTokens(target=4))


def test_a_match_that_no_phase_ends_is_refused():
    class Endless(Rallies):
        ends_at_target = False

    with pytest.raises(vs.RulesError, match=r"no phase calls table.end_match"):
        vs.solve(Endless())


def test_a_last_turn_is_played_alike_by_every_engine():
    assert "kernel" in check_game(LastTurn(), ["random"], matches=100)


@pytest.mark.parametrize(
    ("worth", "cause"),
    [
        (lambda table: 1 + table.score[0] % 3 // 2, "endless scores"),
        (lambda table: 1 + (table.round % 3 == 0), "endless rounds"),
        (lambda table: table.roll((-1, 1, 1))[0], "rise and fall"),
    ],
)
def test_what_tells_endless_scores_or_rounds_apart_is_simulated(worth, cause):
    game = rallies(worth, target=3, win_by=3)
    with pytest.raises(vs.NotSolvableError, match=cause):
        vs.solve(game)
    result = vs.simulate(game, matches=50, rng=0)
    assert (result.engine, cause in result.notice) == ("readable", True)


def test_rounds_that_the_race_bounds_can_all_be_told_apart():
    by_round = rallies(lambda table: 1 + table.round % 2, target=4, win_by=1)
    by_score = rallies(lambda table: 1 + (sum(table.score) % 3 == 1), target=4, win_by=1)
    assert vs.solve(by_round).value == pytest.approx(vs.solve(by_score).value, abs=1e-12)


def test_a_phase_may_fail_at_a_score_that_never_comes():
    even = rallies(lambda table: {0: 2, 2: 2}[table.score[0]], target=4, win_by=1)
    assert vs.solve(even).value == pytest.approx(0.6**2 * (1 + 2 * 0.4))


def test_hit_points_have_the_same_drama_with_end_match_as_in_a_race():
    class Race(vs.PhasedGame):
        name = "fight"
        target: int = 12

        def begin(self):
            return self.strike()

        @vs.phase
        def strike(self, table):
            (face,) = table.roll(4)
            table.end_round(*((0, -2) if face == 1 else (face, 0)))  # A 1 heals.
            return self.check()

        @vs.phase
        def check(self, table):
            table.swap()
            return self.strike()

    class Knockout(Race):
        ends_at_target = False

        def check(self, table):
            return table.end_match(0) if table.score[0] >= self.target else super().check(table)

    race, knockout = (vs.balance(game(), metrics="all").metrics for game in (Race, Knockout))
    for name in "first_seat", "blowout", "close_finish", "comeback", "lead_changes":
        assert knockout[name].value == pytest.approx(race[name].value, abs=1e-9)
    assert 0 < race["blowout"].value < 0.5


def test_a_draw_is_half_a_win_and_what_follows_the_end_still_counts():
    class Toss(vs.PhasedGame):
        name, events = "toss", ("handshake",)
        target: int = 3

        def begin(self):
            return self.toss()

        @vs.phase
        def toss(self, table):
            table.swap()
            table.end_match(table.roll((None, None, 1, 1, 0))[0])
            table.count("handshake")

    result = vs.evaluate(Toss())
    assert (result.win_rate.value, result.draw_rate.value) == pytest.approx((0.6, 0.4))
    assert (result.events["value"]["handshake"], result.length.mean.value) == pytest.approx((1, 0))
    winners = [vs.replay(Toss(), rng=0, match=match).winner for match in range(30)]
    simulated = vs.simulate(Toss(), matches=30, rng=0)
    assert (simulated.wins, simulated.draw_rate.value) == (winners.count(0), pytest.approx(winners.count(None) / 30))
    assert set(winners) == {0, 1, None}
