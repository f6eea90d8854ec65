"""Handing work to threads, or to another process or machine through any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import signal
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any, Protocol, TypeAlias, TypeVar

from volleysim._version import __version__
from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.progress import Progress

T = TypeVar("T")

MAX_THREADS = 1024
#: How long to wait at a time, so that Ctrl-C and a progress bar get their turn.
POLL_SECONDS = 0.1


class Cluster(Protocol):
    """A Dask client."""

    def get_executor(self) -> Executor: ...


ExecutorLike: TypeAlias = Executor | Cluster | None


def thread_count(threads: int | None) -> int:
    if threads is not None:
        return whole("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_executor(executor: ExecutorLike) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    if is_dask(executor, "distributed", "Client"):
        return checked_executor(executor.get_executor())
    raise InputError(
        f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}. "
        'Dask comes with pip install "dask[distributed]" (the "cluster" extra).'
    )


def is_dask(value: object, module: str, name: str) -> bool:
    # Whoever holds such a thing has imported Dask already.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def submit(executor: Executor, work: Callable[..., T], *arguments: object) -> Future[T]:
    """Every task goes to an executor through here. `work` must be importable."""
    with _explaining_a_broken_pool():
        # Dask would merge equal tasks from two callers, and cancelling one would then cancel both.
        return executor.submit(_do, __version__, uuid.uuid4().hex, work, arguments)


def answer_of(future: Future[T]) -> T:
    with _explaining_a_broken_pool():
        return future.result()


def _do(version: str, unique: str, work: Callable[..., T], arguments: tuple[object, ...]) -> T:
    if version != __version__:
        raise InputError(f"a worker has volleysim {__version__}, and the caller has {version}. Install the same one.")
    return work(*arguments)


@contextmanager
def _explaining_a_broken_pool() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise type(error)(
            "the pool has lost a worker, and cannot be used again. Open a new one. Ctrl-C and a notebook's stop button "
            "end a pool's idle workers too, unless it is made with "
            "initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN). "
            "A worker also dies when memory runs out, or when a script lacks its if __name__ == '__main__'."
        ) from error


class TaskPool:
    """Runs lists of tasks. Their answers come in order, so nothing depends on who did which."""

    def __init__(self, executor: Executor | None, bar: Progress, is_local: bool) -> None:
        self._executor, self._bar, self._is_ready = executor, bar, not is_local

    def run(self, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], matches: Sequence[int]) -> list[T]:
        """`work(*task)` for each task, which plays so many `matches`."""
        # The first task may wait for the compiler. On a thread of the pool, that would hold up an exit after Ctrl-C.
        here = len(tasks) if self._executor is None else int(not self._is_ready)
        answers, futures, self._is_ready = [], list[Future[T]](), True
        try:
            for task in tasks[:here]:
                answers.append(work(*task))
                self._bar.advance(matches[len(answers) - 1])
            if self._executor is not None:
                futures.extend(submit(self._executor, work, *task) for task in tasks[here:])
            for future in futures:
                while not wait([future], POLL_SECONDS).done:
                    self._bar.advance(0)
                answers.append(answer_of(future))
                self._bar.advance(matches[len(answers) - 1])
        finally:
            for future in futures[max(len(answers) - here, 0) :]:
                future.cancel()
        return answers


@contextmanager
def task_pool(
    label: str, matches: int | None, threads: int | None, executor: ExecutorLike, progress: bool | None
) -> Iterator[TaskPool]:
    """On `executor` if there is one, and otherwise on so many threads, with one progress bar for all its tasks."""
    count, pool = thread_count(threads), checked_executor(executor)
    with ExitStack() as stack:
        bar, is_local = stack.enter_context(Progress(progress, matches, label, "matches")), pool is None
        if is_local and count > 1:
            pool = stack.enter_context(ThreadPoolExecutor(count, "volleysim"))
        yield TaskPool(pool, bar, is_local)


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Start worker processes in here. They inherit the hold, so Ctrl-C reaches only the caller."""
    if sys.platform == "win32":  # It has no such thing.
        yield
        return
    resource_tracker.ensure_running()  # Its own start would lift the hold.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
