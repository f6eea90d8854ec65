"""The one kernel for every phased game. Here its matches start and end, and `stepping` plays them."""

import numpy as np
from numpy import uint32, uint64

from volleysim.compiled.fastdice import substream
from volleysim.compiled.jit import also_inlined, inlined, kernel
from volleysim.compiled.vectors import LANES, SIGN, Narrow, Number, Wide, marked, new_lanes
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
from volleysim.derived.kernel.lanes import (
    CALLED_AS,
    CELL,
    COINS,
    DUE,
    HELD,
    LAYER,
    MATCH,
    NARROW_ROWS,
    OTHER_HELD,
    OTHER_SCORE,
    ROUNDS,
    SCORE,
    SEAT,
    SEEN_MATCH,
    SEEN_ROUNDS,
    SPENT,
    STREAM,
    USED_UP,
    WIDE_ROWS,
    MatchFrame,
    Tables,
)
from volleysim.derived.kernel.stepping import advance, count_and_go_on, make_changes
from volleysim.derived.kernel.walking import enter

#: A round that is still on after so many turns of the main loop is taken to be endless.
_PATIENCE = 200_000
#: The very functions that the readable engine asks.
_is_over, _ending_of = also_inlined(Race.is_over), also_inlined(ending_of)


@kernel
def play(keys: Keys, first: int, step: int, records: Records, drama: bool, rules: MatchFrame, tables: Tables) -> int:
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
            patience, stuck = _PATIENCE, _stuck(narrow)
            if stuck >= 0:
                return stuck
        advance(wide, narrow, started - ended, tables)
        make_changes(wide, narrow, 0 if drama else rules.last_round, rules, steps)
        count_and_go_on(wide, narrow, flat_counts, flat_narrow, steps)


@inlined
def _start(wide: Wide, narrow: Narrow, lane: Number, keys: Keys, match: int, rules: MatchFrame, tables: Tables) -> None:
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
def _follow_lead(records: Records, row: Number, narrow: Narrow, lane: Number, rules: MatchFrame) -> None:
    first, second = _by_seat(narrow, lane)
    past_halfway = (max(first, second) >= rules.halfway_score) | (narrow[ROUNDS, lane] >= rules.halfway_round)
    note_lead(records, row, first, second, past_halfway)


@inlined
def _settle(
    records: Records, row: Number, narrow: Narrow, counts: Narrow, lane: Number, drama: bool, rules: MatchFrame
) -> bool:
    """Follow the lead, and write the record if the match is over. Returns whether it is."""
    (first, second), rounds, called = _by_seat(narrow, lane), narrow[ROUNDS, lane], -narrow[CALLED_AS, lane]
    if drama:
        _follow_lead(records, row, narrow, lane, rules)
    if not (called or _is_over(rules.race, first, second, rounds)):
        return False
    record = records[row]
    record[FIRST_SCORE], record[SECOND_SCORE], record[CALLED], record[LENGTH] = first, second, called, rounds
    for event in range(1, len(counts)):
        record[uint64(EVENTS - 1 + event)], counts[uint64(event), lane] = counts[uint64(event), lane], 0
    if drama:
        close_drama_as(records, row, _ending_of(first, second, called))
    return True


@inlined
def _stuck(narrow: Narrow) -> int:
    """The row of a match that is in the same round as at the last call, or -1."""
    for lane in range(LANES):
        if narrow[MATCH, lane] == narrow[SEEN_MATCH, lane] >= 0 and narrow[ROUNDS, lane] == narrow[SEEN_ROUNDS, lane]:
            return int(narrow[MATCH, lane])
        narrow[SEEN_MATCH, lane], narrow[SEEN_ROUNDS, lane] = narrow[MATCH, lane], narrow[ROUNDS, lane]
    return -1
