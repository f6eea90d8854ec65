"""Rules are users' code, so each error names the phase and its arguments."""

import random
import re
from contextlib import suppress
from functools import partial

import pytest

import volleysim as vs
from volleysim.core.dice import Stream
from volleysim.core.replay import Log
from volleysim.engines import engine_of


def game_of(body, **fields):
    class Game(vs.PhasedGame):
        name, events = "sample", ("bust",)
        target: int = 3

        def begin(self):
            return self.turn(7)

        @vs.phase
        def turn(self, table, total):
            return body(self, table, total)

    return Game(**fields)


def then_score(step):
    def body(self, table, total):
        step(table)
        table.end_round(1)
        return self.turn(total)

    return body


def first(view):
    return view.options[0]


def play_live(game):
    engine_of(game).play_match((first, first), Stream(0), Log(game))


@pytest.mark.parametrize("use", [vs.solve, vs.simulate, play_live])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda *_: 1 // 0, r"raised ZeroDivisionError \(test_errors.py, line \d+\)"),
        (lambda *_: None, "returns None, which is not a phase. It must return the next one"),
        (lambda self, *_: self.turn, "which is not a phase. Call it"),
        (lambda self, *_: self.turn([1]), r"passes turn total=\[1\], which cannot be hashed"),
        (then_score(lambda table: table.choose(0, [])), "offers no option"),
        (then_score(lambda table: table.choose_together((1, 2), ())), "offers no option"),
        (then_score(lambda table: table.choose(0, {1, 2})), "Give the options in order"),
        (then_score(lambda table: table.choose(2, (1, 2))), "names the side 2"),
        (then_score(lambda table: table.choose(0, ([1], [2]))), "options=.*cannot be hashed"),
        (then_score(lambda table: table.choose(0, (1, 2), dice=[1])), r"dice=\[1\], which cannot be hashed"),
        (then_score(lambda table: table.choose(0, (1, 2), score=1)), "shows score, which every view has"),
        (then_score(lambda table: table.count("bost")), 'unknown event "bost". Did you mean "bust"'),
        (then_score(lambda table: table.end_match(2)), "ends the match for 2. The winner is side 0 or 1, or None"),
        (then_score(lambda table: table.end_match(True)), "ends the match for True"),
        (then_score(lambda table: table.store(3)), "names the store 3"),
        (then_score(lambda table: table.store("bag").__setitem__(1, [])), r'store\("bag"\)\[1\]=\[\], which cannot'),
        (then_score(lambda table: table.end_round(0.5)), "scores 0.5 points"),
        (then_score(lambda table: table.roll(0)), "rolls the die 0"),
        (then_score(lambda table: table.roll("2d6")), r"2d6 is table.roll\(6, 2\)"),
        (then_score(lambda table: table.choose((1, 2))), r"table.choose\(\) missing .*'options'$"),
        (then_score(lambda table: table.roll(([1], [2]))), "Its faces must be hashable"),
        (then_score(lambda table: table.roll({"hit": 0.5, "miss": 0.5})), "Its weights must be whole numbers"),
        (then_score(lambda table: table.roll({"hit": 0})), "Its weights must be whole numbers"),
        (then_score(lambda table: table.roll({1, 2})), "a list of its faces"),
        (then_score(lambda table: table.roll(6, -1)), "rolls -1 dice"),
        (then_score(lambda table: table.held.__setitem__(0, [])), r"held\[0\]=\[\], which cannot be hashed"),
    ],
)
def test_a_faulty_phase_is_named(use, body, message):
    with pytest.raises(vs.RulesError, match=rf"the phase turn\(total=7\) .*{message}"):
        use(game_of(body))


@pytest.mark.parametrize("test", [lambda throw: throw == 6, lambda throw: throw != 6, lambda throw: throw in (5, 6)])
def test_a_throw_that_is_compared_with_a_face_is_refused(test):
    with pytest.raises(vs.RulesError, match=r"turn\(total=7\) compares a throw with \d. A throw is a tuple"):
        vs.solve(game_of(then_score(lambda table: test(table.roll(6)))))


@pytest.mark.parametrize(
    "read",
    [lambda self, table: table.score[1], lambda self, table: table.held[0] or 1, lambda self, _: self.target - 2],
)
def test_a_phase_that_catches_everything_is_solved_like_any_other(read):
    def body(caught, self, table, total):
        points = 1
        with suppress(caught):
            points += read(self, table)
        table.end_round(points * (table.roll(2)[0] - 1))
        table.swap()
        return self.turn(total)

    careless, plain = (vs.solve(game_of(partial(body, caught))).value for caught in (BaseException, KeyError))
    assert careless == plain


@pytest.mark.parametrize("mark", [vs.phase, lambda method: method])
def test_a_misspelt_override_is_not_answered_with_the_published_figures(mark):
    class House(vs.Trolley):
        @mark
        def setle(self, table, offense, defense):
            return self.volley()

    with pytest.raises(vs.RulesError, match=r'House overrides no phase.*Did you mean "settle"'):
        House()


def test_a_field_that_is_declared_again_keeps_its_checks():
    class Second(vs.Trolley):
        next_offense: str = "Trailer"
        rerolls: int = 2

    assert Second().next_offense == "trailer"
    with pytest.raises(vs.RulesError, match=r'^next_offense must be .*Did you mean "alternate"'):
        Second(next_offense="alternating")
    with pytest.raises(vs.RulesError, match=r"^rerolls must be at least 0"):
        Second(rerolls=-1)


@pytest.mark.filterwarnings("ignore:Field name")
def test_a_name_that_is_a_field_is_refused_before_a_result_would_fail_to_save():
    class Typed(vs.PhasedGame):
        name: str = "typed"

    with pytest.raises(vs.RulesError, match="with no type"):
        Typed(target=3)


def test_the_users_own_traceback_is_kept():
    with pytest.raises(vs.RulesError) as raised:
        vs.solve(game_of(lambda *_: {}["missing"]))
    assert isinstance(raised.value.__cause__, KeyError)


def test_a_policys_error_is_not_blamed_on_the_phase():
    game = game_of(then_score(lambda table: table.choose(0, (1, 2))))
    with pytest.raises(ZeroDivisionError):
        engine_of(game).play_match((lambda view: 1 // 0, first), Stream(0), Log(game))


def test_a_phase_that_takes_its_own_luck_is_refused():
    luck = random.Random(0)
    with pytest.raises(vs.RulesError, match=r"turn\(total=7\) is not pure"):
        vs.simulate(game_of(then_score(lambda table: table.end_round(luck.randint(0, 1)))))


@pytest.mark.parametrize("use", [vs.solve, vs.simulate])
@pytest.mark.parametrize(
    ("body", "fields", "message"),
    [
        (lambda self, table, total: self.turn(total), {}, r"a round could never end: from the phase turn\(total=7\)"),
        (lambda self, table, total: self.turn(*table.roll(2)), {}, r"a round could never end: from the phase turn\("),
        (
            lambda self, table, total: table.end_round() or self.turn(0),
            {},
            r"a match could never end: from the phase turn\(",
        ),
        (
            lambda self, table, total: table.end_round(1, 1) or self.turn(7),
            {},
            r"a match could never end: from the phase turn\(total=7\) at 0-0",
        ),
        (then_score(lambda table: table.swap()), {"win_by": 2}, "a match could never end: .* Lower win_by"),
    ],
)
def test_what_can_never_end_is_refused(use, body, fields, message):
    with pytest.raises(vs.RulesError, match=message):
        use(game_of(body, **fields))


def waiting(self, table, total):
    """Whoever stops gives the other side a point."""
    if table.choose(0, ("wait", "stop")) == "stop":
        table.end_round(0, 1)
    table.swap()
    return self.turn(total)


def test_best_play_that_stalls_is_refused_and_so_are_policies_that_do():
    game = game_of(waiting)
    with pytest.raises(vs.NotSolvableError, match=r"keep play coming back to the phase turn\(total=7\) for ever"):
        vs.solve(game)
    with pytest.raises(vs.PolicyError, match="a round may never end"):
        vs.evaluate(game, first, first)
    with pytest.raises(vs.RulesError, match="a round of match 0 had not ended"):
        vs.simulate(game, first, first, matches=1)
    assert vs.evaluate(game, "random", "random", swap_seats=True).win_rate.value == pytest.approx(0.5)


def test_a_pass_that_nobody_wants_does_not_stop_the_solver():
    def body(self, table, total):
        if table.choose(0, ("pass", "roll")) == "roll":
            table.end_round(table.roll((0, 1))[0])
        table.swap()
        return self.turn(total)

    assert vs.solve(game_of(body, target=1)).value == pytest.approx(2 / 3, abs=1e-12)


def counting(grown):
    def body(self, table, total):
        if table.roll(2) == (1,):
            table.end_round(table.choose(0, (1, 2)))
            table.swap()
        return self.turn(grown(total))

    return body


@pytest.mark.parametrize("grown", [lambda n: n + 1, lambda n: n * n, lambda n: (*n, 1) if isinstance(n, tuple) else ()])
def test_an_argument_without_bound_is_named(grown):
    with pytest.raises(vs.NotSolvableError, match="the argument total of the phase turn grows without bound"):
        vs.solve(game_of(counting(grown)))


def test_a_held_value_without_bound_is_named():
    def gather(table):
        table.held[0] = (table.held[0] or 0) + 1

    with pytest.raises(vs.NotSolvableError, match=r"table.held grows without bound.*turn\(total=7\)"):
        vs.solve(game_of(then_score(gather)))


def test_a_game_too_large_to_solve_is_simulated_and_says_why():
    def body(self, table, total):
        while table.roll(6) != (6,):
            pass
        table.end_round(table.choose(0, (1, 2)))
        table.swap()
        return self.turn(total)

    game = game_of(body)
    result = vs.simulate(game, rng=0)
    assert (result.policies, result.engine) == (("random", "random"), "readable")
    assert re.search(r"too large to solve.*turn\(total=7\).*far slower", result.notice)
    assert vs.simulate(game, lambda view: 2, first, matches=20, rng=0).wins == 20
    with pytest.raises(vs.NotSolvableError, match='"optimal" needs a solution'):
        vs.simulate(game, "optimal")


def test_a_class_without_its_parts_is_told_what_it_lacks():
    class Nameless(vs.PhasedGame):
        target: int = 3

    class Idle(Nameless):
        name = "idle"

    class Loose(Idle):
        events = "bust"

    with pytest.raises(vs.RulesError, match="Nameless has no name"):
        Nameless()
    with pytest.raises(vs.RulesError, match=r"needs a method begin"):
        vs.solve(Idle())
    with pytest.raises(vs.RulesError, match="events must be a tuple"):
        Loose()
    with pytest.raises(vs.RulesError, match="target must be at least 1"):
        Idle(target=0)


def test_luck_from_the_random_module_is_found_on_a_rare_branch():
    def step(table):
        if table.roll(20, 3) == (20, 20, 20):
            table.end_round(random.randint(1, 6))

    with pytest.raises(vs.RulesError, match="is not pure"):
        vs.solve(game_of(then_score(step)))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda self, table, total: self.turn(table, total), "passes itself the table"),
        (lambda self, table, total: waiting(self, total), "If that is a phase, mark it @vs.phase"),
        (then_score(lambda table: table.choose(0, (0, False))), "two compare equal"),
        (then_score(lambda table: {0: 1}[table.score[0]]), "The score was 1-0"),
    ],
)
def test_a_newcomers_slip_is_named(body, message):
    with pytest.raises(vs.RulesError, match=message):
        vs.solve(game_of(body))


def test_what_a_phase_or_a_field_cannot_be_is_refused():
    class Paying(vs.PhasedGame):
        name = "paying"
        target: int = 3
        pay: dict[int, int] = {1: 2}  # noqa: RUF012

    with pytest.raises(vs.RulesError, match="the field pay cannot be hashed"):
        Paying()
    with pytest.raises(vs.RulesError, match="keyword-only"):
        vs.phase(lambda self, table, *, double=False: None)


def test_exploding_dice_are_simulated():
    def body(self, table, total):
        (face,) = table.roll(6)
        if face < 6:
            table.end_round(total + face)
        return self.turn(total + 6)

    assert "grow without bound" in vs.simulate(game_of(body), matches=5).notice


@pytest.mark.parametrize("passing", [lambda table: None, lambda table: table.end_round()])
def test_best_play_does_not_wait_when_waiting_ties_with_winning(passing):
    def body(self, table, total):
        if table.choose(0, ("pass", "shoot")) == "pass":
            passing(table)
        else:
            table.end_round(table.roll((0, 1))[0])
        return self.turn(total)

    game = game_of(body)
    for policy in "optimal", vs.best_response(game, "random"):
        assert vs.evaluate(game, policy, "random").length.mean.value == pytest.approx(6)
