"""The kernel: the readable engine's fast twin. Many matches advance together, an exchange each round."""

from numpy import int32, int64, uint64

from volleysim.championship.accelerator.kernel.carded import Carded, carded_exchanges, deal, take_back
from volleysim.championship.accelerator.kernel.lanes import (
    ARMED,
    BALL,
    FAILURES,
    MATCH,
    NARROW_ROWS,
    NEEDS_SETTLING,
    POINTS,
    RECEIVER,
    SERVER,
    SERVING,
    STREAM,
    WIDE_ROWS,
)
from volleysim.championship.accelerator.kernel.plain import Plain, plain_exchanges
from volleysim.compiled.fastdice import substream
from volleysim.compiled.jit import inlined, kernel
from volleysim.compiled.vectors import ONE, Narrow, Number, marked, new_lanes
from volleysim.core.dice import Keys
from volleysim.core.race import Race
from volleysim.core.records import (
    ALL_ENDED,
    EVENTS,
    FIRST_SCORE,
    LENGTH,
    SECOND_SCORE,
    Records,
    close_drama,
    note_score,
)

#: The column after those of the four failures, as in `rolls.EVENTS`.
_EXCHANGES = EVENTS + 4
_TOP_BIT = 128


@kernel
def play(
    keys: Keys,
    first: int,
    step: int,
    records: Records,
    drama: bool,
    race: Race,
    blocks_return: bool,
    most_exchanges: int,
    plain: Plain | None,
    carded: Carded | None,
) -> int:
    """Play matches `first`, `first + step`, … into `records`, with whichever tables are not None.

    Returns `ALL_ENDED`, or the row of a match that did not.
    """
    wide, narrow = new_lanes(WIDE_ROWS, uint64), new_lanes(NARROW_ROWS, int32)
    # Counts are moved to the record when they must be, or after every point if something is to be done then.
    most_points = 1 if drama else _TOP_BIT
    if carded is not None:
        most_points = 1 if carded.refreshes else most_points
    opening = _armed(race, race.first_score, race.second_score, most_points)
    narrow[MATCH], narrow[POINTS] = -1, NEEDS_SETTLING
    started = ended = 0
    while True:
        for lane in marked(narrow[POINTS], NEEDS_SETTLING):
            if narrow[MATCH, lane] >= 0:
                row = uint64(narrow[MATCH, lane])
                over = _settle(records, row, narrow, lane, race, opening, most_points, drama)
                if carded is not None and (over or (carded.refreshes and narrow[BALL, lane] == 0)):
                    _count_skills(records, row, take_back(wide, narrow, carded, lane), carded.spends.shape[1])
                if not over:
                    if records[row, _EXCHANGES] > most_exchanges:
                        return int64(row)  # type: ignore[return-value]
                    continue
                ended += 1
            # A lane with no match left to play goes on rolling unrecorded, since a vector has a fixed length.
            wide[STREAM, lane] = substream(keys.dice, first + started * step)
            narrow[MATCH, lane] = started if started < len(records) else -1
            narrow[BALL, lane] = narrow[SERVER, lane] = narrow[FAILURES, lane] = 0
            narrow[RECEIVER, lane], narrow[POINTS, lane], narrow[ARMED, lane] = 1, opening, 0
            if carded is not None:
                narrow[SERVING, lane] = 1
                deal(wide, narrow, carded, lane, keys, first + started * step)
                if started < len(records):
                    records[uint64(started), -1] = 0  # Has the record in the cache by the time that the match ends.
            if drama and started < len(records):
                note_score(records, uint64(started), race.first_score, race.second_score, race.target)
            started += 1
        if ended == len(records):
            return ALL_ENDED
        if plain is not None:
            plain_exchanges(wide, narrow, plain, blocks_return)
        if carded is not None:
            carded_exchanges(wide, narrow, carded, blocks_return)


@inlined
def _armed(race: Race, first: Number, second: Number, most: int) -> Number:
    """Points that reach a top bit once a seat may have won, or has scored `most`."""
    first_needs = min(max(race.target, second + race.win_by) - first, most)
    second_needs = min(max(race.target, first + race.win_by) - second, most)
    return _TOP_BIT - first_needs | _TOP_BIT - second_needs << 8


@inlined
def _settle(
    records: Records, row: uint64, narrow: Narrow, lane: Number, race: Race, opening: Number, most: int, drama: bool
) -> bool:
    """Move a lane's counts to its record, and say whether the set is over."""
    again = narrow[ARMED, lane]
    points, failures = int64(narrow[POINTS, lane]) - (again - 1 if again else opening), int64(narrow[FAILURES, lane])
    record, first, second = records[row], points & 255, points >> 8 & 255
    counts = (
        failures & 255,
        failures >> 8 & 255,
        failures >> 16 & 255,
        failures >> 24 & 255,
        points >> 16 & 255,
        points >> 24 & 255,
    )
    if again:
        first, second = first + record[FIRST_SCORE], second + record[SECOND_SCORE]
        for event in range(len(counts)):
            record[EVENTS + event] += counts[event]
    else:
        # Most matches are settled just once. Not reading their record saves a wait for memory.
        first, second = first + race.first_score, second + race.second_score
        for event in range(len(counts)):
            record[EVENTS + event] = counts[event]
    record[FIRST_SCORE], record[SECOND_SCORE] = first, second
    record[LENGTH] = first + second - (race.first_score + race.second_score)
    if drama:
        note_score(records, row, first, second, race.target)
    if max(first, second) < race.target or abs(first - second) < race.win_by:
        armed = _armed(race, first, second, most)
        narrow[POINTS, lane], narrow[ARMED, lane], narrow[FAILURES, lane] = armed, armed + 1, 0
        return False
    if drama:
        close_drama(records, row)
    return True


@inlined
def _count_skills(records: Records, row: uint64, played: uint64, skills: int) -> None:
    """The skills are a record's last columns."""
    column = uint64(records.shape[1] - skills)
    while column < uint64(records.shape[1]):
        records[row, column] += int32(played & uint64(3))
        played, column = played >> uint64(2), column + ONE
