"""The one loop that plays any game's matches: in slices, on threads, with progress, and open to Ctrl-C."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from volleysim.core.dice import keys_of
from volleysim.core.race import Race
from volleysim.core.tally import Tally
from volleysim.running.pairing import Pairing

MAX_MATCHES = 10**13

#: A kernel cannot be interrupted, so each call is sized to take about this many seconds at most.
_CALL_SECONDS = 0.05
#: And to keep its records in the processor's cache.
_CALL_MATCHES = 1 << 14
_SLICE_SECONDS = 0.1
#: A job this short is over before threads would have started.
_SOLO_SECONDS = 0.002


@dataclass(frozen=True)
class Job:
    """Which matches a seed stands for. Match `i` is the same however the job is cut up."""

    pairing: Pairing
    seed: int
    drama: bool = False

    def play(self, matches: range, sizer: CallSizer, stop: threading.Event | None = None) -> Tally:
        tally, keys = self.pairing.empty_tally(), keys_of(self.seed)
        race = Race.of(self.pairing.game)
        for call in sizer.calls(matches):
            if stop and stop.is_set():
                break
            for a_seat, own, records in self.pairing.play(keys, call, self.drama):
                tally.count(records, own, race, a_seat=a_seat, drama=self.drama)
        return tally


class CallSizer:
    """Learns how fast matches go. It starts small, because one match may take a million steps."""

    def __init__(self) -> None:
        self._call = 1
        #: Matches a second on one thread.
        self.rate = 1.0

    def calls(self, matches: range) -> Iterator[range]:
        """Cut `matches` into calls, and time the work done on each."""
        while matches:
            call, began = matches[: self._call], time.perf_counter()
            yield call
            if len(call) >= self._call:
                self.rate = len(call) / max(time.perf_counter() - began, 1e-9)
                self._call = max(1, min(16 * len(call), int(self.rate * _CALL_SECONDS), _CALL_MATCHES))
            matches = matches[len(call) :]

    def matches_in(self, seconds: float) -> int:
        return max(1, int(self.rate * seconds))


def slices(job: Job, matches: range, threads: int) -> Generator[Tally]:
    """The tallies of consecutive slices of `matches`, in order. Close the iterator to stop the threads."""
    sizer, began = CallSizer(), time.perf_counter()
    solo = threads == 1 or not all(matchup.threaded for matchup in job.pairing.matchups)
    # Each seating plays here first, since Ctrl-C could not reach a thread that waits for the compiler.
    first_for_threads = matches.start + len(job.pairing.matchups)
    while matches and (solo or matches.start < first_for_threads or time.perf_counter() - began < _SOLO_SECONDS):
        size = sizer.matches_in(_SLICE_SECONDS if solo else _SOLO_SECONDS)
        yield job.play(matches[:size], sizer)
        matches = matches[size:]
    if matches:
        yield from _threaded_slices(job, matches, threads, sizer)


def _threaded_slices(job: Job, matches: range, threads: int, sizer: CallSizer) -> Iterator[Tally]:
    # A pool for each run, so that none is inherited, dead, across a fork.
    pool, stop = ThreadPoolExecutor(threads, "volleysim"), threading.Event()
    running: deque[Future[Tally]] = deque()
    try:
        while matches or running:
            while matches and len(running) < 3 * threads:
                # Slices shrink toward the end, so that the threads finish together.
                share = max(len(matches) // (2 * threads), sizer.matches_in(_SOLO_SECONDS))
                size = min(share, sizer.matches_in(_SLICE_SECONDS))
                running.append(pool.submit(job.play, matches[:size], sizer, stop))
                matches = matches[size:]
            yield running.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
