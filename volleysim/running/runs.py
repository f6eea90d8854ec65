"""Playing runs of matches to their end, on threads or on an executor, from wherever a checkpoint left off."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from volleysim.core.errors import PolicyError, RulesError, VolleysimError
from volleysim.core.progress import Progress
from volleysim.core.tally import WINS, Tally
from volleysim.running.checkpoint import Checkpoint
from volleysim.running.jobs import Job, Pace, slices
from volleysim.running.messages import PackedPairing
from volleysim.running.pairing import Pairing
from volleysim.running.precision import enough_matches, is_precise, next_look
from volleysim.running.workers import Workers

if TYPE_CHECKING:
    #: Each run's key as it ends, with its tally or with what stopped it.
    Endings: TypeAlias = Generator[tuple[str, Tally | VolleysimError]]

#: A task is sized to take this long: enough to hide the scheduler, and little to lose with a worker.
_TASK_SECONDS = 0.25
#: A worker hands back whatever it has not reached by then, so that a misjudged task cannot hold it.
_LONGEST_TASK_SECONDS = 0.5
#: Each open run holds its tables, so there are only this many more than would keep the workers busy.
_MORE_OPEN_RUNS = 16


@dataclass(frozen=True)
class Run:
    """The first `matches` matches of a job, and its name in a checkpoint."""

    key: str
    job: Job
    matches: int
    #: If given, the run ends sooner, once the win rate's interval is within this on each side.
    precision: float | None = None


class _Underway:
    """A run's count so far, kept in step with its checkpoint and its progress bar."""

    def __init__(self, run: Run, checkpoint: Checkpoint, progress: bool | None) -> None:
        self.run, self._checkpoint = run, checkpoint
        self.played = checkpoint.played(run.key, run.matches, run.job.pairing.empty_tally())
        self._aim(self.played.spans[-1].stop if self.played.spans else 0)
        most = min(run.matches, enough_matches(run.precision)) if run.precision else run.matches
        self.bar = Progress(progress, max(most - self.played.tally.matches, 0), run.job.pairing.game.title, "matches")

    def _aim(self, least: int) -> None:
        """Set out the matches to play before the next look at whether the run is over."""
        precision, most = self.run.precision, self.run.matches
        self.goal = min(next_look(self._rarer, least, precision), most) if precision else most
        self.waiting = deque(self.played.missing(self.goal))

    @property
    def _rarer(self) -> int:
        """The wins of the side that has fewer, a draw counting as half, which errs toward playing more."""
        tally = self.played.tally
        wins = tally.total(WINS) + int(tally.draws.sum()) // 2
        return min(wins, tally.matches - wins)

    def is_over(self) -> bool:
        """If the goal is reached and is not precise enough, this sets the next."""
        if self.played.tally.matches < self.goal:
            return False
        if self.goal == self.run.matches or is_precise(self._rarer, self.goal, self.run.precision or 0):
            return True
        self._aim(self.goal + 1)
        return False

    def add(self, start: int, tally: Tally) -> int:
        """Count the consecutive matches from `start`, and return how many they were."""
        count = tally.matches
        self.played = self.played.plus(range(start, start + count), tally)
        self._checkpoint.keep_played(self.run.key, self.played)
        self.bar.advance(count)
        return count


def play(
    runs: Iterable[Run], threads: int, executor: Executor | None, checkpoint: Checkpoint, progress: bool | None
) -> Endings:
    """Play every run. `runs` is read only as there is room for more work. Close the iterator to stop."""
    underway = (_Underway(run, checkpoint, progress) for run in runs)
    if executor is None:
        return _on_threads(underway, threads)
    return _Dispatcher(underway, Workers(executor, threads)).endings()


def _on_threads(runs: Iterable[_Underway], threads: int) -> Endings:
    for underway in runs:
        try:
            with underway.bar:
                while not underway.is_over():
                    matches = underway.waiting.popleft()
                    start = matches.start
                    with closing(slices(underway.run.job, matches, threads)) as parts:
                        for part in parts:
                            start += underway.add(start, part)
        except (RulesError, PolicyError) as error:
            yield underway.run.key, error
        else:
            yield underway.run.key, underway.played.tally


class _Dispatcher:
    """Keeps an executor fed. The next run starts while the last one's slices are still out."""

    def __init__(self, runs: Generator[_Underway], workers: Workers[tuple[_Underway, range]]) -> None:
        self._runs, self._workers = runs, workers
        self._open: dict[_Underway, PackedPairing] = {}
        #: Matches a second on one worker, as last measured.
        self._rate = 0.0

    def endings(self) -> Endings:
        try:
            while self._feed():
                for (underway, matches), answer in self._workers.answers():
                    if underway not in self._open:
                        continue  # Another of its slices failed.
                    if isinstance(answer, VolleysimError):
                        yield self._close(underway), answer
                        continue
                    tally, self._rate = answer
                    if rest := matches[underway.add(matches.start, tally) :]:
                        underway.waiting.appendleft(rest)
                for underway in list(self._open):
                    underway.bar.advance(0)
                    if underway.is_over():
                        yield self._close(underway), underway.played.tally
        finally:
            self._workers.cancel()
            for underway in list(self._open):
                self._close(underway)

    def _feed(self) -> bool:
        """Fill the executor. False once every run has ended."""
        while self._workers.have_room:
            underway = next((underway for underway in self._open if underway.waiting), None)
            if underway is not None:
                self._submit(underway)
            elif len(self._open) >= 2 * self._workers.count + _MORE_OPEN_RUNS:
                break
            elif (underway := next(self._runs, None)) is not None:
                pairing = underway.run.job.pairing
                self._open[underway] = PackedPairing.of(pairing.game, pairing.policies, pairing.swap_seats)
                underway.bar.__enter__()
            else:
                return bool(self._open)
        return True

    def _submit(self, underway: _Underway) -> None:
        job, matches = underway.run.job, underway.waiting.popleft()
        fair_share = -(-underway.goal // self._workers.count)
        size = max(1, min(int(self._rate * _TASK_SECONDS), fair_share)) if self._rate else fair_share
        if matches[size:]:
            underway.waiting.appendleft(matches[size:])
        task = matches[:size]
        self._workers.submit((underway, task), _play_awhile, self._open[underway], job.seed, job.drama, task)

    def _close(self, underway: _Underway) -> str:
        del self._open[underway]
        underway.bar.__exit__()
        return underway.run.key


def _play_awhile(pairing: Pairing, pace: Pace, seed: int, drama: bool, matches: range) -> tuple[Tally, float]:
    """On a worker: the tally of as many of `matches` as time allows, from the first on, and their rate."""
    job, tally, began = Job(pairing, seed, drama), pairing.empty_tally(), time.perf_counter()
    while matches and time.perf_counter() - began < _LONGEST_TASK_SECONDS:
        size = pace.matches_in(_TASK_SECONDS / 4)
        tally += job.play(matches[:size], pace)
        matches = matches[size:]
    return tally, pace.rate


def tally_of(run: Run, threads: int, executor: Executor | None, checkpoint: Checkpoint, progress: bool | None) -> Tally:
    """Play one run, and raise what stops it."""
    with closing(play([run], threads, executor, checkpoint, progress)) as endings:
        _, ending = next(endings)
    if isinstance(ending, VolleysimError):
        raise ending
    return ending
