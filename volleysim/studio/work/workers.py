"""Jobs, and the processes that do them, so that the page never waits and any job can be stopped."""

from __future__ import annotations

import multiprocessing
import pickle
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

import cloudpickle

from volleysim.core.errors import VolleysimError
from volleysim.core.executors import interrupts_held
from volleysim.studio.work.process import STOP, Ending, Status, work

T = TypeVar("T")

_POLL_SECONDS = 0.02
#: A job that has not stopped this long after it was asked to has its process ended.
_GRACE_SECONDS = 3.0
_LOST = "The process that was doing the work ended, perhaps for lack of memory. Try again, or try smaller rules."


@dataclass(eq=False)
class QueuedJob(Generic[T]):
    question: Callable[[], T]
    #: What to call it, for the jobs that wait behind it.
    name: str
    #: Is called on another thread whenever there is news.
    tell: Callable[[], object]
    #: What its answer holds for: the arguments that came from the work, and the others.
    basis: tuple[object, ...] = ()
    more: tuple[object, ...] = ()
    #: "queued", "running", or that of an `Ending`.
    state: str = "queued"
    status: Status = field(default_factory=Status)
    answer: T | None = None
    problem: VolleysimError | None = None
    stopping: bool = False

    @property
    def busy(self) -> bool:
        return self.state in ("queued", "running")

    def cancel(self) -> None:
        self.stopping = True
        if self.state == "queued":
            self.state = "cancelled"


class Worker:
    """One process, started when it is first needed. It keeps its solutions and compiled code between jobs."""

    def __init__(self, encoding: str | None = None) -> None:
        """`encoding` is that of files that are not Unicode."""
        self._encoding = encoding
        #: The name of the job in hand.
        self.busy_with = ""
        self._thread = ThreadPoolExecutor(1)
        self._process: BaseProcess | None = None
        self._pipe: Connection
        self._closed = False

    def submit(self, job: QueuedJob[Any]) -> None:
        self._thread.submit(self._do, job)

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(cancel_futures=True)
        self._end()

    def _do(self, job: QueuedJob[Any]) -> None:
        try:
            ending = self._ending(job)
        except (EOFError, OSError):
            self._end()
            ending = Ending("failed", problem=VolleysimError(_LOST))
        except Exception as error:  # Such as a user's game that cannot be pickled.
            ending = Ending("failed", problem=VolleysimError(f"{type(error).__name__}: {error}"))
        self.busy_with = ""
        job.answer, job.problem, job.state = ending.answer, ending.problem, ending.state
        if not self._closed:
            job.tell()

    def _ending(self, job: QueuedJob[Any]) -> Ending:
        if not job.stopping and (self._process is None or not self._process.is_alive()):
            self._start()
        if job.stopping or self._closed:
            return Ending("cancelled")
        self._pipe.send_bytes(cloudpickle.dumps(job.question))
        job.state, self.busy_with = "running", job.name
        job.tell()
        deadline = None
        while not self._closed and (deadline is None or time.monotonic() < deadline):
            if job.stopping and deadline is None:
                self._pipe.send_bytes(STOP)
                deadline = time.monotonic() + _GRACE_SECONDS
            if self._pipe.poll(_POLL_SECONDS):
                if isinstance(message := pickle.loads(self._pipe.recv_bytes()), Ending):
                    return message
                job.status = message
                job.tell()
        self._end()
        return Ending("cancelled")

    def _start(self) -> None:
        """Wait for its first word, so that its imports do not count against a job's time to stop."""
        self._end()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=work, args=(theirs, self._encoding), name="volleysim studio", daemon=True)
        with theirs, interrupts_held():
            process.start()
        self._process = process
        while not self._closed and not self._pipe.poll(_POLL_SECONDS):
            pass

    def _end(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = None
