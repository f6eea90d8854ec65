"""Playing runs of matches to their end, on threads or on an executor, from wherever a checkpoint left off."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from typing import TypeAlias

from volleysim.core.errors import PolicyError, RulesError, VolleysimError
from volleysim.core.progress import Progress
from volleysim.core.tally import WINS, Tally
from volleysim.running.checkpoint import Checkpoint
from volleysim.running.jobs import CallSizer, Job, slices
from volleysim.running.messages import PackedPairing
from volleysim.running.pairing import Pairing
from volleysim.running.precision import enough_matches, is_precise, next_look
from volleysim.running.workers import Workers

#: Each run as it ends, with its tally or with what stopped it.
Endings: TypeAlias = "Generator[tuple[Run, Tally | VolleysimError]]"

#: A task is sized to take this long: enough to hide the scheduler, and little to lose with a worker.
_TASK_SECONDS = 0.25
#: A worker hands back whatever it has not reached by then, so that a misjudged task cannot hold it.
_LONGEST_TASK_SECONDS = 0.5
#: Each open run holds its tables, so there are only this many more than would keep the workers busy.
_MORE_OPEN_RUNS = 16


class Run:
    """The first `matches` matches of a job. Its count is kept under `key` in a checkpoint, and on a progress bar.

    With a `precision` it ends sooner, once the win rate's interval is within that on each side.
    """

    def __init__(
        self, key: str, job: Job, matches: int, precision: float | None, checkpoint: Checkpoint, progress: bool | None
    ) -> None:
        self.key, self.job = key, job
        self._most, self._precision, self._checkpoint = matches, precision, checkpoint
        self.played = checkpoint.played(key, matches, job.pairing.empty_tally())
        self._aim(self.played.spans[-1].stop if self.played.spans else 0)
        most = min(matches, enough_matches(precision)) if precision else matches
        self.bar = Progress(progress, max(most - self.played.tally.matches, 0), job.pairing.game.title, "matches")

    def _aim(self, least: int) -> None:
        """Set out the matches to play before the next look at whether the run is over."""
        self.goal = min(next_look(self._rarer, least, self._precision), self._most) if self._precision else self._most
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
        if self.goal == self._most or is_precise(self._rarer, self.goal, self._precision or 0):
            return True
        self._aim(self.goal + 1)
        return False

    def add(self, start: int, tally: Tally) -> int:
        """Count the consecutive matches from `start`, and return how many they were."""
        count = tally.matches
        self.played = self.played.plus(range(start, start + count), tally)
        self._checkpoint.keep_played(self.key, self.played)
        self.bar.advance(count)
        return count


def play(runs: Iterable[Run], threads: int, executor: Executor | None) -> Endings:
    """Play every run. `runs` is read only as there is room for more work. Close the iterator to stop."""
    if executor is None:
        return _on_threads(runs, threads)
    return _Dispatcher(iter(runs), Workers(executor, threads)).endings()


def _on_threads(runs: Iterable[Run], threads: int) -> Endings:
    for run in runs:
        try:
            with run.bar:
                while not run.is_over():
                    matches = run.waiting.popleft()
                    start = matches.start
                    with closing(slices(run.job, matches, threads)) as parts:
                        for part in parts:
                            start += run.add(start, part)
        except (RulesError, PolicyError) as error:
            yield run, error
        else:
            yield run, run.played.tally


class _Dispatcher:
    """Keeps an executor fed. The next run starts while the last one's slices are still out."""

    def __init__(self, runs: Iterator[Run], workers: Workers[tuple[Run, range]]) -> None:
        self._runs, self._workers = runs, workers
        self._open: dict[Run, PackedPairing] = {}
        #: Matches a second on one worker, as last measured.
        self._rate = 0.0

    def endings(self) -> Endings:
        try:
            while self._feed():
                for (run, matches), answer in self._workers.answers():
                    if run not in self._open:
                        continue  # Another of its slices failed.
                    if isinstance(answer, VolleysimError):
                        self._close(run)
                        yield run, answer
                        continue
                    tally, self._rate = answer
                    if rest := matches[run.add(matches.start, tally) :]:
                        run.waiting.appendleft(rest)
                for run in list(self._open):
                    run.bar.advance(0)
                    if run.is_over():
                        self._close(run)
                        yield run, run.played.tally
        finally:
            self._workers.close()
            for run in list(self._open):
                self._close(run)

    def _feed(self) -> bool:
        """Fill the executor. False once every run has ended."""
        while self._workers.have_room:
            run = next((run for run in self._open if run.waiting), None)
            if run is not None:
                self._submit(run)
            elif len(self._open) >= 2 * self._workers.count + _MORE_OPEN_RUNS:
                break
            elif (run := next(self._runs, None)) is not None:
                pairing = run.job.pairing
                self._open[run] = PackedPairing.of(pairing.game, pairing.policies, pairing.swap_seats)
                run.bar.__enter__()
            else:
                return bool(self._open)
        return True

    def _submit(self, run: Run) -> None:
        job, matches = run.job, run.waiting.popleft()
        fair_share = -(-run.goal // self._workers.count)
        size = max(1, min(int(self._rate * _TASK_SECONDS), fair_share)) if self._rate else fair_share
        if matches[size:]:
            run.waiting.appendleft(matches[size:])
        task = matches[:size]
        self._workers.submit((run, task), _play_awhile, self._open[run], job.seed, job.drama, task)

    def _close(self, run: Run) -> None:
        del self._open[run]
        run.bar.__exit__()


def _play_awhile(pairing: Pairing, sizer: CallSizer, seed: int, drama: bool, matches: range) -> tuple[Tally, float]:
    """On a worker: the tally of as many of `matches` as time allows, from the first on, and their rate."""
    job, tally, began = Job(pairing, seed, drama), pairing.empty_tally(), time.perf_counter()
    while matches and time.perf_counter() - began < _LONGEST_TASK_SECONDS:
        size = sizer.matches_in(_TASK_SECONDS / 4)
        tally += job.play(matches[:size], sizer)
        matches = matches[size:]
    return tally, sizer.rate
