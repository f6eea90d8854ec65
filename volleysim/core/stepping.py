"""The kernel that pushes a Markov chain's chances forward, for `volleysim.core.chain`."""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.compiled.jit import inlined, kernel
from volleysim.core.race import DRAW, FIRST, SECOND

Floats = NDArray[np.float64]

# Column 0 is a state's chance. For the drama there follow the parts of it in which each seat led last, those in which
# each seat led at halfway, and that in which halfway is still to come.
_LED_LAST, _LED_AT_HALFWAY, UNSETTLED, DRAMA_COLUMNS = 1, 3, 5, 6
#: A call returns after about this many transitions, to let Ctrl-C in.
_WORK = 20_000_000


class Walk(NamedTuple):
    #: The transitions, in compressed rows: where each state's begin, where they lead, and their chances.
    starts: NDArray[np.uint32]
    targets: NDArray[np.uint32]
    weights: Floats
    #: Axis: state. `leader` is the seat plus 1, or 0 at a tie.
    going_on: NDArray[np.bool_]
    leader: NDArray[np.uint8]
    past_halfway: NDArray[np.bool_]
    #: Where play does not go on: `FIRST`, `SECOND` or `DRAW`, and whether a phase called it, which adds no length.
    ending: NDArray[np.uint8]
    called: NDArray[np.bool_]
    #: After so many steps, every state is past halfway.
    halfway_round: int


@kernel
def take_steps(
    walk: Walk,
    chances: Floats,
    window: NDArray[np.int64],
    done: int,
    tail: float,
    visits: Floats,
    lengths: Floats,
    drama: Floats,
) -> tuple[int, float]:
    """Go on from step `done`, adding to the last three arrays. Returns the steps done, and the chance still in play.

    `chances` has the axes parity of the step, state and column. Only the states in the range `window` have any.
    `lengths` has the axes length and ending, and `drama` the lead changes and the comebacks.
    """
    work, left = 0, 1.0
    while work < _WORK and left >= tail and done < len(lengths):
        now, following = chances[done & 1], chances[~done & 1]
        low, high, left = uint64(len(now)), uint64(0), 0.0
        for number in range(window[0], window[1]):
            state = uint64(number)
            chance = now[state, 0]
            if chance == 0:
                continue
            visits[state] += chance
            if now.shape[1] > 1 and walk.leader[state] and not walk.called[state]:
                _follow_the_lead(walk, now, state, done, drama)
            if walk.going_on[state]:
                left += chance
                for at in range(uint64(walk.starts[state]), uint64(walk.starts[state + uint64(1)])):
                    target, weight = uint64(walk.targets[at]), walk.weights[at]
                    low, high = min(low, target), max(high, target)
                    following[target, 0] += weight * chance
                    if now.shape[1] > 1:
                        for column in range(1, DRAMA_COLUMNS):
                            following[target, column] += weight * now[state, column]
                    work += 1
            else:
                lengths[done - walk.called[state], walk.ending[state] - FIRST] += chance
                if now.shape[1] > 1 and walk.ending[state] != DRAW:
                    drama[1] += now[state, _LED_AT_HALFWAY + SECOND - walk.ending[state]]
            now[state, 0] = 0
            if now.shape[1] > 1:
                for column in range(1, DRAMA_COLUMNS):
                    now[state, column] = 0
        window[0], window[1], done = low, high + uint64(1), done + 1
    return done, left


@inlined
def _follow_the_lead(walk: Walk, now: Floats, state: uint64, done: int, drama: Floats) -> None:
    """At a score that is not tied: add to the lead changes, and note who leads."""
    ahead, behind = np.int64(walk.leader[state]) - 1, 2 - np.int64(walk.leader[state])
    drama[0] += now[state, _LED_LAST + behind]
    now[state, _LED_LAST + ahead], now[state, _LED_LAST + behind] = now[state, 0], 0
    if walk.past_halfway[state] or done >= walk.halfway_round:
        now[state, _LED_AT_HALFWAY + ahead] += now[state, UNSETTLED]
        now[state, UNSETTLED] = 0
