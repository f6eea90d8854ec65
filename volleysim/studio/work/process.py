"""The inside of a worker's process: it answers one question at a time, and tells how far it has got."""

from __future__ import annotations

import _thread
import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import FrameType
from typing import Any, NamedTuple

import cloudpickle

from volleysim.core.errors import VolleysimError
from volleysim.core.progress import under_way
from volleysim.files.text import assumed_encoding

STOP = b""
_BEAT_SECONDS = 0.1
#: Compiled code is loaded from disk in less time than this, so a longer wait is the compiler.
_LOADING_SECONDS = 1.0


class Status(NamedTuple):
    #: Such as "2 of 3 pairings", or nothing.
    tally: str = ""
    share: float | None = None
    compiling: bool = False
    seconds: int = 0


class Ending(NamedTuple):
    #: "done", "failed" or "cancelled".
    state: str
    answer: Any = None
    problem: VolleysimError | None = None


def work(pipe: Connection, encoding: str | None) -> None:
    """Send a `Status` once ready. Then, for each pickled function that comes, send some more and one `Ending`."""
    with assumed_encoding(encoding):
        _Process(pipe).run()


class _Process:
    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._sending = pipe, threading.Lock()
        self._questions: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        #: The numbers of the question in hand, of the last that was told to stop, and of the last that was stopped.
        self._running = self._stopping = self._interrupted = 0
        self._began = 0.0

    def run(self) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        threading.Thread(target=self._listen, daemon=True).start()
        import volleysim.studio.work.questions  # noqa: F401 - Now, and not as a part of the first job.

        threading.Thread(target=self._beat, daemon=True).start()
        self._send(Status())
        while True:
            self._send(self._answer(*self._questions.get()))

    def _answer(self, number: int, question: bytes) -> Ending:
        try:
            try:
                self._began, self._running = time.monotonic(), number
                return Ending("done", pickle.loads(question)())
            finally:
                self._running = 0
        except (KeyboardInterrupt, Exception) as error:
            # A library may wrap the interrupt in an error of its own, as Pydantic does.
            if isinstance(error, KeyboardInterrupt) or self._interrupted == number:
                return Ending("cancelled")
            if isinstance(error, VolleysimError):
                return Ending("failed", problem=error)
            traceback.print_exc()
            return Ending("failed", problem=VolleysimError(f"{error!r}. The terminal has the details."))

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        """Once for each stop, and never inside an import, which would be left half done. Ctrl-C is the server's."""
        importing = any("importlib" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
        if self._running and self._running == self._stopping and not importing:
            self._stopping, self._interrupted = 0, self._running
            raise KeyboardInterrupt

    def _listen(self) -> None:
        number = 0
        try:
            while True:
                if (message := self._pipe.recv_bytes()) == STOP:
                    self._stopping = number
                    _thread.interrupt_main()
                else:
                    self._questions.put((number := number + 1, message))
        finally:
            os._exit(0)  # The server has gone, perhaps in a crash.

    def _beat(self) -> None:
        from volleysim.compiled.jit import is_compiling

        told, compiler_seconds = Status(), 0.0
        while True:
            time.sleep(_BEAT_SECONDS)
            compiler_seconds = compiler_seconds + _BEAT_SECONDS if is_compiling() else 0
            if not self._running:
                continue
            if self._running == self._stopping:
                _thread.interrupt_main()
            status = Status(*_count(), compiler_seconds > _LOADING_SECONDS, int(time.monotonic() - self._began))
            if status != told:
                self._send(told := status)

    def _send(self, message: Status | Ending) -> None:
        with self._sending, suppress(ConnectionError):  # The server has gone, and `_listen` is about to notice.
            self._pipe.send_bytes(cloudpickle.dumps(message))


def _count() -> tuple[str, float | None]:
    counts = ((f"{done:,} of {total:,} {unit}", min(done / total, 1)) for done, total, unit in under_way() if total)
    return next(counts, ("", None))
