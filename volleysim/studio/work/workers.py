"""Jobs, and the processes that do them, so that the page never waits and any job can be stopped."""

from __future__ import annotations

import multiprocessing
import pickle
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle

from volleysim.studio.work.process import STOP, Ending, Status, work

_POLL_SECONDS = 0.02
#: A job that has not stopped this long after it was asked to has its process ended.
_GRACE_SECONDS = 3.0
_LOST = "The process that was doing the work ended, perhaps for lack of memory. Try again, or try smaller rules."


@dataclass(eq=False)
class Job:
    question: Callable[[], Any]
    #: What its answer holds for. Once that is no longer so, the answer is out of date.
    basis: Any
    #: Is called on another thread whenever there is news.
    tell: Callable[[], object]
    #: "queued", "starting", "running", or that of an `Ending`.
    state: str = "queued"
    status: Status = field(default_factory=Status)
    answer: Any = None
    problem: str = ""
    stopping: bool = False

    @property
    def busy(self) -> bool:
        return self.state in ("queued", "starting", "running")

    def cancel(self) -> None:
        self.stopping = True
        if self.state == "queued":
            self.state = "cancelled"


class Worker:
    """One process, started when it is first needed. It keeps its solutions and compiled code between jobs."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._process: Any = None
        self._pipe: Any = None
        self._ready = self._closed = False

    def submit(self, job: Job) -> None:
        self._thread.submit(self._do, job)

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(cancel_futures=True)
        self._end()

    def _do(self, job: Job) -> None:
        try:
            ending = self._ending(job)
        except (EOFError, OSError):
            self._end()
            ending = Ending("failed", problem=_LOST)
        except Exception as error:  # Such as a user's game that cannot be pickled.
            ending = Ending("failed", problem=f"{type(error).__name__}: {error}")
        job.answer, job.problem, job.state = ending.answer, ending.problem, ending.state
        if not self._closed:
            job.tell()

    def _ending(self, job: Job) -> Ending:
        if not job.stopping and (self._process is None or not self._process.is_alive()):
            self._start()
        while not self._ready and not job.stopping and not self._closed:
            self._enter(job, "starting")
            if self._pipe.poll(_POLL_SECONDS):
                self._pipe.recv_bytes()
                self._ready = True
        if job.stopping or self._closed:
            return Ending("cancelled")
        self._pipe.send_bytes(cloudpickle.dumps(job.question))
        self._enter(job, "running")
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

    @staticmethod
    def _enter(job: Job, state: str) -> None:
        if job.state != state:
            job.state = state
            job.tell()

    def _start(self) -> None:
        self._end()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=work, args=(theirs,), name="volleysim studio", daemon=True)
        if hasattr(signal, "pthread_sigmask"):
            # Ctrl-C is the server's, and would otherwise fell a process that is still starting, with a traceback.
            resource_tracker.ensure_running()  # Its own start unblocks the signal.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        with theirs:
            process.start()
        self._process = process

    def _end(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process, self._ready = None, False
