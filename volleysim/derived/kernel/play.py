"""The one kernel for every phased game. See `volleysim.derived.kernel.lanes` for the states that matches go through.

Throws and changes to the table are made in all lanes together. A lane that comes to a change early waits for others,
so in a game whose rounds are all alike, no lane is ever out of step.
"""

import numpy as np
from numpy import int32, uint32, uint64
from numpy.typing import NDArray

from volleysim.compiled.fastdice import GAMMA, mix, substream
from volleysim.compiled.jit import also_inlined, inlined, kernel
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    SIGN,
    ZERO,
    Lookup,
    Narrow,
    Number,
    Row,
    Vector,
    Wide,
    load,
    look_up,
    look_up_twice,
    marked,
    narrowed,
    new_lanes,
    parts,
    split_all,
    store,
    total,
    where,
    widened,
)
from volleysim.core.dice import Keys
from volleysim.core.race import NOBODY, Race, ending_of
from volleysim.core.records import (
    ALL_ENDED,
    CALLED,
    EVENTS,
    FIRST_SCORE,
    LENGTH,
    MAX_STEPS,
    SECOND_SCORE,
    Records,
    close_drama_as,
    note_lead,
)
from volleysim.derived.exploring.cells import Grid
from volleysim.derived.kernel.lanes import (
    AFTER,
    CALLED_AS,
    CELL,
    CHANGING,
    CHOOSING,
    COINS,
    DETAIL,
    DUE,
    ENTRY,
    EVENT,
    FRACTION,
    HELD,
    INDEX,
    LAYER,
    LENGTH_SHIFT,
    MATCH,
    NARROW_ROWS,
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
    SEEN_MATCH,
    SEEN_ROUNDS,
    SPENT,
    START_MASK,
    STATE,
    STREAM,
    SWAPS,
    USED_UP,
    VALUE,
    WALKING,
    WIDE_ROWS,
    Rules,
    Steps,
    Tables,
)
from volleysim.derived.kernel.walking import choose, enter, walk

#: A round that is still on after so many changes have been made in the other lanes, or waited for, is endless.
_PATIENCE = 200_000
#: Changes are made once this share of the lanes waits for one, or after this many steps.
_CROWD, _MOST_STEPS = 3, 6
_HALF = uint64(32)
_EVERY_LANE = np.arange(LANES, dtype=np.uint8)


@kernel
def play(keys: Keys, first: int, step: int, records: Records, drama: bool, rules: Rules, tables: Tables) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    wide, narrow = new_lanes(WIDE_ROWS, np.uint64), new_lanes(NARROW_ROWS, np.int32)
    # Axes: event plus 1, lane.
    counts = np.zeros((records.shape[1] - EVENTS + 1, LANES), np.int32)
    flat_counts, flat_narrow = counts.ravel(), narrow.ravel()
    narrow[MATCH], narrow[SEEN_MATCH], narrow[DUE] = -1, -1, SIGN
    steps, started, ended, patience = tables.steps, 0, 0, _PATIENCE
    while True:
        for lane in marked(narrow[DUE], SIGN):
            if narrow[MATCH, lane] >= 0:
                row = uint32(narrow[MATCH, lane])
                over = _settle(records, row, narrow, counts, lane, drama, rules)
                if narrow[ROUNDS, lane] > MAX_STEPS:
                    records[row, LENGTH] = narrow[ROUNDS, lane]
                    return int(narrow[MATCH, lane])
                if not over:
                    continue
                ended += 1
            narrow[CALLED_AS, lane] = NOBODY
            if started == len(records):
                narrow[MATCH, lane], wide[SPENT, lane] = -1, 0
                enter(wide, narrow, lane, steps, len(tables.graph.kinds) + 1)
                continue
            _start(wide, narrow, lane, keys, first + started * step, rules, tables)
            narrow[MATCH, lane] = started
            records[uint64(started), -1] = 0  # Has the record in the cache by the time that the match ends.
            if drama:
                _follow_lead(records, uint64(started), narrow, lane, rules)
            started += 1
        if ended == len(records):
            return ALL_ENDED
        patience -= 1
        if not patience:
            patience, row = _PATIENCE, _stuck(narrow)
            if row >= 0:
                return int(row)
        _advance(wide, narrow, started - ended, tables)
        _change(wide, narrow, 0 if drama else rules.last_round, rules, steps)
        _count_and_go_on(wide, narrow, flat_counts, flat_narrow, steps)


@inlined
def _start(wide: Wide, narrow: Narrow, lane: Number, keys: Keys, match: int, rules: Rules, tables: Tables) -> None:
    wide[STREAM, lane], wide[SPENT, lane] = substream(keys.dice, match), USED_UP
    if len(tables.choices.totals):
        wide[COINS, lane] = substream(keys.first_coins, match)
        wide[COINS + 1, lane] = substream(keys.second_coins, match)
    narrow[SCORE, lane], narrow[OTHER_SCORE, lane] = rules.race.first_score, rules.race.second_score
    narrow[CELL, lane], narrow[LAYER, lane] = rules.first_cell, rules.first_layer
    narrow[SEAT, lane] = narrow[ROUNDS, lane] = narrow[HELD, lane] = narrow[OTHER_HELD, lane] = 0
    enter(wide, narrow, lane, tables.steps, tables.graph.root)


@inlined
def _by_seat(narrow: Narrow, lane: Number) -> tuple[int, int]:
    seat = uint32(narrow[SEAT, lane])
    return narrow[uint64(SCORE) + seat, lane], narrow[uint64(OTHER_SCORE) - seat, lane]


@inlined
def _follow_lead(records: Records, row: Number, narrow: Narrow, lane: Number, rules: Rules) -> None:
    first, second = _by_seat(narrow, lane)
    past_halfway = (max(first, second) >= rules.halfway_score) | (narrow[ROUNDS, lane] >= rules.halfway_round)
    note_lead(records, row, first, second, past_halfway)


@inlined
def _settle(
    records: Records, row: Number, narrow: Narrow, counts: Narrow, lane: Number, drama: bool, rules: Rules
) -> bool:
    """Follow the lead, and write the record if the match is over. Returns whether it is."""
    (first, second), rounds, called = _by_seat(narrow, lane), narrow[ROUNDS, lane], -narrow[CALLED_AS, lane]
    if drama:
        _follow_lead(records, row, narrow, lane, rules)
    if not (called or is_over(rules.race, first, second, rounds)):
        return False
    record = records[row]
    record[FIRST_SCORE], record[SECOND_SCORE], record[CALLED], record[LENGTH] = first, second, called, rounds
    for event in range(1, len(counts)):
        record[uint64(EVENTS - 1 + event)], counts[uint64(event), lane] = counts[uint64(event), lane], 0
    if drama:
        close_drama_as(records, row, ending(first, second, called))
    return True


@inlined
def _stuck(narrow: Narrow) -> int:
    """The row of a match that is in the same round as at the last call, or -1."""
    for lane in range(LANES):
        if narrow[MATCH, lane] == narrow[SEEN_MATCH, lane] >= 0 and narrow[ROUNDS, lane] == narrow[SEEN_ROUNDS, lane]:
            return int(narrow[MATCH, lane])
        narrow[SEEN_MATCH, lane], narrow[SEEN_ROUNDS, lane] = narrow[MATCH, lane], narrow[ROUNDS, lane]
    return -1


@inlined
def _advance(wide: Wide, narrow: Narrow, playing: int, tables: Tables) -> None:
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
    if not has_registers:
        look_up_twice(steps.runs, narrow[INDEX], steps.states, narrow[NOTHING], wide[STATE])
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
def _change(wide: Wide, narrow: Narrow, last_round: int, rules: Rules, steps: Steps) -> None:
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
def _cell(grid: Grid, own: Vector, other: Vector, rounds: Vector) -> Vector:
    """`Grid.cell`. A match that is over may be off the grid, and gets any cell."""
    lowest = _greater(_lesser(own, other), int32(grid.fold)) - (grid.fold - grid.lowest)
    row = _lesser(rounds, int32(grid.rounds - 1)) * grid.size + _lesser(own - lowest, int32(grid.size - 1))
    return row * grid.size + _lesser(other - lowest, int32(grid.size - 1))


@inlined
def _count_and_go_on(wide: Wide, narrow: Narrow, counts: Row, fields: Row, steps: Steps) -> None:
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


#: The very functions that the readable engine asks.
is_over, ending = also_inlined(Race.is_over), also_inlined(ending_of)
