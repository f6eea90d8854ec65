"""House rules, accelerators, tables that travel between rules, and advice."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import volleysim as vs
from examples.pig import Pig
from volleysim.engines import engine_of
from volleysim.phases.table import Decision
from volleysim.phases.view import view_of

SMALL = {"target": 4, "sides": 4, "offense_dice": 3, "defense_dice": 1, "points": {2: 1, 3: 2}}


class Consolation(vs.Trolley):
    events = ("consolation",)

    def settle(self, table, offense, defense):
        if self.outcome(offense, defense)[0] != "derail":
            return super().settle(offense, defense)
        table.count("derail")
        table.count("consolation")
        table.end_round(0, 1)
        table.swap()
        return self.volley()


class Duel(vs.PhasedGame):
    """Rock, paper, scissors, where rock pays double."""

    name = "hands"
    target: int = 2

    def begin(self):
        return self.show()

    @vs.phase
    def show(self, table):
        signs = "rock", "paper", "scissors"
        own, other = map(signs.index, table.choose_together(signs, signs))
        table.end_round(*((1 + (a == 0)) * ((a - b) % 3 == 1) for a, b in ((own, other), (other, own))))
        table.end_round(*table.roll((0, 1)))
        table.swap()
        return self.show()


def test_a_game_that_says_nothing_still_numbers_its_rounds_and_spells_its_hands():
    assert "\n  2  Score " in str(vs.replay(Duel(), rng=0))
    view = view_of(Duel(), Decision("bid", 0, (2, 10), (), False), (0, 0), (frozenset({10, 2}), ()))
    assert Duel().describe_view(view) == "Bid (held: 2 10; other held: nothing)."


def test_a_house_rule_is_the_field_that_it_imitates():
    house, field = Consolation(**SMALL), vs.Trolley(**SMALL, defense_points={"derail": 1})
    assert vs.solve(house).value == pytest.approx(vs.solve(field).value, abs=1e-12)
    assert vs.solve(house).value != pytest.approx(vs.solve(vs.Trolley(**SMALL)).value, abs=1e-4)
    result = vs.simulate(house, "rulebook", "greedy", matches=2000, rng=0)
    events = result.events["value"]
    assert (result.engine, events["consolation"]) == ("derived", events["derail"])
    assert len(vs.testing.check_game(house)) == 7


@pytest.mark.parametrize("part", ["settle", "begin", "outcome", "volley", "event_names"])
def test_overriding_any_part_of_the_play_leaves_the_accelerator(part):
    def same(self, *arguments):
        return getattr(vs.Trolley, part)(self, *arguments)

    game = type("Same", (vs.Trolley,), {part: same, "__module__": __name__})(**SMALL)
    assert vs.simulate(game, matches=10).engine == "derived"


def test_a_subclass_that_only_sets_fields_keeps_the_accelerator():
    class Short(vs.Trolley):
        title = "Short Trolley"
        target: int = 3

    assert vs.simulate(Short(), matches=10).engine == "accelerator"


@pytest.mark.parametrize("stock", [vs.Trolley, vs.Championship, Pig])
@pytest.mark.parametrize("use", [vs.solve, vs.simulate, vs.evaluate, vs.balance])
def test_overriding_play_match_is_refused_with_the_way_to_go(stock, use):
    class Mine(stock):
        def play_match(self, players, dice, log):
            log.end_step((self.target, 0))

    with pytest.raises(vs.RulesError, match=r"Mine overrides play_match.*Override a phase in its place: \w+"):
        use(Mine())


def test_tables_travel_between_the_accelerator_and_a_house_rule():
    stock, house = vs.Trolley(**SMALL), Consolation(**SMALL)
    careless = vs.with_mistakes("rulebook", 0.2)
    for made_for, played_on in (stock, house), (house, stock):
        table = pickle.loads(pickle.dumps(vs.tabulate(made_for, careless)))
        figures = [vs.evaluate(played_on, policy, "safe").win_rate.value for policy in (table, careless)]
        assert figures[0] == pytest.approx(figures[1], abs=1e-12)


def test_a_table_that_lacks_a_score_or_a_choice_is_refused():
    with pytest.raises(vs.PolicyError, match="table for other rules"):
        vs.simulate(Consolation(**SMALL | {"target": 6}), vs.solve(vs.Trolley(**SMALL)).policy)
    with pytest.raises(vs.PolicyError, match="table for other rules"):
        vs.simulate(Pig(target=12), vs.solve(Pig(target=10)).policy)


def test_a_secret_choice_is_solved_as_a_matrix_game():
    solution = vs.solve(Duel())
    assert all(0 < share < 1 for shares in solution.picks.values() for share in shares)
    values = engine_of(Duel()).pick_values()
    assert [values[sign] for sign in solution.picks] == [pytest.approx((solution.value, 1 - solution.value))] * 3
    assert vs.exploitability(Duel(), lambda view: "rock") > 0.4


def test_match_i_of_a_seed_is_the_same_in_a_replay_a_sample_and_on_an_executor():
    game, careless = Pig(target=20), vs.with_mistakes("optimal", 0.2)
    sample = vs.sample(game, careless, "random", matches=300, rng=4, swap_seats=True)
    for match in 0, 77, 299:
        replay = vs.replay(game, careless, "random", rng=4, match=match, swap_seats=True)
        assert (*replay.score, replay.length) == tuple(sample.loc[match, ["score_0", "score_1", "length"]])
    with ThreadPoolExecutor(2) as pool:
        result = vs.simulate(game, careless, "random", matches=300, rng=4, swap_seats=True, executor=pool)
    assert result.wins == (sample["winner"] == sample["a_seat"]).sum()


def test_advice_finds_the_position_and_says_what_is_missing():
    game = Pig(target=30)
    advice = game.advise(turn_total=20, score=(0, 29))
    assert list(advice["option"]) == ["roll", "hold"]
    assert advice["win_chance"][1] == pytest.approx(1 - vs.solve(game).by_score[29, 20], abs=1e-12)
    for position, message in (
        ({}, "Give turn_total too"),
        ({"turn_totl": 3}, 'Did you mean "turn_total"'),
        ({"turn_total": 1}, "no such choice has turn_total=1. It can be 2, 3"),
        ({"turn_total": 2, "score": (30, 0)}, "already over"),
    ):
        with pytest.raises(vs.InputError, match=message):
            game.advise(**position)


def test_restricting_best_play_is_best_play_in_the_game_without_that_option():
    def reroll_on_defense(view, option):
        return view.role == "defense" and option != view.dice

    class StandPat(vs.Trolley):
        def answer(self, table, declared, dice, offense_dice, rerolls):
            barred = table.held[1] == "barred"
            return (
                self.reroll_offense(declared, dice, offense_dice, rerolls)
                if barred
                else super().answer(declared, dice, offense_dice, rerolls)
            )

        def begin(self):
            return self.mark()

        @vs.phase
        def mark(self, table):
            table.held[0] = "barred"
            return self.volley()

    game, policy = vs.Trolley(**SMALL), vs.restrict("optimal", never=reroll_on_defense)
    worst = vs.evaluate(game, policy, vs.best_response(game, policy))
    assert worst.policies[0] == "optimal without reroll_on_defense"
    assert worst.win_rate.value == pytest.approx(vs.solve(StandPat(**SMALL)).value, abs=1e-12)
    assert worst.win_rate.value < vs.solve(game).value - 0.01


BIDS = [(count, face) for count in (1, 2) for face in (1, 2, 3)]


class LiarsDice(vs.PhasedGame):
    """One die each. A choice shows only the chooser's own."""

    name = "liars_dice"
    target: int = 1

    def begin(self):
        return self.shake()

    @vs.phase
    def shake(self, table):
        return self.speak(table.roll(3)[0], table.roll(3)[0], None)

    @vs.phase
    def speak(self, table, mine, theirs, bid):
        options = BIDS if bid is None else ["liar", *(higher for higher in BIDS if higher > bid)]
        said = table.choose(0, options, die=mine, bid=bid)
        if said != "liar":
            table.swap()
            return self.speak(theirs, mine, said)
        true = (mine, theirs or table.store("cup")[1]).count(bid[1]) >= bid[0]
        table.end_round(int(not true), int(true))
        return self.shake()


class InCups(LiarsDice):
    def shake(self, table):
        table.store("cup")[0], table.store("cup")[1] = *table.roll(3), *table.roll(3)
        return self.speak(None, None, None)

    def speak(self, table, mine, theirs, bid):
        following = super().speak(table, table.store("cup")[0], None, bid)
        return self.speak(None, None, following.arguments["bid"]) if following.name == "speak" else following


@pytest.mark.parametrize(("game", "hidden"), [(LiarsDice(), ("theirs",)), (InCups(), ("cup",)), (Pig(target=20), ())])
def test_a_headline_names_what_best_play_sees_and_a_choice_does_not_show(game, hidden):
    solution = vs.solve(game)
    assert solution.sees == hidden
    assert all(name in str(solution) and name in str(vs.evaluate(game)) for name in hidden)
