"""How both kernels keep count: eight one-byte counters in a word for each lane, settled into its record now and then.

The counters are each seat's points, then the first six events. The points start high, so that a top bit is set as
soon as the set might be over. One test then finds the lanes that need attention, whatever the target and `win_by`.
"""

from typing import Any, NamedTuple

from numpy import int64, uint64

from volleysim.core.jit import inlined
from volleysim.core.records import EVENTS, FIRST_SCORE, LENGTH, SECOND_SCORE, Records, close_drama, note_score

ZERO, ONE = uint64(0), uint64(1)
COUNTED_EVENTS = 6
#: The top bits of the two seats' points.
MAYBE_OVER = 0x8080
#: Every lane is settled after this many exchanges, before an event's counter can overflow.
SETTLE_EVERY = 255

_TOP = 128
_EXCHANGES = EVENTS + 4


class Race(NamedTuple):
    """What ends a match."""

    target: int
    win_by: int
    first_start: int
    second_start: int
    most_exchanges: int


@inlined
def open_record(race: Race, records: Records, row: Any, drama: bool) -> None:
    if race.first_start or race.second_start:
        records[row, FIRST_SCORE], records[row, SECOND_SCORE] = race.first_start, race.second_start
        if drama:
            note_score(records, row, race.first_start, race.second_start, race.target)


@inlined
def armed_at(race: Race, first: Any, second: Any, drama: bool) -> uint64:
    """Counters that reach a top bit once a seat may have won or, for the drama, on every point. Never 0."""
    most = 1 if drama else _TOP - 1
    first_needs = min(max(race.target, second + race.win_by) - first, most)
    second_needs = min(max(race.target, first + race.win_by) - second, most)
    return uint64(_TOP - first_needs | _TOP - second_needs << 8)


@inlined
def settle(race: Race, records: Records, row: uint64, counted: uint64, drama: bool) -> uint64:
    """Add what a lane has counted to its record. Returns the counters to go on with, or 0 if the set is over."""
    packed, record = int64(counted), records[row]
    first, second = record[FIRST_SCORE] + (packed & 255), record[SECOND_SCORE] + (packed >> 8 & 255)
    record[FIRST_SCORE], record[SECOND_SCORE] = first, second
    record[LENGTH] = first + second - (race.first_start + race.second_start)
    for event in range(COUNTED_EVENTS):
        record[EVENTS + event] += packed >> 16 + 8 * event & 255
    if drama:
        note_score(records, row, first, second, race.target)
    if max(first, second) < race.target or abs(first - second) < race.win_by:
        return armed_at(race, first, second, drama)
    if drama:
        close_drama(records, row)
    return ZERO


@inlined
def is_endless(race: Race, records: Records, row: uint64) -> bool:
    return records[row, _EXCHANGES] > race.most_exchanges  # type: ignore[no-any-return]
