"""Dice of any faces, and values that compare equal but are not the same."""

import enum
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from volleysim.testing import check_game

Symbol = enum.IntEnum("Symbol", "SKULL SWORD SHIELD COIN STAR MOON")
Pair = namedtuple("Pair", "only")


@dataclass(frozen=True)
class Card:
    worth: object


ONES = [1, 1.0, True, Symbol.SKULL, Fraction(1), 0, 0.0, -0.0, False]
WRAPPERS = [
    lambda one: one,
    lambda one: (one,),
    Pair,
    Card,
    lambda one: frozenset({one}),
    lambda one: Card((one, None)),
]


def one_throw(die, wins, count=1):
    """A race to 1, which one throw settles."""

    class Game(vs.PhasedGame):
        name = "one_throw"
        target: int = 1

        def begin(self):
            return self.throw()

        @vs.phase
        def throw(self, table):
            thrown = table.roll(die, count)
            table.say("{thrown}", thrown=tuple(thrown))
            table.end_round(*((1, 0) if wins(thrown) else (0, 1)))
            return self.throw()

    return Game()


@given(
    st.lists(st.sampled_from(ONES), min_size=2, max_size=5),
    st.sampled_from(WRAPPERS),
    st.sampled_from(["argument", "held", "store", "shown"]),
)
def test_values_that_compare_equal_stay_apart(ones, wrap, way):
    faces = tuple(map(wrap, ones))

    class Game(vs.PhasedGame):
        name = "alike"
        target: int = 1

        def begin(self):
            return self.throw()

        @vs.phase
        def throw(self, table):
            (face,) = table.roll(faces)
            if way == "shown":
                return self.settle(table.choose(0, ("win", "lose"), face=face) == "win")
            if way != "argument":
                (table.held if way == "held" else table.store("last"))[0] = face
            return self.look(face if way == "argument" else None)

        @vs.phase
        def look(self, table, face):
            kept = {"argument": face, "held": table.held[0], "store": table.store("last")[0]}[way]
            return self.settle(repr(kept) == repr(faces[0]))

        @vs.phase
        def settle(self, table, won):
            table.end_round(int(won), int(not won))
            return self.throw()

    def picky(view):
        return "win" if repr(view.face) == repr(faces[0]) else "lose"

    share = list(map(repr, faces)).count(repr(faces[0])) / len(faces)
    assert vs.evaluate(Game(), picky, picky).win_rate.value == pytest.approx(share)
    assert "kernel" in check_game(Game(), [picky], matches=20)


def test_a_symbol_die_beside_a_numbered_one_gives_symbols():
    class Raid(vs.PhasedGame):
        name = "raid"
        target: int = 10

        def begin(self):
            return self.turn()

        @vs.phase
        def turn(self, table):
            (loot,), (fate,) = table.roll(6), table.roll(Symbol)
            table.end_round(*((0, loot) if fate is Symbol.SKULL else (loot, 0)))
            table.swap()
            return self.turn()

    assert vs.solve(Raid()).value == pytest.approx(0.5711540425, abs=1e-9)


def test_one_games_die_does_not_change_anothers():
    for die in (0, 1), (False, True):
        assert vs.solve(one_throw(die, lambda thrown, top=die[1]: thrown[0] is top)).value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("die", "chance"),
    [
        ((frozenset({"hit"}), frozenset({"shield"}), frozenset({"surge"})), 5 / 9),
        (("worm", 1, None), 5 / 9),
        ({"hit": 1, "miss": 2}, 5 / 9),
        ({None: 1, "miss": 199, "never": 0}, 1 - (199 / 200) ** 2),
    ],
)
def test_any_faces_can_be_thrown(die, chance):
    game = one_throw(die, lambda thrown: next(iter(die)) in thrown, 2)
    assert vs.solve(game).value == pytest.approx(chance)
    assert "kernel" in check_game(game, ["random"], matches=30)


def test_faces_that_cannot_be_sorted_come_in_the_dies_own_order():
    game = one_throw(("worm", Symbol.STAR, None), lambda thrown: thrown == ("worm", Symbol.STAR), 2)
    assert vs.solve(game).value == pytest.approx(2 / 9)
    told = {vs.replay(game, rng=0, match=match).steps[0].lines[0] for match in range(60)}
    assert told == {"worm worm", "worm STAR", "worm None", "STAR STAR", "STAR None", "None None"}
