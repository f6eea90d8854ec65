import pytest
from hypothesis import given, settings

import volleysim as vs
from examples.pig import Pig
from tests.studies.games import DOORS, Maze, Shootout, mazes

PIG = Pig(target=50)


@settings(max_examples=settings().max_examples // 5)
@given(mazes())
def test_taken_agrees_with_simulation(game):
    frame = vs.choices(game).to_frame()
    taken = frame.groupby("option")["taken"].sum()
    exact, played = vs.evaluate(game).events, vs.simulate(game, matches=20_000, rng=0, threads=1).events
    for door in DOORS:
        assert taken[door] == pytest.approx(exact.loc[door, "value"], abs=1e-9)
        # Twice the 95% interval's width is almost eight standard errors.
        assert abs(taken[door] - played.loc[door, "value"]) <= played.loc[door, "high"] - played.loc[door, "low"]
    assert frame.groupby("option")["offered"].sum().to_numpy() == pytest.approx(taken.sum(), abs=1e-9)


def test_it_says_when_an_option_is_taken():
    def hold_at_ten(view):
        return "hold" if view.turn_total >= 10 else "roll"

    found = vs.choices(PIG, policy=hold_at_ten)
    assert found.to_frame().set_index("option")["when"].to_dict() == {
        "roll": "mostly when the turn total is 9 or less",
        "hold": "mostly when the turn total is 10 or more",
    }
    assert '"hold_at_ten"' in found.note


def test_it_names_what_is_never_taken():
    found = vs.choices(Pig(target=10))
    assert found.never_taken == (("throw", "hold"),)
    assert 'never takes "hold"' in found.note


def test_each_row_is_worth_what_barring_it_costs():
    worth = vs.choices(PIG, worth=True).to_frame().set_index("option")["worth"]
    for name in "roll", "hold":
        assert worth[name] == vs.worth(PIG, never=lambda view, option, name=name: option == name).value
    assert worth["roll"] > worth["hold"] > 0


def test_an_option_that_is_never_taken_is_worth_something_as_a_threat():
    class Dare(Shootout):
        @vs.phase
        def kick(self, table):
            point = table.roll(2)[0] == 1
            if table.choose(0, ("fair", "cheat", "bow")) == "cheat":
                point = table.choose(1, ("ignore", "object")) == "ignore"
            else:
                table.choose(1, ("ignore", "object"), harmless=True)
            table.end_round(int(point), int(not point))
            return self.kick()

    found = vs.choices(Dare(target=1), worth=True).to_frame().set_index("option")
    assert found.loc[["object", "bow"], "taken"].tolist() == [0, 0]
    assert found.loc[["object", "bow"], "worth"].tolist() == pytest.approx([0.25, 0])


def test_each_side_of_a_secret_choice_has_its_rows():
    frame = vs.choices(Shootout()).to_frame()
    assert frame["decision"].value_counts().to_dict() == {"kick, in turn": 3, "kick, out of turn": 3}
    assert (frame["taken"] / frame["offered"]).to_numpy() == pytest.approx(1 / 3)
    assert set(frame["when"]) == {"at random"}


def test_trolley_groups_its_keeps():
    game = vs.Trolley(target=3, sides=4, offense_dice=2, defense_dice=1)
    frame = vs.choices(game).to_frame()
    assert set(frame["option"][frame["decision"] == "offense"]) == {
        "keep every die",
        "re-roll one die",
        "re-roll two dice",
    }
    assert frame.groupby("decision")["taken"].sum().to_numpy() == pytest.approx(vs.evaluate(game).length.mean.value)


def test_of_many_options_only_the_commonest_get_a_row():
    class Bid(Shootout):
        @vs.phase
        def kick(self, table):
            table.end_round(int(table.roll(2)[0] == 1 and table.choose(0, range(40)) == 33))
            table.swap()
            return self.kick()

    found = vs.choices(Bid())
    assert (len(found.to_frame()), len(found.never_taken), found.to_frame()["option"][0]) == (16, 39, "choose 33")


def test_a_game_with_no_solution_is_counted_in_matches_that_its_seed_repeats():
    game = vs.Duel(target=2)
    found = vs.choices(game, policy="random", matches=2, rng=1)
    frame = found.to_frame()
    assert ((frame["taken_low"] <= frame["taken"]) & (frame["taken"] <= frame["offered"])).all()
    assert '2 matches of "random" against itself (seed 1)' in found.note
    assert frame.equals(vs.choices(game, policy="random", matches=2, rng=1).to_frame())
    assert game.caveat() in found._repr_html_().replace("&#39;", "'")
    with pytest.raises(vs.NotSolvableError):
        vs.choices(game, worth=True)


def test_simulated_counts_cover_the_exact_ones():
    class Vast(Maze):
        @vs.phase
        def room(self, table, number, seat):
            table.roll(100, 10)
            return super().room(table, number, seat)

    exact = vs.choices(Maze(), policy="random").to_frame().set_index(["decision", "option"])["taken"]
    found = vs.choices(Vast(), policy="random", matches=300, rng=0).to_frame().set_index(["decision", "option"])
    assert (abs(found["taken"] - exact[found.index]) < found["taken_high"] - found["taken_low"]).all()


def test_a_trait_that_raises_shows_its_error_and_the_view():
    class Odd(Pig):
        def view_traits(self, view):
            return {"the ratio": view.turn_total / view.score}

    with pytest.raises(vs.RulesError, match=r"(?s)view_traits raised ZeroDivisionError.*turn_total=") as raised:
        vs.choices(Odd(target=50))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
