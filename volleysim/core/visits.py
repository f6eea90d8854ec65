"""What an engine tells a study about play: how often each choice comes up, and how a round scores."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Met(NamedTuple):
    """A choice that a policy meets, with all the holdings and scores at which it does."""

    #: It has every field but the score and what is held.
    view: Any
    #: Axes: row, and the deciding side then the other. Indexes into `Visits.holdings`.
    held: NDArray[np.int32]
    #: Axes: row, group of scores, option. The mean times a match that the option is taken.
    taken: NDArray[np.float64]
    #: The same axes. The decider's chance to win after the option, added up over the times that it is offered.
    values: NDArray[np.float64] | None


class Visits(NamedTuple):
    """The choices that one policy meets against another. Every figure is the mean over both seats."""

    choices: list[Met]
    #: As views show them.
    holdings: list[Any]
    #: The policy's chance to win.
    chance: float


class Round(NamedTuple):
    #: The chance of each pair of points, the first seat's first. A round that a phase cuts short scores none.
    points: dict[tuple[int, int], float]
    #: The mean count of each of the game's events.
    events: NDArray[np.float64]


class Pick(NamedTuple):
    """The secret choice that opens a match."""

    first_options: tuple[Any, ...]
    second_options: tuple[Any, ...]
    #: The first seat's chance under best play. Axes: its option, the second seat's.
    chances: NDArray[np.float64]
