"""The one kernel for every phased game. See `volleysim.derived.kernel.lanes` for the states that matches go through.

Throws and changes to the table are made in all lanes together. A lane that comes to a change early waits for others,
so in a game whose rounds are all alike, no lane is ever out of step.
"""

import numpy as np
from numpy import int32, uint32, uint64

from volleysim.compiled.fastdice import GAMMA, mix, next_word, substream
from volleysim.compiled.jit import also_inlined, inlined, kernel
from volleysim.compiled.vectors import (
    LANES,
    ONE,
    SIGN,
    ZERO,
    Narrow,
    Number,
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
    CALLED_AS,
    CELL,
    CHANGING,
    CHOOSING,
    COINS,
    DETAIL,
    DUE,
    FOUND,
    FRACTION,
    HELD,
    INDEX,
    LAYER,
    MATCH,
    NARROW_ROWS,
    OFFSET,
    OTHER_HELD,
    OTHER_SCORE,
    PLACE,
    POINT_BITS,
    REGISTER_SHIFT,
    ROUNDS,
    SCORE,
    SEAT,
    SEEN_MATCH,
    SEEN_ROUNDS,
    SPENT,
    START_MASK,
    STREAM,
    SWAPS,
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


@kernel
def play(keys: Keys, first: int, step: int, records: Records, drama: bool, rules: Rules, tables: Tables) -> int:
    """Play matches `first`, `first + step`, … into `records`. Returns `ALL_ENDED`, or the row of one that did not."""
    wide, narrow = new_lanes(WIDE_ROWS, np.uint64), new_lanes(NARROW_ROWS, np.int32)
    # Axes: event plus 1, lane.
    counts = np.zeros((records.shape[1] - EVENTS + 1, LANES), np.int32)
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
                narrow[MATCH, lane] = -1
                enter(narrow, lane, steps, len(steps.afters) - 1)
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
        _advance(wide, narrow, counts, started - ended, tables)
        _change(wide, narrow, 0 if drama else rules.last_round, rules, steps)
        _count_and_go_on(narrow, counts, steps)


@inlined
def _start(wide: Wide, narrow: Narrow, lane: Number, keys: Keys, match: int, rules: Rules, tables: Tables) -> None:
    wide[STREAM, lane], wide[FRACTION, lane] = next_word(substream(keys.dice, match))
    if len(tables.choices.totals):
        wide[COINS, lane] = substream(keys.first_coins, match)
        wide[COINS + 1, lane] = substream(keys.second_coins, match)
    narrow[SCORE, lane], narrow[OTHER_SCORE, lane] = rules.race.first_score, rules.race.second_score
    narrow[CELL, lane], narrow[LAYER, lane] = rules.first_cell, rules.first_layer
    wide[SPENT, lane] = narrow[SEAT, lane] = narrow[ROUNDS, lane] = narrow[HELD, lane] = narrow[OTHER_HELD, lane] = 0
    enter(narrow, lane, tables.steps, tables.graph.root)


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
def _advance(wide: Wide, narrow: Narrow, counts: Narrow, playing: int, tables: Tables) -> None:
    """Throw and choose, until a crowd waits for a change."""
    for _ in range(_MOST_STEPS):
        # A byte each: how many lanes are walking, choosing and changing.
        tallies = load(narrow, PLACE, 0) & 0
        for at in parts():
            place = load(narrow, PLACE, at)
            tallies += place >> 29 & 1 | place >> 22 & 1 << 8 | place >> 15 & 1 << 16
        waiting = total(tallies)
        walking, choosing, changing = waiting & 255, waiting >> 8 & 255, waiting >> 16
        if choosing:
            walking |= choose(wide, narrow, tables) & WALKING
        if walking:
            walk(wide, narrow, counts, tables)
        if _CROWD * changing >= playing:
            return
        # Where nearly all have chosen, they may all have another choice to make.
        if 4 * choosing < 3 * playing:
            _throw(wide, narrow, tables.steps)


@inlined
def _throw(wide: Wide, narrow: Narrow, steps: Steps) -> None:
    for at in parts():
        place = load(narrow, PLACE, at)
        throws = place & (CHANGING | CHOOSING | WALKING) == 0
        ways = where(throws, load(narrow, DETAIL, at), 1)
        fraction, spent = load(wide, FRACTION, at), load(wide, SPENT, at)
        dice, rest = split_all(fraction, ways)
        drawn = widened(narrowed(spent)) * widened(ways) + widened(ways) - ONE
        # A throw that the word has no room for is walked.
        fits = drawn >> _HALF == ZERO
        store(wide, FRACTION, at, where(fits, rest, fraction))
        store(wide, SPENT, at, where(fits, drawn, spent))
        store(narrow, INDEX, at, (place & START_MASK) + where(fits, dice, -1))
        register = where(fits, place >> REGISTER_SHIFT, 0)
        offset = where(register == LAYER, load(narrow, LAYER, at), 0)
        if steps.holds:
            offset = where(register == HELD, load(narrow, HELD, at), offset)
            offset = where(register == OTHER_HELD, load(narrow, OTHER_HELD, at), offset)
        store(narrow, OFFSET, at, offset)
    look_up_twice(steps.runs, narrow[INDEX], steps.states, narrow[OFFSET], wide[FOUND])
    for at in parts():
        store(narrow, PLACE, at, narrowed(load(wide, FOUND, at) >> _HALF))
        store(narrow, DETAIL, at, narrowed(load(wide, FOUND, at)))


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
        store(narrow, OFFSET, at, change >> 31)
    for at in parts():
        # Each round starts on a fresh word.
        spent = load(wide, SPENT, at)
        fresh = widened(load(narrow, OFFSET, at)) & spent != ZERO
        stream = load(wide, STREAM, at) + where(fresh, GAMMA, ZERO)
        store(wide, STREAM, at, stream)
        store(wide, FRACTION, at, where(fresh, mix(stream), load(wide, FRACTION, at)))
        store(wide, SPENT, at, where(fresh, ZERO, spent))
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
def _count_and_go_on(narrow: Narrow, counts: Narrow, steps: Steps) -> None:
    """The rest of each change."""
    if steps.only_after < 0:
        for lane in marked(narrow[PLACE], CHANGING):
            node, register = uint32(narrow[PLACE, lane] & START_MASK), narrow[PLACE, lane] >> REGISTER_SHIFT & 3
            counts[uint32(steps.events[node]), lane] += 1
            enter(narrow, lane, steps, steps.afters[node] + narrow[uint32(register), lane])
        return
    after = steps.states[steps.only_after]
    for at in parts():
        place = load(narrow, PLACE, at)
        store(narrow, INDEX, at, where(place < 0, place & START_MASK, len(steps.afters) - 1))
        store(narrow, PLACE, at, where(place < 0, int32(after >> _HALF), place))
        store(narrow, DETAIL, at, where(place < 0, int32(after), load(narrow, DETAIL, at)))
    for lane in range(LANES):
        counts[uint32(steps.events[uint32(narrow[INDEX, lane])]), lane] += 1


#: The very functions that the readable engine asks.
is_over, ending = also_inlined(Race.is_over), also_inlined(ending_of)
