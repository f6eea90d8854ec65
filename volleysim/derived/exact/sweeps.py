"""The solver's kernel: the value of every node of a piece at eight standings, once the later standings are known.

With V the chance that side 0 wins, at a node and a score,

    roll: V = Σ p V(child)        choice: V = max or min of V(child)       secret: V = value of the matrix V(child)
    swap: V(a, b) = 1 − V(child; b, a)                                     end: V(a, b) = V(entry; a + x, b + y)

Lanes are as in `players`. Where the two sides are not alike, player 0 is the *hero*, whose choices are wanted.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import also_inlined, helper, inlined, kernel
from volleysim.core.zerosum import Workspace, solve_matrix
from volleysim.derived.exact.hastening import BEFORE, MEMORY, hasten, largest_change
from volleysim.derived.exact.lanes import (
    WIDTH,
    ZERO,
    Row,
    everywhere,
    greatest,
    if_above,
    load,
    mirrored,
    picked,
    store,
)
from volleysim.derived.exact.players import Players, look_up
from volleysim.derived.exploring.pieces import EXIT, Piece
from volleysim.derived.nodes import CHOICE, END, OTHER_CHOICE, ROLL, SCORE, SWAP, Floats, Graph, Index, Ints

#: Both sides play their best; the hero's opponent plays the given strategy; the hero keeps to that strategy's options.
FREE, AGAINST, WITHIN = range(3)
MAX_SWEEPS = 50_000

_TIE = 1e-12
#: For how many sweeps Anderson's method is tried.
_HASTY_SWEEPS = 60


class Task(NamedTuple):
    mode: int
    given: Players
    #: Axes: ending, and its outcome then its entry.
    ends: Ints
    #: By decision, how many options it has, and for a secret one where its mix stands in `mixes`.
    widths: Ints
    mix_starts: Ints
    #: Axes: entry, column. The values at which rounds begin.
    stored: Floats
    #: Axes: decision, standing. And each secret option's chance, by standing.
    choices: NDArray[np.unsignedinteger]
    mixes: Floats
    #: Whether a side could keep a loop going for ever. The equations then have many solutions. The one that counts
    #: that as the hero's loss is found by starting from there, and not hastening.
    stalls: bool


class Lanes(NamedTuple):
    """The first axis is the chunk of eight lanes, and the last is the lane."""

    cells: Ints
    #: Each cell's number among those in play.
    standings: Ints
    #: Between those axes, the outcome. The column of `Task.stored` that it leads to.
    after: Ints
    #: Each lane's column in `landed`, which has a row for each landing.
    columns: Ints
    landed: Floats
    #: Whether the sides are alike, so that there is no hero.
    alike: bool


class Scratch(NamedTuple):
    #: Axes: node, lane.
    values: Floats
    history: Floats
    #: Axes: chunk, closer, lane. Where it has any, each chunk's loops go on from where they last stood.
    memory: Floats
    #: Axes: side, lane. For `look_up`.
    places: Ints
    #: Rows of lanes: who is not the hero, and room for a choice.
    spare: Floats
    matrix: Workspace


#: What a sweep does besides: nothing; store values; note choices too; note them, but keep any that is still as good.
LOOK, STORE, CHOOSE, IMPROVE = range(4)


@kernel
def solve_chunks(
    graph: Graph, piece: Piece, task: Task, lanes: Lanes, first: int, last: int, job: int, scratch: Scratch
) -> int:
    """Solve these chunks in turn. Returns a node that would not settle, or -1."""
    values, standings = scratch.values, task.choices.shape[1]
    for chunk in range(first, last):
        for at in range(len(piece.closers)):
            if len(scratch.memory):
                store(values, piece.closers[at], load(scratch.memory[chunk], at))
            elif task.stalls:
                store(values, piece.closers[at], load(scratch.spare, 0))
        done = ZERO
        for loop in range(len(piece.loops) + 1):
            start = piece.loops[loop, 0] if loop < len(piece.loops) else len(piece.kinds)
            _sweep(graph, piece, task, lanes, chunk, job, scratch, done, start)
            if loop < len(piece.loops):
                done = piece.loops[loop, 1]
                if not _settle(graph, piece, task, lanes, chunk, job, scratch, loop):
                    return int(start)
        for at in range(len(piece.closers) if len(scratch.memory) else 0):
            store(scratch.memory[chunk], at, load(values, piece.closers[at]))
        for at in range(len(piece.landings)):
            node, landing = uint64(piece.landings[at, 0]), uint64(piece.landings[at, 1])
            for lane in range(WIDTH):
                lanes.landed[landing, uint64(lanes.columns[chunk, lane])] = values[node, lane]
        for at in range(len(piece.entries) if job != LOOK else 0):
            node, entry = uint64(piece.entries[at, 0]), piece.entries[at, 1]
            for lane in range(WIDTH):
                if np.isnan(values[node, lane]):
                    return int(node)
                for player in range(2):
                    if lanes.alike or player == lane & 1:
                        task.stored[entry, player * standings + lanes.standings[chunk, lane]] = values[node, lane]
        if job >= CHOOSE:
            _choose(piece, task, lanes, chunk, job == IMPROVE, scratch, ZERO, len(piece.kinds))
    return -1


@inlined
def _settle(
    graph: Graph, piece: Piece, task: Task, lanes: Lanes, chunk: int, job: int, scratch: Scratch, loop: int
) -> bool:
    """Sweep a loop until nothing moves."""
    closers = piece.closers[piece.loops[loop, 2] : piece.loops[loop, 3]]
    start, stop, known, last_size = piece.loops[loop, 0], piece.loops[loop, 1], -1, np.inf
    for sweeps in range(MAX_SWEEPS):
        for at in range(len(closers)):
            store(scratch.history[BEFORE], at, load(scratch.values, closers[at]))
        _sweep(graph, piece, task, lanes, chunk, job, scratch, start, stop)
        sizes = largest_change(scratch.values, closers, scratch.history)
        size = greatest(sizes)
        if size <= tolerance(sweeps):
            return True
        if not task.stalls and sweeps <= _HASTY_SWEEPS:
            known = 0 if known == min(MEMORY, 2 * len(closers)) or size > last_size else known
            hasten(scratch.values, closers, scratch.history, known, if_above(sizes, tolerance(0), 1, 0))
            known, last_size = known + 1, size
    return False


@also_inlined
def tolerance(sweeps: int) -> float:
    """A change this small is rounding, which a loop that is slow to settle has more of."""
    return min(4e-15 * (1 + sweeps // 20), 2e-13)


@helper
def _sweep(
    graph: Graph,
    piece: Piece,
    task: Task,
    lanes: Lanes,
    chunk: int,
    job: int,
    scratch: Scratch,
    start: Index,
    stop: int,
) -> None:
    """Unsigned indexes spare Numba's test for negative ones."""
    values, children, weights, one = scratch.values, piece.children, graph.weights, uint64(1)
    is_plain = task.mode == FREE and not task.stalls
    for signed in range(start, stop):
        node = uint64(signed)
        kind, detail = piece.kinds[node], uint64(piece.details[node])
        first, last = uint64(piece.starts[node]), uint64(piece.starts[node + one])
        if kind == ROLL:
            value, shift = everywhere(0), uint64(graph.weight_starts[detail]) - first
            for edge in range(first, last):
                value = value + weights[edge + shift] * load(values, children[edge])
        elif kind == EXIT:
            value = picked(lanes.landed, detail * uint64(lanes.landed.shape[1]), lanes.columns[chunk])
        elif kind == CHOICE and is_plain:
            value = load(values, children[first])
            for edge in range(first + one, last):
                other = load(values, children[edge])
                value = if_above(other, value, other, value)
        elif kind == OTHER_CHOICE and is_plain:
            value = load(values, children[first])
            for edge in range(first + one, last):
                other = load(values, children[edge])
                value = if_above(value, other, other, value)
        elif kind <= OTHER_CHOICE:
            # A tie between waiting and winning goes to winning, which was worth it first.
            if task.stalls and job == IMPROVE:
                _choose(piece, task, lanes, chunk, task.stalls, scratch, signed, signed + 1)
            best, mean = _weigh(piece, task, lanes, chunk, scratch, signed)
            value = best if kind == CHOICE else 0 - best
            value = if_above(_is_heros(scratch, kind), 0, value, mean) if task.mode == AGAINST else value
        elif kind == SWAP:
            value = 1 - mirrored(load(values, children[first]))
        elif kind > SWAP:
            value = load(values, children[first])
        else:
            _work_out(graph, piece, task, lanes, chunk, job, scratch, signed)
            continue
        store(values, node, value)


@helper
def _work_out(
    graph: Graph, piece: Piece, task: Task, lanes: Lanes, chunk: int, job: int, scratch: Scratch, node: int
) -> None:
    """A node at which the lanes go their own ways."""
    values, kind, detail, first = scratch.values, piece.kinds[node], piece.details[node], piece.starts[node]
    if kind == END:
        after, entry = lanes.after[chunk, task.ends[detail, 0]], task.ends[detail, 1]
        for lane in range(WIDTH):
            own = lanes.standings[chunk, lane] + (lane & 1) * task.choices.shape[1]
            goes_round = first < piece.starts[node + 1] and after[lane] == own
            values[node, lane] = values[piece.children[first], lane] if goes_round else task.stored[entry, after[lane]]
    elif kind == SCORE:
        for lane in range(WIDTH):
            values[node, lane] = values[piece.children[first + graph.branches[detail, lanes.cells[chunk, lane]]], lane]
    else:
        for side in range(2 if task.mode != FREE else 0):
            look_up(task.given, detail + side, side, lanes.cells[chunk], scratch.places[side])
        for lane in range(WIDTH):
            values[node, lane] = _secret(piece, task, lanes, chunk, job, scratch, node, lane)


@inlined
def _is_heros(scratch: Scratch, kind: Index) -> Row:
    """1 in the lanes where the hero makes a choice of this kind, and 0 in the others."""
    return 1 - load(scratch.spare, 0) if kind == CHOICE else load(scratch.spare, 0)


@inlined
def _weigh(piece: Piece, task: Task, lanes: Lanes, chunk: int, scratch: Scratch, node: int) -> tuple[Row, Row]:
    """The most that a choice's decider can get, which is negative for side 1, and the given strategy's mean."""
    if task.mode != FREE:
        look_up(
            task.given,
            np.int64(piece.details[node]),
            np.int64(piece.kinds[node]),
            lanes.cells[chunk],
            scratch.places[0],
        )
    best, mean = everywhere(-2), everywhere(0)
    for option in range(piece.starts[node + 1] - piece.starts[node]):
        worth = _worth(piece, task, scratch, node, option)
        best = if_above(worth, best, worth, best)
        if task.mode == AGAINST:
            chance = picked(task.given.chances, option, scratch.places[0])
            mean = mean + chance * load(scratch.values, piece.children[piece.starts[node] + option])
    return best, mean


@inlined
def _worth(piece: Piece, task: Task, scratch: Scratch, node: int, option: int) -> Row:
    """An option's value, negated for side 1, and less than any value where the option is barred."""
    kind, value = piece.kinds[uint64(node)], load(scratch.values, piece.children[uint64(piece.starts[node] + option)])
    worth = value if kind == CHOICE else 0 - value
    if task.mode != WITHIN:
        return worth
    return if_above(picked(task.given.chances, option, scratch.places[0]) + 1 - _is_heros(scratch, kind), 0, worth, -2)


@helper
def _choose(
    piece: Piece, task: Task, lanes: Lanes, chunk: int, keeps: bool, scratch: Scratch, start: Index, stop: int
) -> None:
    for node in range(start, stop):
        if piece.kinds[uint64(node)] <= OTHER_CHOICE:
            _note(piece, task, lanes, chunk, keeps, scratch, node)


@inlined
def _note(piece: Piece, task: Task, lanes: Lanes, chunk: int, keeps: bool, scratch: Scratch, node: int) -> None:
    """Note the hero's first option that is as good as the best. With `keeps`, the one noted before stays if it is."""
    kind, decision, standings = piece.kinds[node], uint64(piece.details[node]), lanes.standings[chunk]
    enough, chosen = _weigh(piece, task, lanes, chunk, scratch, node)[0] - _TIE, everywhere(0)
    for lane in range(WIDTH if keeps else 0):
        scratch.spare[1, lane] = task.choices[decision, standings[lane]]
    kept, still_good = load(scratch.spare, 1), everywhere(0)
    for option in range(piece.starts[node + 1] - piece.starts[node] - 1, -1, -1):
        worth = _worth(piece, task, scratch, node, option)
        chosen = if_above(enough, worth, chosen, option)
        if keeps:
            still_good = if_above(
                enough, worth, still_good, if_above((kept - option) * (kept - option), 0, still_good, 1)
            )
    store(scratch.spare, 1, if_above(still_good, 0, kept, chosen))
    for lane in range(uint64(0 if lanes.alike else kind), WIDTH, 1 if lanes.alike else 2):
        task.choices[decision, uint64(standings[lane])] = scratch.spare[1, lane]


@helper
def _secret(
    piece: Piece, task: Task, lanes: Lanes, chunk: int, job: int, scratch: Scratch, node: int, lane: int
) -> float:
    """The value of the matrix game at a node. It notes the hero's mix too."""
    decision, payoffs, mixes, hero = piece.details[node], scratch.matrix.payoffs, scratch.matrix.mixes, lane & 1
    rows, columns = int(np.int64(task.widths[decision])), int(np.int64(task.widths[decision + 1]))
    bound = 1 - hero if task.mode == AGAINST else hero
    chances = task.given.chances[scratch.places[bound, lane] :]
    # An option that is barred stands in for one that is allowed, and then hands its share over.
    allowed = 0
    while task.mode == WITHIN and not chances[allowed]:
        allowed += 1
    for row in range(rows):
        for column in range(columns):
            edge = row * columns + column
            if task.mode == WITHIN and not chances[column if bound else row]:
                edge = row * columns + allowed if bound else allowed * columns + column
            payoffs[row, column] = scratch.values[piece.children[piece.starts[node] + edge], lane]
    if task.mode == AGAINST:  # The opponent's options become one, its mix.
        for free in range(rows if bound else columns):
            mean = 0.0
            for option in range(columns if bound else rows):
                mean += chances[option] * (payoffs[free, option] if bound else payoffs[option, free])
            payoffs[free if bound else 0, 0 if bound else free] = mean
        rows, columns = (rows, 1) if bound else (1, columns)
    value = solve_matrix(scratch.matrix, rows, columns)
    for option in range(task.widths[decision + bound] if task.mode == WITHIN else 0):
        if not chances[option]:
            mixes[bound, allowed] += mixes[bound, option]
            mixes[bound, option] = 0
    for side in range(2 if job != LOOK else 0):
        for option in range(task.widths[decision + side] if lanes.alike or side == hero else 0):
            task.mixes[task.mix_starts[decision + side] + option, lanes.standings[chunk, lane]] = mixes[side, option]
    return value
