"""The state of the kernel's 64 matches: two arrays, each with a row for a field and a column for a lane."""

import numpy as np
from numpy.typing import NDArray

Wide = NDArray[np.uint64]
Narrow = NDArray[np.uint32]

# The 64-bit rows. From FLIP on they are scratch for one volley. COINS and FLIP are two rows, one for each seat.
DICE, COUNTS, ROW, BORN, COINS, _, FLIP, _, OWN_FLIP, FRACTION, INDEX, WIDE_ROWS = range(12)
# The 32-bit rows.
SIDES, SCORELINE, RESULT, ATTACK, GUARD, SPENT, NARROW_ROWS = range(7)

#: SIDES holds offense in its low half and defense in its high half, so that a rotation swaps roles. Each half is
#: twice the side's score plus its seat, raised so that it reaches this bit at the target.
WON = 0x4000
#: RESULT is what the volley scored, and below that the outcome's place among the packed COUNTS.
GAIN_SHIFT, PLACE_MASK = 6, 63
