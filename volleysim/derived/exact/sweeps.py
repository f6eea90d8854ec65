"""The solver's kernel: the value of every node of a piece at eight standings, once the later standings are known.

With V the chance that side 0 wins, at a node and a score,

    roll: V = Σ p V(child)        choice: V = max or min of V(child)       secret: V = value of the matrix V(child)
    swap: V(a, b) = 1 − V(child; b, a)                                     end: V(a, b) = V(entry; a + x, b + y)

Lanes are as in `players`. Where the two sides are not alike, player 0 is the *hero*, whose choices are wanted.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import also_inlined, helper, inlined, kernel
from volleysim.core.zerosum import MatrixScratch, solve_matrix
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

_TIE, _ROUNDING = 1e-12, 4e-15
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


class SolvingScratch(NamedTuple):
    #: Axes: node, lane.
    values: Floats
    history: Floats
    #: Axes: chunk, closer, lane. Where it has any, each chunk's loops go on from where they last stood.
    memory: Floats
    #: By lane, for `look_up`.
    places: Ints
    #: Rows of lanes: who is not the hero, and room for a choice.
    spare: Floats
    #: None where no choice is secret. The code for those, which is the slowest to compile, is then left out.
    matrix: MatrixScratch | None


class SolvingWork(NamedTuple):
    graph: Graph
    piece: Piece
    task: Task
    lanes: Lanes
    scratch: SolvingScratch


#: What a sweep does besides: nothing; store values; note choices too; note them, but keep any that is still as good.
LOOK, STORE, CHOOSE, IMPROVE = range(4)


@kernel
def solve_chunks(work: SolvingWork, first: int, last: int, job: int) -> int:
    """Solve these chunks in turn. Returns a node that would not settle, or -1."""
    piece, task, lanes, scratch = work.piece, work.task, work.lanes, work.scratch
    values, standings = scratch.values, task.choices.shape[1]
    for chunk in range(first, last):
        for at in range(len(piece.closers)):
            if len(scratch.memory):
                store(values, piece.closers[at], load(scratch.memory[chunk], at))
            elif task.stalls:
                store(values, piece.closers[at], load(scratch.spare, 0))
        done = ZERO
        for loop in range(len(piece.loops)):
            start: int = piece.loops[loop, 0]
            _sweep(work, chunk, job, done, start)
            if not _settle(work, chunk, job, loop):
                return start
            done = piece.loops[loop, 1]
        _sweep(work, chunk, job, done, len(piece.kinds))
        for at in range(len(piece.closers) if len(scratch.memory) else 0):
            store(scratch.memory[chunk], at, load(values, piece.closers[at]))
        for at in range(len(piece.landings)):
            node, landing = uint64(piece.landings[at, 0]), uint64(piece.landings[at, 1])
            for lane in range(WIDTH):
                lanes.landed[landing, uint64(lanes.columns[chunk, lane])] = values[node, lane]
        for at in range(len(piece.entries) if job != LOOK else 0):
            head: int = piece.entries[at, 0]
            stored = task.stored[piece.entries[at, 1]]
            for lane in range(WIDTH):
                if np.isnan(values[head, lane]):
                    return head
                for player in range(2):
                    if lanes.alike or player == lane & 1:
                        stored[player * standings + lanes.standings[chunk, lane]] = values[head, lane]
        if job >= CHOOSE:
            _choose(work, chunk, job, ZERO, len(piece.kinds))
    return -1


@inlined
def _settle(work: SolvingWork, chunk: int, job: int, loop: int) -> bool:
    """Sweep a loop until nothing moves."""
    piece, scratch, known, last_size = work.piece, work.scratch, -1, np.inf
    loops, values, history = piece.loops, scratch.values, scratch.history
    closers = piece.closers[loops[loop, 2] : loops[loop, 3]]
    for sweeps in range(MAX_SWEEPS):
        for at in range(len(closers)):
            store(history[BEFORE], at, load(values, closers[at]))
        _sweep(work, chunk, job, loops[loop, 0], loops[loop, 1])
        sizes = largest_change(values, closers, history)
        size = greatest(sizes)
        if size <= tolerance(sweeps):
            return True
        if not work.task.stalls and sweeps <= _HASTY_SWEEPS:
            if known == MEMORY or known == 2 * len(closers) or size > last_size:
                known = 0
            hasten(values, closers, history, known, if_above(sizes, _ROUNDING, 1, 0))
            known, last_size = known + 1, size
    return False


@also_inlined
def tolerance(sweeps: int) -> float:
    """A change this small is rounding, which a loop that is slow to settle has more of."""
    return min(_ROUNDING * (1 + sweeps // 20), 2e-13)


@helper
def _sweep(work: SolvingWork, chunk: int, job: int, start: Index, stop: int) -> None:
    """Unsigned indexes spare Numba's test for negative ones."""
    graph, piece, task, lanes = work.graph, work.piece, work.task, work.lanes
    values, children, weights, one = work.scratch.values, piece.children, graph.weights, uint64(1)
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
                _choose(work, chunk, job, signed, signed + 1)
            best, mean = _weigh(work, chunk, signed)
            value = best if kind == CHOICE else 0 - best
            value = if_above(_is_heros(work, kind), 0, value, mean) if task.mode == AGAINST else value
        elif kind == SWAP:
            value = 1 - mirrored(load(values, children[first]))
        elif kind > SWAP:
            value = load(values, children[first])
        else:
            _work_out(work, chunk, job, signed)
            continue
        store(values, node, value)


@helper
def _work_out(work: SolvingWork, chunk: int, job: int, node: int) -> None:
    """A node at which the lanes go their own ways."""
    piece, task, lanes, values = work.piece, work.task, work.lanes, work.scratch.values
    kind, detail, first = piece.kinds[node], piece.details[node], piece.starts[node]
    for lane in range(WIDTH):
        if kind == END:
            after, entry = lanes.after[chunk, task.ends[detail, 0], lane], task.ends[detail, 1]
            own = lanes.standings[chunk, lane] + (lane & 1) * task.choices.shape[1]
            goes_round = first < piece.starts[node + 1] and after == own
            values[node, lane] = values[piece.children[first], lane] if goes_round else task.stored[entry, after]
        elif kind == SCORE:
            branch = work.graph.branches[detail, lanes.cells[chunk, lane]]
            values[node, lane] = values[piece.children[first + branch], lane]
        else:
            values[node, lane] = _secret(work, work.scratch.matrix, chunk, job, node, lane)


@inlined
def _is_heros(work: SolvingWork, kind: Index) -> Row:
    """1 in the lanes where the hero makes a choice of this kind, and 0 in the others."""
    is_others = load(work.scratch.spare, 0)
    return 1 - is_others if kind == CHOICE else is_others


@inlined
def _weigh(work: SolvingWork, chunk: int, node: int) -> tuple[Row, Row]:
    """The most that a choice's decider can get, which is negative for side 1, and the given strategy's mean."""
    piece, task, scratch = work.piece, work.task, work.scratch
    if task.mode != FREE:
        side = int64(piece.kinds[node] == OTHER_CHOICE)
        look_up(task.given, int64(piece.details[node]), side, work.lanes.cells[chunk], scratch.places)
    best, mean = everywhere(-2), everywhere(0)
    for option in range(piece.starts[node + 1] - piece.starts[node]):
        worth = _worth(work, node, option)
        best = if_above(worth, best, worth, best)
        if task.mode == AGAINST:
            chance = picked(task.given.chances, option, scratch.places)
            mean = mean + chance * load(scratch.values, piece.children[piece.starts[node] + option])
    return best, mean


@inlined
def _worth(work: SolvingWork, node: int, option: int) -> Row:
    """An option's value, negated for side 1, and less than any value where the option is barred."""
    piece, task, scratch = work.piece, work.task, work.scratch
    kind, value = piece.kinds[uint64(node)], load(scratch.values, piece.children[uint64(piece.starts[node] + option)])
    worth = value if kind == CHOICE else 0 - value
    if task.mode != WITHIN:
        return worth
    allowed = picked(task.given.chances, option, scratch.places) + 1 - _is_heros(work, kind)
    return if_above(allowed, 0, worth, -2)


@helper
def _choose(work: SolvingWork, chunk: int, job: int, start: Index, stop: int) -> None:
    """At each choice, note the hero's first option that is as good as the best."""
    piece, choices, spare = work.piece, work.task.choices, work.scratch.spare
    standings, alike, keeps = work.lanes.standings[chunk], work.lanes.alike, job == IMPROVE
    for node in range(start, stop):
        kind, decision = piece.kinds[uint64(node)], uint64(piece.details[uint64(node)])
        if kind > OTHER_CHOICE:
            continue
        enough, chosen = _weigh(work, chunk, node)[0] - _TIE, everywhere(0)
        for lane in range(WIDTH if keeps else 0):
            spare[1, lane] = choices[decision, standings[lane]]
        kept, still_good = load(spare, 1), everywhere(0)
        for option in range(piece.starts[node + 1] - piece.starts[node] - 1, -1, -1):
            worth = _worth(work, node, option)
            chosen = if_above(enough, worth, chosen, option)
            if keeps:
                if_good = if_above((kept - option) * (kept - option), 0, still_good, 1)
                still_good = if_above(enough, worth, still_good, if_good)
        store(spare, 1, if_above(still_good, 0, kept, chosen))
        for lane in range(0 if alike else kind, WIDTH, 1 if alike else 2):
            choices[decision, uint64(standings[lane])] = spare[1, lane]


@helper
def _secret(work: SolvingWork, matrix: MatrixScratch | None, chunk: int, job: int, node: int, lane: int) -> float:
    """The value of the matrix game at a node. It notes the hero's mix too."""
    if matrix is None:  # Numba drops the rest only if this is an argument.
        return np.nan
    piece, task, lanes, scratch = work.piece, work.task, work.lanes, work.scratch
    decision, payoffs, mixes, hero = piece.details[node], matrix.payoffs, matrix.mixes, lane & 1
    rows, columns = int(int64(task.widths[decision])), int(int64(task.widths[decision + 1]))
    bound = 1 - hero if task.mode == AGAINST else hero
    if task.mode != FREE:
        look_up(task.given, decision + bound, bound, lanes.cells[chunk], scratch.places)
    chances = task.given.chances[scratch.places[lane] :]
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
    value = solve_matrix(matrix, rows, columns)
    for option in range(task.widths[decision + bound] if task.mode == WITHIN else 0):
        if not chances[option]:
            mixes[bound, allowed] += mixes[bound, option]
            mixes[bound, option] = 0
    for side in range(2 if job != LOOK else 0):
        for option in range(task.widths[decision + side] if lanes.alike or side == hero else 0):
            task.mixes[task.mix_starts[decision + side] + option, lanes.standings[chunk, lane]] = mixes[side, option]
    return value
