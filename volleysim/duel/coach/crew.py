"""Running the tasks of a training round. Their answers come in order, so nothing depends on who did which."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from volleysim.core.executors import ExecutorLike, checked_executor, thread_count
from volleysim.core.progress import Progress

T = TypeVar("T")


class Crew:
    def __init__(self, pool: Executor | None, bar: Progress, is_local: bool) -> None:
        self._pool, self._bar, self._is_ready = pool, bar, not is_local

    def run(self, work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], matches: Sequence[int]) -> list[T]:
        """`work(*task)` for each task, which plays so many `matches`."""
        # The first task may wait for the compiler. On a thread of the pool, that would hold up an exit after Ctrl-C.
        alone = len(tasks) if self._pool is None else int(not self._is_ready)
        answers, futures, self._is_ready = [], [], True
        try:
            for task in tasks[:alone]:
                answers.append(work(*task))
                self._bar.advance(matches[len(answers) - 1])
            for task in tasks[alone:]:
                assert self._pool is not None
                futures.append(self._pool.submit(_do, work, task, uuid.uuid4().hex))
            for future in futures:
                answers.append(future.result())
                self._bar.advance(matches[len(answers) - 1])
        finally:
            for future in futures[len(answers) - alone :]:
                future.cancel()
        return answers


def _do(work: Callable[..., T], task: tuple[Any, ...], unique: str) -> T:
    """Without `unique`, Dask would merge equal tasks from two callers, and cancelling one would cancel both."""
    return work(*task)


@contextmanager
def crew_for(
    label: str, matches: int | None, threads: int | None, executor: ExecutorLike, progress: bool | None
) -> Iterator[Crew]:
    count, pool = thread_count(threads), checked_executor(executor)
    with ExitStack() as stack:
        bar, is_local = stack.enter_context(Progress(progress, matches, label, "matches")), pool is None
        if is_local and count > 1:
            pool = stack.enter_context(ThreadPoolExecutor(count, "volleysim"))
        yield Crew(pool, bar, is_local)
