"""Adding the records of a set to those of its match."""

from volleysim.compiled.jit import kernel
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


@kernel
def add_set(records: Records, played: Records, number: int, target: int, points: int, drama: bool) -> int:
    """Add set `number` to each match that is still on. Returns the row of a set that nobody won with `points`."""
    for row in range(len(records)):
        first, second = records[row, FIRST_SCORE], records[row, SECOND_SCORE]
        if max(first, second) >= target:
            continue
        own, other = played[row, FIRST_SCORE], played[row, SECOND_SCORE]
        if own == other or max(own, other) < points:
            return row
        won = (own > other) != (number % 2 == 1)
        records[row, FIRST_SCORE] += won
        records[row, SECOND_SCORE] += not won
        records[row, LENGTH] += played[row, LENGTH]
        for event in range(EVENTS, records.shape[1]):
            records[row, event] += played[row, event]
        if drama:
            if number == 0:
                note_score(records, row, first, second, target)
            note_score(records, row, records[row, FIRST_SCORE], records[row, SECOND_SCORE], target)
            if max(records[row, FIRST_SCORE], records[row, SECOND_SCORE]) == target:
                close_drama(records, row)
    return ALL_ENDED
