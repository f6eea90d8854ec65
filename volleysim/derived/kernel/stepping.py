"""The steps that the kernel takes in all lanes together. See `volleysim.derived.kernel.lanes` for their states.

A lane that comes to a change early waits for others, so in a game whose rounds are all alike no lane is out of step.
"""

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import GAMMA, mix
from volleysim.compiled.jit import inlined
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    ZERO,
    Lookup,
    Narrow,
    Row,
    Vector,
    Wide,
    load,
    look_up,
    look_up_twice,
    marked,
    narrowed,
    parts,
    split_all,
    store,
    total,
    where,
    widened,
)
from volleysim.derived.exploring.cells import ScoreGrid
from volleysim.derived.kernel.lanes import (
    AFTER,
    CALLED_AS,
    CELL,
    CHANGING,
    CHOOSING,
    DETAIL,
    DUE,
    ENTRY,
    EVENT,
    FRACTION,
    HELD,
    INDEX,
    LAYER,
    LENGTH_SHIFT,
    NOTHING,
    OTHER_HELD,
    OTHER_SCORE,
    PLACE,
    POINT_BITS,
    REGISTER_SHIFT,
    ROUNDS,
    ROW,
    ROW_MASK,
    SCORE,
    SEAT,
    SPENT,
    START_MASK,
    STATE,
    STREAM,
    SWAPS,
    USED_UP,
    VALUE,
    WALKING,
    MatchFrame,
    Steps,
    Tables,
)
from volleysim.derived.kernel.walking import choose, walk

#: Changes are made once this share of the lanes waits for one, or after this many steps.
_CROWD, _MOST_STEPS = 3, 6
_HALF = uint64(32)
_EVERY_LANE = np.arange(LANES, dtype=np.uint8)


@inlined
def advance(wide: Wide, narrow: Narrow, playing: int, tables: Tables) -> None:
    """Throw and choose, until a crowd waits for a change."""
    used_up = True
    for step in range(_MOST_STEPS):
        # A byte each: how many lanes are walking, choosing and changing.
        tallies = load(narrow, PLACE, 0) & 0
        for at in parts():
            place = load(narrow, PLACE, at)
            tallies += place >> 29 & 1 | place >> 22 & 1 << 8 | place >> 15 & 1 << 16
        waiting = total(tallies)
        walking, choosing, changing = waiting & 255, waiting >> 8 & 255, waiting >> 16
        if step and _CROWD * changing >= playing:
            return
        if walking:
            walk(wide, narrow, tables)
        if choosing:
            lanes = marked(narrow[PLACE], CHOOSING)
            choose(wide, narrow, lanes, tables.choices)
            _go_on(wide, narrow, lanes, tables.steps, True)
        # Where all have chosen, they may all have another choice to make.
        if choosing < playing:
            if used_up or tables.steps.overdraws:
                used_up = _spend(wide, narrow)
            _throw(wide, narrow, tables.steps)


@inlined
def _ways(narrow: Narrow, at: int) -> Vector:
    """How many ways each lane's dice can fall. It is 1 for those that throw none."""
    return where(load(narrow, PLACE, at) & (CHANGING | CHOOSING | WALKING) == 0, load(narrow, DETAIL, at), 1)


@inlined
def _spend(wide: Wide, narrow: Narrow) -> bool:
    """Give a fresh word to each lane whose own has no room for its throw. Returns whether any is left used up."""
    used_up = load(wide, SPENT, 0) & ZERO
    for at in parts():
        ways = widened(_ways(narrow, at))
        spent = (load(wide, SPENT, at) & USED_UP) * ways + (ways - ONE)
        fits = spent >> _HALF == ZERO
        stream = load(wide, STREAM, at) + where(fits, ZERO, GAMMA)
        spent = where(fits, spent, ways - ONE)
        store(wide, STREAM, at, stream)
        store(wide, FRACTION, at, where(fits, load(wide, FRACTION, at), mix(stream)))
        store(wide, SPENT, at, spent)
        used_up |= spent + ONE
    return total(narrowed(used_up >> _HALF)) != 0


@inlined
def _throw(wide: Wide, narrow: Narrow, steps: Steps) -> None:
    places = load(narrow, PLACE, 0) & 0
    for at in parts():
        place = load(narrow, PLACE, at)
        dice, rest = split_all(load(wide, FRACTION, at), _ways(narrow, at))
        store(wide, FRACTION, at, rest)
        store(narrow, ENTRY, at, dice + where(place & (CHANGING | CHOOSING | WALKING) == 0, 1, 0))
        places |= place
    _go_on(wide, narrow, _EVERY_LANE, steps, total(places >> REGISTER_SHIFT & 3) != 0)


@inlined
def _go_on(wide: Wide, narrow: Narrow, lanes: NDArray[np.uint8], steps: Steps, has_registers: bool) -> None:
    """Move these lanes on, each by its ENTRY. That of the others is 0."""
    for at in parts():
        store(narrow, INDEX, at, (load(narrow, PLACE, at) & START_MASK) + load(narrow, ENTRY, at))
    if len(steps.short_runs) and not has_registers:
        look_up_twice(steps.short_runs, narrow[INDEX], steps.states, narrow[NOTHING], wide[STATE])
    else:
        _look_up_some(steps.runs, lanes, narrow[INDEX], narrow[INDEX])
        for at in parts():
            # A landing with a row of one entry takes no notice of the register.
            landing, value = load(narrow, INDEX, at), load(narrow, LAYER, at)
            if steps.holds:
                register = load(narrow, PLACE, at) >> REGISTER_SHIFT & 3
                value = where(register == HELD, load(narrow, HELD, at), value)
                value = where(register == OTHER_HELD, load(narrow, OTHER_HELD, at), value)
            store(narrow, INDEX, at, (landing & ROW_MASK) + _lesser(value, (1 << (landing >> LENGTH_SHIFT)) - 1))
        _look_up_some(steps.states, lanes, narrow[INDEX], wide[STATE])
    for at in parts():
        store(narrow, PLACE, at, narrowed(load(wide, STATE, at) >> _HALF))
        store(narrow, DETAIL, at, narrowed(load(wide, STATE, at)))


@inlined
def _look_up_some(table: Lookup, lanes: NDArray[np.uint8], indexes: Row, found: Row) -> None:
    if len(lanes) == LANES:
        look_up(table, indexes, found)
    else:
        for lane in lanes:
            found[lane] = table[uint32(indexes[lane])]


@inlined
def make_changes(wide: Wide, narrow: Narrow, last_round: int, rules: MatchFrame, steps: Steps) -> None:
    """Score and swap in the lanes that wait to, and note those whose match may be over."""
    for at in parts():
        change = load(narrow, DETAIL, at) & load(narrow, PLACE, at) >> 31
        swaps, rounds = change & SWAPS != 0, load(narrow, ROUNDS, at) - (change >> 31)
        own = _greater(load(narrow, SCORE, at) + _points(change, 0), rules.race.lowest_score)
        other = _greater(load(narrow, OTHER_SCORE, at) + _points(change, 1), rules.race.lowest_score)
        own, other = where(swaps, other, own), where(swaps, own, other)
        seat = load(narrow, SEAT, at) ^ change >> 30 & 1
        store(narrow, SCORE, at, own)
        store(narrow, OTHER_SCORE, at, other)
        store(narrow, SEAT, at, seat)
        store(narrow, ROUNDS, at, rounds)
        late = rules.last_score - 1 - _greater(own, other) | last_round - 1 - rounds
        store(narrow, DUE, at, late & change | load(narrow, CALLED_AS, at))
        if steps.holds:
            held, other_held = load(narrow, HELD, at), load(narrow, OTHER_HELD, at)
            store(narrow, HELD, at, where(swaps, other_held, held))
            store(narrow, OTHER_HELD, at, where(swaps, held, other_held))
        if steps.scored:
            cell = _cell(rules.grid, own, other, rounds)
            store(narrow, CELL, at, cell)
            store(narrow, INDEX, at, cell + cell + seat)
        # Each round starts on a fresh word.
        store(wide, SPENT, at, load(wide, SPENT, at) | widened(change >> 31))
    if len(steps.layers):
        look_up(steps.layers, narrow[INDEX], narrow[LAYER])


@inlined
def _points(change: Vector, side: int) -> Vector:
    return change << 32 - POINT_BITS * (side + 1) >> 32 - POINT_BITS


@inlined
def _greater(one: Vector, other: Vector) -> Vector:
    return where(one > other, one, other)


@inlined
def _lesser(one: Vector, other: Vector) -> Vector:
    return where(one < other, one, other)


@inlined
def _cell(grid: ScoreGrid, own: Vector, other: Vector, rounds: Vector) -> Vector:
    """`ScoreGrid.cell`. A match that is over may be off the grid, and gets any cell."""
    lowest = _greater(_lesser(own, other), int32(grid.fold)) - (grid.fold - grid.lowest)
    row = _lesser(rounds, int32(grid.rounds - 1)) * grid.size + _lesser(own - lowest, int32(grid.size - 1))
    return row * grid.size + _lesser(other - lowest, int32(grid.size - 1))


@inlined
def count_and_go_on(wide: Wide, narrow: Narrow, counts: Row, fields: Row, steps: Steps) -> None:
    """The rest of each change. `counts` is flat, and `fields` is `narrow` made so."""
    for at in parts():
        place = load(narrow, PLACE, at)
        # The very first entry of the runs is 0, which is no event.
        store(narrow, INDEX, at, (place & START_MASK) + EVENT & place >> 31)
        store(narrow, ENTRY, at, AFTER & place >> 31)
    if steps.only_after < 0:
        lanes = marked(narrow[PLACE], CHANGING)
        for lane in lanes:
            event = uint64(uint32(narrow[INDEX, lane]))
            counts[uint32(steps.runs[event] + lane)] += 1
            fields[uint32(steps.runs[event + uint64(ROW - EVENT)] + lane)] = steps.runs[event + uint64(VALUE - EVENT)]
        _go_on(wide, narrow, lanes, steps, True)
        return
    for lane in range(LANES):
        counts[uint64(uint32(steps.runs[uint32(narrow[INDEX, lane])])) + uint64(lane)] += 1
    after = steps.states[steps.only_after]
    for at in parts():
        changed = load(narrow, PLACE, at) < 0
        store(wide, STATE, at, where(changed, after, load(wide, STATE, at)))
        store(narrow, PLACE, at, where(changed, int32(after >> _HALF), load(narrow, PLACE, at)))
        store(narrow, DETAIL, at, where(changed, int32(after), load(narrow, DETAIL, at)))
