"""Small random phased games, and their value by plain recursion.

A game is a few trees of table operations. Each tree is one phase, and its leaves name the next.
"""

import ast
import zlib
from functools import cache
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st

import volleysim as vs
from volleysim.core.race import Race

PHASES = 3
READS = {
    "behind": lambda own, other: int(own < other),
    "gap": lambda own, other: min(abs(own - other), 2),
    "parity": lambda own, other: (own + other) % 2,
    "listed": lambda own, other: [0, 1, 1, 0, 2][max(own - other, 0)],
}


def trees(depth):
    leaf = st.tuples(st.just("go"), st.integers(0, PHASES - 1))
    if not depth:
        return leaf
    tree, side = trees(depth - 1), st.integers(0, 1)
    some = st.lists(tree, min_size=1, max_size=3).map(tuple)
    return st.one_of(
        st.tuples(st.just("choose"), side, some),
        st.tuples(st.just("roll"), st.sampled_from([(2, 1), (3, 2), ((0, 0, 5), 1), ((4, 4), 2), (6, 0)]), some),
        st.tuples(
            st.just("secret"),
            st.sampled_from([(2, 2), (2, 3), (1, 2)]),
            st.lists(tree, min_size=2, max_size=3).map(tuple),
        ),
        st.tuples(st.just("score"), st.sampled_from(list(READS)), some),
        st.tuples(st.just("read"), side, some),
        st.tuples(st.just("hold"), st.tuples(side, st.integers(0, 2)), st.tuples(tree)),
        st.tuples(st.just("end"), st.tuples(st.integers(0, 2), st.integers(0, 1)), st.tuples(tree)),
        st.tuples(st.sampled_from(["swap", "count"]), st.none(), st.tuples(tree)),
        leaf,
    )


class Scripted(vs.PhasedGame):
    name, events = "scripted", ("bell",)
    target: int = 3
    script: str = ""

    def begin(self):
        return self.play(0)

    @vs.phase
    def play(self, table, number):
        tree, path = _parsed(self.script)[number], ()
        while tree[0] != "go":
            what, about, branches = tree
            pick = 0
            if what == "choose":
                pick = table.choose(about, range(len(branches)), number=number, path=path)
            elif what == "roll":
                pick = sum(table.roll(*about))
            elif what == "secret":
                pick = sum(table.choose_together(range(about[0]), range(about[1]), number=number, path=path))
            elif what == "score":
                pick = READS[about](*table.score)
            elif what == "read":
                pick = table.held[about] or 0
            elif what == "hold":
                table.held[about[0]] = about[1]
            elif what == "end":
                table.end_round(*about)
            else:
                table.swap() if what == "swap" else table.count("bell")
            tree, path = branches[pick % len(branches)], (*path, pick % len(branches))
        return self.luck(tree[1])

    @vs.phase
    def luck(self, table, number):
        """Any match can end here, so none goes on for ever."""
        (face,) = table.roll(4)
        if face <= 2:
            table.end_round(*((3, 0) if face == 1 else (0, 1)))
        return self.play(number)


_parsed = cache(ast.literal_eval)


@st.composite
def games(draw):
    target = draw(st.integers(1, 4))
    return Scripted(
        target=target,
        win_by=draw(st.integers(1, 2)),
        start=draw(st.tuples(*[st.integers(0, target - 1)] * 2)),
        script=repr(draw(st.tuples(*[trees(3)] * PHASES))),
    )


def value_by_recursion(game):
    """The first seat's chance. It looks ever further ahead, until that makes no difference."""
    script, race, known = _parsed(game.script), Race.of(game), {}

    def ended(points, then, score, held, depth):
        score = score[0] + points[0], score[1] + points[1]
        return float(score[0] > score[1]) if race.is_over(*score) else worth(then, score, held, depth)

    def worth(tree, score, held, depth):
        if tree[0] == "go":
            key = tree[1], race.folded(*score), held, depth
            if depth and key not in known:
                rest = script[tree[1]], score, held, depth - 1
                known[key] = (ended((3, 0), *rest) + ended((0, 1), *rest) + 2 * worth(*rest)) / 4
            return known.get(key, 0.5)
        what, about, branches = tree

        def after(pick):
            return worth(branches[pick % len(branches)], score, held, depth)

        if what == "choose":
            return (min if about else max)(map(after, range(len(branches))))
        if what == "roll":
            faces = range(1, about[0] + 1) if isinstance(about[0], int) else about[0]
            return np.mean([after(sum(dice)) for dice in product(faces, repeat=about[1])])
        if what == "secret":
            return _matrix_value(np.array([[after(a + b) for b in range(about[1])] for a in range(about[0])]))
        if what == "hold":
            return worth(branches[0], score, (about[1], held[1]) if about[0] == 0 else (held[0], about[1]), depth)
        if what == "end":
            return ended(about, branches[0], score, held, depth)
        if what == "swap":
            return 1 - worth(branches[0], score[::-1], held[::-1], depth)
        return after(READS[about](*race.folded(*score)) if what == "score" else held[about] if what == "read" else 0)

    previous = None
    for depth in range(10, 400, 10):
        value = worth(script[0], game.start, (0, 0), depth)
        if previous is not None and abs(value - previous) < 1e-12:
            return value
        previous = value
    raise AssertionError("the recursion did not settle")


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
