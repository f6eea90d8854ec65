"""Adding the records of a set to those of its match."""

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import kernel
from volleysim.core.race import FIRST, SECOND
from volleysim.core.records import EVENTS, FIRST_SCORE, LENGTH, SECOND_SCORE, Records, close_drama, note_score


@kernel
def add_set(
    records: Records, played: Records, rows: NDArray[np.intp], endings: NDArray[np.intp], target: int, drama: bool
) -> None:
    """Add the sets in these `rows` to their matches. `endings` has each one's ending, by the match's seats."""
    for at in range(len(rows)):
        row = rows[at]
        if drama and not records[row, LENGTH]:
            note_score(records, row, 0, 0, target)
        records[row, FIRST_SCORE] += endings[at] == FIRST
        records[row, SECOND_SCORE] += endings[at] == SECOND
        records[row, LENGTH] += played[row, LENGTH]
        for event in range(EVENTS, records.shape[1]):
            records[row, event] += played[row, event]
        if drama:
            note_score(records, row, records[row, FIRST_SCORE], records[row, SECOND_SCORE], target)
            if max(records[row, FIRST_SCORE], records[row, SECOND_SCORE]) == target:
                close_drama(records, row)
