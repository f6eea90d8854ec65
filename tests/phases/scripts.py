"""Small random phased games, and their value by plain recursion.

A game is a few trees of table operations. Each tree is one phase, and its leaves name the next.
"""

import ast
import zlib
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import volleysim as vs

PHASES = 3
READS = {
    "behind": lambda own, other, rounds: int(own < other),
    "gap": lambda own, other, rounds: min(abs(own - other), 2),
    "parity": lambda own, other, rounds: (own + other) % 2,
    "listed": lambda own, other, rounds: [0, 1, 1, 0, 2, 0][min(max(own, 0), 5)],
    "five all": lambda own, other, rounds: int((own, other) == (5, 5)),
}
ROUND_READS = {"first": lambda own, other, rounds: int(not rounds), "early": lambda own, other, rounds: min(rounds, 3)}
#: Nothing tells apart level scores, or counts of rounds, from these on.
LEVEL, ROUNDS = 9, 4
ENDINGS = ["race", "cap", "limit", "no target", "falls", "called"]


def trees(depth, falls):
    leaf = st.tuples(st.just("go"), st.integers(0, PHASES - 1))
    if not depth:
        return leaf
    tree, side, store = trees(depth - 1, falls), st.integers(0, 1), st.sampled_from(["", "bag"])
    some, one = st.lists(tree, min_size=2, max_size=3).map(tuple), st.tuples(tree)
    points = st.tuples(st.integers(-2 if falls else 0, 2), st.integers(0, 1))
    return st.one_of(
        st.tuples(st.just("choose"), side, some | one),
        st.tuples(st.just("end"), points, one),
        st.tuples(st.just("roll"), st.sampled_from([(2, 1), (3, 2), ((0, 0, 5), 1), ((4, 4), 2), (6, 0)]), some),
        st.tuples(st.just("secret"), st.sampled_from([(2, 2), (2, 3), (1, 2)]), some),
        st.tuples(st.just("score"), st.sampled_from([*READS, *ROUND_READS]), some),
        st.tuples(st.just("read"), st.tuples(store, side), some),
        st.tuples(st.just("hold"), st.tuples(store, side, st.integers(0, 2)), one),
        st.tuples(st.sampled_from(["swap", "count"]), st.none(), one),
        st.tuples(st.just("roll"), st.just((3, 1)), st.tuples(tree, st.tuples(st.just("finish"), st.none() | side))),
        leaf,
    )


class Scripted(vs.PhasedGame):
    name, events = "scripted", ("bell",)
    target: int = 3
    script: str = ""

    def begin(self):
        return self.open()

    @vs.phase
    def open(self, table):
        """So every match has a choice."""
        return self.play(table.choose(0, range(PHASES)))

    @vs.phase
    def play(self, table, number):
        tree, path = _parsed(self.script)[number], ()
        while tree[0] not in ("go", "finish"):
            what, about, branches = tree
            pick = 0
            if what == "choose":
                pick = table.choose(about, range(len(branches)), number=number, path=path)
            elif what == "roll":
                pick = sum(table.roll(*about))
            elif what == "secret":
                pick = sum(table.choose_together(range(about[0]), range(about[1]), number=number, path=path))
            elif what == "score":
                pick = READS[about](*table.score, 0) if about in READS else ROUND_READS[about](0, 0, table.round)
            elif what == "read":
                pick = (table.store(about[0]) if about[0] else table.held)[about[1]] or 0
            elif what == "hold":
                (table.store(about[0]) if about[0] else table.held)[about[1]] = about[2]
            elif what == "end":
                table.end_round(*about)
            else:
                table.swap() if what == "swap" else table.count("bell")
            tree, path = branches[pick % len(branches)], (*path, pick % len(branches))
        return self.luck(tree[1]) if tree[0] == "go" else table.end_match(tree[1])

    @vs.phase
    def luck(self, table, number):
        """Any match can end here, so none goes on for ever."""
        (face,) = table.roll(4)
        if face <= 2:
            table.end_round(*((7, 0) if face == 1 else (0, 1)))
        if not self.ends_at_target and max(score := table.score) > self.target:
            return table.end_match(None if score[0] == score[1] else int(score[1] > score[0]))
        return self.play(number)


class Called(Scripted):
    ends_at_target = False


_parsed = cache(ast.literal_eval)


@st.composite
def games(draw, ending=None):
    ending, target = ending or draw(st.sampled_from(ENDINGS)), draw(st.integers(1, 4))
    fields = {"target": target, "start": draw(st.tuples(*[st.integers(0, target - 1)] * 2))}
    falls = ending == "falls" or (ending != "race" and draw(st.booleans()))
    if ending == "cap":
        fields |= {"win_by": draw(st.integers(2, 3)), "score_cap": target + draw(st.integers(1, 2))}
    elif ending in ("limit", "no target"):
        fields |= {
            "round_limit": draw(st.integers(1, ROUNDS - 1)),
            "on_tie": draw(st.sampled_from(["draw", "play_on"])),
        }
        fields |= {"target": None} if ending == "no target" else {}
    elif ending == "race":
        fields["win_by"] = draw(st.integers(1, 2))
    script = draw(st.tuples(*[trees(3, falls)] * PHASES))
    if ending == "falls":
        script = ("end", (-1, 0), (script[0],)), *script[1:]
    lowest = draw(st.integers(-2, 0)) if falls else 0
    return (Called if ending == "called" else Scripted)(**fields, lowest_score=lowest, script=repr(script))


class Position(NamedTuple):
    score: tuple
    rounds: int = 0
    #: Axes: store, side.
    held: tuple = ((0, 0), (0, 0))


def value_by_recursion(game):
    """The first seat's chance. It looks ever further ahead, until that makes no difference."""
    script, known = _parsed(game.script), {}

    def ended(points, then, at):
        own, other = (max(score + gain, game.lowest_score) for score, gain in zip(at.score, points, strict=True))
        won = game.target and game.ends_at_target and max(own, other) >= game.target and abs(own - other) >= game.win_by
        capped = game.score_cap and max(own, other) >= game.score_cap and own != other
        timed_out = game.round_limit and at.rounds + 1 >= game.round_limit and (own != other or game.on_tie == "draw")
        if won or capped or timed_out:
            return _share(own, other)
        excess = max(min(own, other) - LEVEL, 0)
        return worth(then, Position((own - excess, other - excess), min(at.rounds + 1, ROUNDS), at.held))

    def worth(tree, at):
        what, about, *rest = tree
        if what == "finish":
            return 0.5 if about is None else 1 - about
        if what == "go":
            return known.setdefault((about, at), 0.5)
        if what == "play":
            is_over = not game.ends_at_target and max(at.score) > game.target
            return _share(*at.score) if is_over else worth(script[about], at)
        (branches,) = rest

        def after(pick, at=at):
            return worth(branches[pick % len(branches)], at)

        if what == "choose":
            return (min if about else max)(map(after, range(len(branches))))
        if what == "roll":
            faces = range(1, about[0] + 1) if isinstance(about[0], int) else about[0]
            sums = [sum(dice) % len(branches) for dice in product(faces, repeat=about[1])]
            return sum(after(pick) * sums.count(pick) for pick in set(sums)) / len(sums)
        if what == "secret":
            values = list(map(after, range(4)))
            return _matrix_value(np.array([[values[a + b] for b in range(about[1])] for a in range(about[0])]))
        if what == "hold":
            held = list(map(list, at.held))
            held[bool(about[0])][about[1]] = about[2]
            return after(0, at._replace(held=tuple(map(tuple, held))))
        if what == "end":
            return ended(about, branches[0], at)
        if what == "swap":
            return 1 - after(0, Position(at.score[::-1], at.rounds, tuple(pair[::-1] for pair in at.held)))
        if what == "score":
            return after((READS | ROUND_READS)[about](*at.score, at.rounds))
        return after(at.held[bool(about[0])][about[1]] if what == "read" else 0)

    for _ in range(1000):
        value, before = max(worth(tree, Position(game.start)) for tree in script), dict(known)
        for number, at in reversed(before):
            then = "play", number
            known[number, at] = (ended((7, 0), then, at) + ended((0, 1), then, at) + 2 * worth(then, at)) / 4
        if all(abs(chance - before.get(key, 9)) < 1e-12 for key, chance in known.items()):
            return value
    raise AssertionError("the recursion did not settle")


def _share(own, other):
    return 0.5 if own == other else float(own > other)


def _matrix_value(payoffs):
    """With at most two rows, the best mix is an end or a crossing of two columns' lines."""
    top, bottom = payoffs[0], payoffs[-1]
    slopes, shares = top - bottom, [0.0, 1.0]
    for left, right in combinations(range(len(top)), 2):
        if slopes[left] != slopes[right]:
            shares.append(min(max((bottom[right] - bottom[left]) / (slopes[left] - slopes[right]), 0), 1))
    return max((bottom + share * slopes).min() for share in shares)


def whimsical(view):
    """Reads every field, and mixes about half the time."""
    whim = zlib.crc32(repr(view).encode())
    if whim & 1:
        return view.options[(whim >> 1) % len(view.options)]
    return {option: 1 + (whim >> 2 * at + 1) % 3 for at, option in enumerate(view.options)}
