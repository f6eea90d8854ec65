"""Each kind of job, and the part of the work that its answer depends on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from volleysim.analysis import metrics_of
from volleysim.studio.state import State
from volleysim.studio.work import questions

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    #: Such as "the sweep", and "Sweeping".
    what: str
    doing: str
    answer: Callable[..., T]
    #: The first arguments of `answer`. When they change, the job is pointless and its answer is put away.
    needs: Callable[[State], tuple[object, ...]]
    #: Whether it is asked afresh after each edit. Otherwise a button starts it.
    follows: bool = False
    #: Whether it is still wanted after an edit, or after its game has been left.
    lasts: bool = False


def _rules(state: State) -> tuple[object, ...]:
    return (state.game,)


def _play(state: State) -> tuple[object, ...]:
    return state.game, state.policy


def _timed(state: State) -> tuple[object, ...]:
    return *_play(state), state.brief.pace


def _compared(state: State) -> tuple[object, ...]:
    return *_timed(state), state.baseline.game


def _judged(state: State) -> tuple[object, ...]:
    """Only the default brief depends on the baseline."""
    return *_timed(state), state.baseline.game if state.goals is None else None, state.brief.goals


def _played_at_a_table(state: State) -> tuple[object, ...]:
    return *_play(state), state.score_sheet


def _reported(state: State) -> tuple[object, ...]:
    return *_compared(state), state.brief.goals


FIGURES = Task("the figures", "Measuring", questions.figures, _compared, follows=True)
METRICS = Task("the list of figures", "Listing the figures", metrics_of, _rules, follows=True)
HANDS = Task("the viable picks", "Listing the hands", questions.hands, _rules, follows=True)
VERDICT = Task("the verdict", "Checking the goals", questions.verdict, _judged, follows=True)
MATCH = Task("a match", "Playing", questions.match, _play, follows=True)
SUGGESTIONS = Task("the search", "Searching", questions.suggestions, _judged)
SWEEP = Task("the sweep", "Sweeping", questions.sweep, _play)
STUDIES = Task("the studies", "Studying the rules", questions.studies, _play)
REMEDY = Task("the rebalancing", "Rebalancing", questions.remedy, _rules)
PLAYTESTS = Task("the playtests", "Judging the playtests", questions.playtests, _played_at_a_table)
SIDE_BY_SIDE = Task("the comparison", "Comparing", questions.side_by_side, _timed)
REPORT = Task("the report", "Writing the report", questions.report, _reported, lasts=True)
