"""The solver's kernel: the value of every node at a few scores, once all higher scores are known.

With V the chance that side 0 wins, at a node and a score,

    roll: V = Σ p V(child)        choice: V = max or min of V(child)       secret: V = value of the matrix V(child)
    swap: V(a, b) = 1 − V(child; b, a)                                     end: V(a, b) = V(child; a + x, b + y)

Scores that lead to one another are the *lanes* of one group: a score and its mirror, or all of deuce. Lane `n ^ 1` is
lane `n` after a swap. Where the two sides are not alike, a lane also says which of them is the *hero*.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined, kernel
from volleysim.core.race import Race
from volleysim.derived.exact.matrix import equilibrium
from volleysim.derived.exploring.order import Order
from volleysim.derived.nodes import (
    CHOICE,
    END,
    ENTRY,
    OTHER_CHOICE,
    OTHER_POINTS,
    POINTS,
    ROLL,
    SCORE,
    SECRET,
    SWAP,
    Floats,
    Graph,
    Ints,
    Strategy,
)

#: Both sides play their best; the hero's opponent plays the given strategy; the hero keeps to that strategy's options.
FREE, AGAINST, WITHIN = range(3)
#: The columns of a lane.
SCORE_0, SCORE_1, HERO, CELL = range(4)
MAX_SWEEPS = 50_000

_TIE = 1e-12
_TOLERANCE, _LOOSEST = 4e-15, 2e-13
#: How many sweeps Anderson's method remembers, and for how many it is tried.
_MEMORY, _HASTY_SWEEPS = 6, 60


class Task(NamedTuple):
    race: Race
    mode: int
    given: Strategy
    #: To play for a round and not for the match: what each row of `Graph.ends` is worth. Otherwise empty.
    payoffs: Floats
    #: Axes: entry, hero, cell. The values that later groups look up.
    stored: Floats
    #: Axes: cell, decision. And the chances of secret mixes, with where each decision's start among a cell's.
    choices: Ints
    chances: Floats
    chance_starts: Ints
    #: Whether a side could stall. A choice then follows the sweeps, and changes only for a better one: a tie between
    #: waiting and winning goes to winning, which was worth it first.
    sticky: bool


class Scratch(NamedTuple):
    #: Axes, flattened: node, lane.
    values: Floats
    #: Axes: hero, cell. Its lane in this group, or -1.
    lane_at: Ints
    payoffs: Floats
    tableau: Floats
    mixes: Floats
    #: Where in `values` a loop closes, and what Anderson's method keeps of each such value.
    closers: NDArray[np.int64]
    history: Floats


def history_rows() -> int:
    return 2 * _MEMORY + 3


@kernel
def solve_groups(graph: Graph, task: Task, order: Order, groups: Ints, careful: bool, scratch: Scratch) -> int:
    """Solve each group of lanes in turn. Returns a node of a loop that would not settle, or -1.

    Where play might go on for ever, the equations have many solutions. To be `careful` is to count that as the
    hero's loss, by starting from 0 and not hastening.
    """
    values = scratch.values
    for group in range(len(groups)):
        lanes, done = groups[group], 0
        width = len(lanes)
        for lane in range(width):
            scratch.lane_at[lanes[lane, HERO], lanes[lane, CELL]] = lane
        for loop in range(len(order.loops) + 1):
            first = order.loops[loop, 0] if loop < len(order.loops) else len(order.nodes)
            _sweep(graph, task, scratch, lanes, order.nodes[done:first])
            if loop < len(order.loops):
                done = order.loops[loop, 1]
                if not _settle(graph, task, scratch, lanes, order.nodes[first:done], order.closes, careful):
                    return int(order.nodes[first])
        for lane in range(width):
            hero, cell = lanes[lane, HERO], lanes[lane, CELL]
            scratch.lane_at[hero, cell] = -1
            for entry in range(len(graph.entries)):
                value = values[graph.entries[entry] * width + lane]
                if np.isnan(value):
                    return int(graph.entries[entry])
                task.stored[entry, hero, cell] = value
                if lanes[1, HERO] == 0:  # The sides are alike.
                    task.stored[entry, 1, cell] = value
        if len(task.choices):
            _note_choices(graph, task, scratch, lanes, order.nodes)
    return -1


@helper
def _settle(
    graph: Graph, task: Task, scratch: Scratch, lanes: Ints, nodes: Ints, closes: NDArray[np.bool_], careful: bool
) -> bool:
    """Sweep a loop until nothing moves, starting from the last group's values.

    Anderson's method hastens it: it takes the mix of the last few sweeps whose changes come nearest to cancelling.
    """
    values, closers, history, width, count = scratch.values, scratch.closers, scratch.history, len(lanes), 0
    for node in nodes:
        for lane in range(width if closes[node] else 0):
            closers[count] = node * width + lane
            values[closers[count]] = lanes[lane, HERO] if careful else values[closers[count]]
            count += 1
    change, last_change, last_result, known, last_size = history[-1], history[-2], history[-3], 0, np.inf
    for sweeps in range(MAX_SWEEPS):
        for at in range(count):
            change[at] = values[closers[at]]
        _sweep(graph, task, scratch, lanes, nodes)
        size = 0.0
        for at in range(count):
            change[at] = values[closers[at]] - change[at]
            size = max(size, abs(change[at]))
        if size <= min(_TOLERANCE * (1 + sweeps // 20), _LOOSEST):
            return True
        if careful or sweeps > _HASTY_SWEEPS:
            continue
        known = 0 if known == _MEMORY or size > last_size else known
        steps, moves = history[known], history[_MEMORY + known]
        for at in range(count):
            steps[at], moves[at] = change[at] - last_change[at], values[closers[at]] - last_result[at]
            last_change[at], last_result[at] = change[at], values[closers[at]]
        if sweeps:
            known = _orthogonalised(history, known, count)
        for earlier in range(known):
            share = _dot(history[earlier], change, count)
            for at in range(count):
                values[closers[at]] -= share * history[_MEMORY + earlier, at]
        for at in range(count):
            values[closers[at]] = min(max(values[closers[at]], 0.0), 1.0)
        last_size = size
    return False


@helper
def _orthogonalised(history: Floats, known: int, count: int) -> int:
    """Make row `known` a unit step at right angles to those before it, or else the only one. Returns how many."""
    steps, moves = history[known], history[_MEMORY + known]
    length = _dot(steps, steps, count)
    for earlier in range(known):
        share = _dot(history[earlier], steps, count)
        for at in range(count):
            steps[at] -= share * history[earlier, at]
            moves[at] -= share * history[_MEMORY + earlier, at]
    left = _dot(steps, steps, count)
    if left <= 1e-12 * length:
        return 0
    for at in range(count):
        steps[at], moves[at] = steps[at] / np.sqrt(left), moves[at] / np.sqrt(left)
    return known + 1


@inlined
def _dot(left: Floats, right: Floats, count: int) -> float:
    total = 0.0
    for at in range(count):
        total += left[at] * right[at]
    return total


@helper
def _sweep(graph: Graph, task: Task, scratch: Scratch, lanes: Ints, nodes: Ints) -> None:
    """Two lanes at a time, which share their look-ups. Unsigned indexes spare Numba's test for negative ones."""
    values, children, width, one = scratch.values, graph.children, uint64(len(lanes)), uint64(1)
    for signed in nodes:
        node = uint64(signed)
        kind, first, last = graph.kinds[node], uint64(graph.starts[node]), uint64(graph.starts[node + one])
        for pair in range(width >> one):
            lane = uint64(pair) << one
            at = uint64(children[first]) * width + lane
            even, odd = values[at], values[at + one]
            if kind == ROLL:
                even, odd, shift = 0.0, 0.0, uint64(graph.weight_starts[uint64(graph.details[node])]) - first
                for edge in range(first, last):
                    at, weight = uint64(children[edge]) * width + lane, graph.weights[edge + shift]
                    even, odd = even + weight * values[at], odd + weight * values[at + one]
            elif kind <= OTHER_CHOICE and task.mode == FREE and not task.sticky:
                sign = 1.0 if kind == CHOICE else -1.0
                even, odd = sign * even, sign * odd
                for edge in range(first + one, last):
                    at = uint64(children[edge]) * width + lane
                    left, right = sign * values[at], sign * values[at + one]
                    even, odd = left if left > even else even, right if right > odd else odd
                even, odd = sign * even, sign * odd
            elif kind == SWAP:
                even, odd = 1 - odd, 1 - even
            elif kind <= END:
                for own in range(2):
                    even, odd = odd, _value(graph, task, scratch, lanes, signed, np.int64(lane) + own)
            values[node * width + lane], values[node * width + lane + one] = even, odd


@inlined
def _value(graph: Graph, task: Task, scratch: Scratch, lanes: Ints, node: int, lane: np.int64) -> float:
    kind, first, detail, width = graph.kinds[node], graph.starts[node], graph.details[node], len(lanes)
    hero, cell = lanes[lane, HERO], lanes[lane, CELL]
    if kind == SECRET:
        return _secret(graph, task, scratch, lanes, node, lane)
    if kind == SCORE:
        return float(scratch.values[graph.children[first + graph.branches[detail, cell]] * width + lane])
    if kind == END:
        if len(task.payoffs):
            return float(task.payoffs[detail])
        race = task.race
        own = lanes[lane, SCORE_0] + graph.ends[detail, POINTS]
        other = lanes[lane, SCORE_1] + graph.ends[detail, OTHER_POINTS]
        if max(own, other) >= race.target and abs(own - other) >= race.win_by:
            return 1.0 if own > other else 0.0
        excess = max(min(own, other) - race.target + 1, 0)
        after = (own - excess) * (race.target + race.win_by - 1) + other - excess
        if scratch.lane_at[hero, after] < 0:
            return float(task.stored[graph.ends[detail, ENTRY], hero, after])
        return float(scratch.values[graph.children[first] * width + scratch.lane_at[hero, after]])
    number, bound = _given(task, detail, cell), task.mode == (WITHIN if kind == hero else AGAINST)
    if bound and number >= 0:
        return float(scratch.values[graph.children[first + number] * width + lane])
    sign, best, best_option, mean = 1.0 if kind == CHOICE else -1.0, -np.inf, 0, 0.0
    for option in range(graph.widths[detail]):
        chance = task.given.chances[option - 1 - number] if bound else 1.0
        value = scratch.values[graph.children[first + option] * width + lane]
        best, best_option = (sign * value, option) if chance and sign * value > best else (best, best_option)
        mean += chance * value
    if task.sticky and kind == hero and len(task.choices):
        kept = task.choices[cell, detail]
        barred = bound and not task.given.chances[kept - 1 - number]
        if barred or sign * scratch.values[graph.children[first + kept] * width + lane] < best - _TIE:
            task.choices[cell, detail] = best_option
    return mean if bound and task.mode == AGAINST else sign * best


@inlined
def _given(task: Task, decision: int, cell: int) -> int:
    rows = task.given.rows
    return int(rows[task.given.row_of[decision], cell if rows.shape[1] > 1 else 0]) if task.mode != FREE else 0


@inlined
def _chance(task: Task, number: int, option: int) -> float:
    return float(task.given.chances[option - 1 - number]) if number < 0 else 1.0 * (number == option)


@helper
def _secret(graph: Graph, task: Task, scratch: Scratch, lanes: Ints, node: int, lane: np.int64) -> float:
    """The matrix game at a node, whose equilibrium it leaves in `scratch.mixes`."""
    decision, payoffs, hero = graph.details[node], scratch.payoffs, lanes[lane, HERO]
    rows, columns = graph.widths[decision], graph.widths[decision + 1]
    side = 1 - hero if task.mode == AGAINST else hero
    number = _given(task, decision + side, lanes[lane, CELL])
    # An option that is barred stands in for one that is allowed, and then hands its share over.
    allowed, own = 0, columns if side else rows
    while task.mode == WITHIN and not _chance(task, number, allowed):
        allowed += 1
    for row in range(rows):
        for column in range(columns):
            edge = row * columns + column
            if task.mode == WITHIN and not _chance(task, number, column if side else row):
                edge = row * columns + allowed if side else allowed * columns + column
            payoffs[row, column] = scratch.values[graph.children[graph.starts[node] + edge] * len(lanes) + lane]
    if task.mode == AGAINST:
        # The opponent's options become one, its mix.
        for free in range(rows if side else columns):
            mean = 0.0
            for option in range(columns if side else rows):
                mean += _chance(task, number, option) * (payoffs[free, option] if side else payoffs[option, free])
            payoffs[free if side else 0, 0 if side else free] = mean
        rows, columns = (rows, np.int32(1)) if side else (np.int32(1), columns)
    value = equilibrium(payoffs, np.int64(rows), np.int64(columns), scratch.mixes, scratch.tableau)
    for option in range(own if task.mode == WITHIN else 0):
        if not _chance(task, number, option):
            scratch.mixes[side, allowed] += scratch.mixes[side, option]
            scratch.mixes[side, option] = 0
    return value


@helper
def _note_choices(graph: Graph, task: Task, scratch: Scratch, lanes: Ints, nodes: Ints) -> None:
    """Of the hero: the first option that is as good as the best, or the equilibrium's mix."""
    width, alike = len(lanes), lanes[1, HERO] == 0
    for node in nodes:
        kind, first, decision = graph.kinds[node], graph.starts[node], graph.details[node]
        for lane in range(width if kind <= SECRET else 0):
            hero, cell = lanes[lane, HERO], lanes[lane, CELL]
            if kind == SECRET:
                _secret(graph, task, scratch, lanes, node, np.int64(lane))
                for side in range(0 if alike else hero, 2 if alike else hero + 1):
                    start = cell * task.chance_starts[-1] + task.chance_starts[decision + side]
                    task.choices[cell, decision + side] = -1 - start
                    for option in range(graph.widths[decision + side]):
                        task.chances[start + option] = scratch.mixes[side, option]
                        if scratch.mixes[side, option] == 1:
                            task.choices[cell, decision + side] = option
            elif alike or kind == hero:
                sign, number = 1.0 if kind == CHOICE else -1.0, _given(task, decision, cell)
                enough = sign * scratch.values[node * width + lane] - _TIE
                for turn in range(-1 if task.sticky else 0, graph.widths[decision]):
                    option = task.choices[cell, decision] if turn < 0 else turn
                    good = sign * scratch.values[graph.children[first + option] * width + lane] >= enough
                    if good and (task.mode != WITHIN or _chance(task, number, option)):
                        task.choices[cell, decision] = option
                        break
