"""Handing work to another process or machine, through any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import sys
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from volleysim._version import __version__
from volleysim.core.errors import InputError, VolleysimError
from volleysim.running.jobs import Pace
from volleysim.running.pairing import Pairing
from volleysim.running.parcels import Parcel, unpacked

__all__ = ["ExecutorLike", "Parcel", "Workers", "checked_executor"]


class Cluster(Protocol):
    """A Dask client."""

    def get_executor(self) -> Executor: ...


T = TypeVar("T")
ExecutorLike: TypeAlias = Executor | Cluster | None
#: What a worker does with a pairing and its pace, given further arguments. It must be importable.
Work = Callable[..., Any]

#: How many pairings a worker process keeps.
KEPT_PAIRINGS = 4
#: A parcel this small goes with every task, since asking for it would cost more.
_SMALL_PARCEL = 1 << 16
_POLL_SECONDS = 0.1
#: Tasks to keep out for each worker. An adaptive Dask cluster grows only while each has over 5 s of work waiting.
_DEPTH, _DASK_DEPTH = 2, 48
#: But the parcels that wait should take no more memory than this.
_WAITING_BYTES = 1 << 28


def checked_executor(executor: ExecutorLike) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    if _is_dask(executor, "distributed", "Client"):
        return checked_executor(executor.get_executor())
    raise InputError(
        f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}. "
        'Dask comes with pip install "dask[distributed]" (the "cluster" extra).'
    )


def _is_dask(value: object, module: str, name: str) -> bool:
    # Whoever holds such a thing has imported Dask already.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


class Workers(Generic[T]):
    """The tasks that one call has out on an executor, each with a label."""

    def __init__(self, executor: Executor, threads: int) -> None:
        self._executor, self._guess = executor, threads
        self._depth = _DASK_DEPTH if _is_dask(executor, "distributed.cfexecutor", "ClientExecutor") else _DEPTH
        self._seen: set[str] = set()
        self._largest = 1
        self._out: dict[Future[Any], tuple[T, Work, Parcel, tuple[Any, ...]]] = {}

    def cancel(self) -> None:
        """Drop every task that is out, without waiting for those that have started."""
        while self._out:
            self._out.popitem()[0].cancel()

    @property
    def count(self) -> int:
        """How many tasks can run at once. An executor does not say, so this counts the workers that have answered."""
        return max(self._guess, len(self._seen))

    @property
    def busy(self) -> bool:
        return bool(self._out)

    @property
    def have_room(self) -> bool:
        return len(self._out) < max(_DEPTH * self.count, min(self._depth * self.count, _WAITING_BYTES // self._largest))

    def submit(self, label: T, work: Work, parcel: Parcel, *arguments: Any, enclose: bool = False) -> None:
        """Have a worker call `work(pairing, pace, *arguments)`. Unless `enclose`, a large parcel goes on request."""
        contents = parcel.contents if enclose or len(parcel.contents) <= _SMALL_PARCEL else None
        # Dask would merge equal tasks from two callers, and cancelling one would then cancel both.
        unique = uuid.uuid4().hex
        self._largest = max(self._largest, len(parcel.contents))
        with _explaining_a_broken_pool():
            future = self._executor.submit(_serve, __version__, unique, parcel.token, contents, work, arguments)
        self._out[future] = label, work, parcel, arguments

    def answers(self) -> Iterator[tuple[T, Any]]:
        """What has come back after a short wait. An error in the rules or a policy comes as the answer."""
        for future in wait(self._out, _POLL_SECONDS, FIRST_COMPLETED).done:
            label, work, parcel, arguments = self._out.pop(future)
            with _explaining_a_broken_pool():
                worker, answer = future.result()
            self._seen.add(worker)
            if answer is None:
                self.submit(label, work, parcel, *arguments, enclose=True)
            else:
                yield label, answer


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


class _State:
    """What a process keeps between tasks."""

    pairings: OrderedDict[str, tuple[Pairing, Pace]]
    building: threading.Lock
    name: str

    @classmethod
    def reset(cls) -> None:
        cls.pairings, cls.building, cls.name = OrderedDict(), threading.Lock(), uuid.uuid4().hex


_State.reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_State.reset)  # Another thread may have held a lock.


def _serve(version: str, unique: str, token: str, contents: bytes | None, work: Work, arguments: Any) -> Any:
    """One task, on the worker: who did it, and the answer."""
    if version != __version__:
        raise InputError(f"a worker has volleysim {__version__}, and the caller has {version}. Install the same one.")
    return f"{_State.name} {threading.get_ident()}", _answer(token, contents, work, arguments)


def _answer(token: str, contents: bytes | None, work: Work, arguments: Any) -> Any:
    """None asks for the parcel."""
    try:
        with _State.building:
            if token not in _State.pairings:
                if contents is None:
                    return None
                _State.pairings[token] = Pairing.of(*unpacked(token, contents), progress=False), Pace()
                if len(_State.pairings) > KEPT_PAIRINGS:
                    _State.pairings.popitem(last=False)
            _State.pairings.move_to_end(token)
            pairing, pace = _State.pairings[token]
        return work(pairing, pace, *arguments)
    except InputError:
        raise
    except VolleysimError as error:
        return error
