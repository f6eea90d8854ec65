"""Keeping an executor fed with tasks about pairings, which each worker builds once and keeps."""

from __future__ import annotations

import os
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any, Generic, TypeVar

from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.executors import POLL_SECONDS, answer_of, is_dask, submit
from volleysim.running.jobs import CallSizer
from volleysim.running.messages import PackedPairing, unpacked
from volleysim.running.pairing import Pairing

T = TypeVar("T")
#: What a worker does with a pairing and its sizer, given further arguments. It must be importable.
Work = Callable[..., Any]

#: How many pairings a worker process keeps.
KEPT_PAIRINGS = 4
#: A message this small goes with every task, since asking for it would cost more.
_SMALL_MESSAGE = 1 << 16
#: Tasks to keep out for each worker. An adaptive Dask cluster grows only while each has over 5 s of work waiting.
_DEPTH, _DASK_DEPTH = 2, 48
#: But the messages that wait should take no more memory than this.
_WAITING_BYTES = 1 << 28


class Workers(Generic[T]):
    """The tasks that one call has out on an executor, each with a label."""

    def __init__(self, executor: Executor, threads: int) -> None:
        self._executor, self._guess = executor, threads
        self._depth = _DASK_DEPTH if is_dask(executor, "distributed.cfexecutor", "ClientExecutor") else _DEPTH
        self._seen: set[str] = set()
        self._largest = 1
        self._out: dict[Future[Any], tuple[T, Work, PackedPairing, tuple[Any, ...]]] = {}

    def close(self) -> None:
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

    def submit(self, label: T, work: Work, message: PackedPairing, *arguments: Any, enclose: bool = False) -> None:
        """Have a worker call `work(pairing, sizer, *arguments)`. Unless `enclose`, a large message goes on request."""
        contents = message.contents if enclose or len(message.contents) <= _SMALL_MESSAGE else None
        self._largest = max(self._largest, len(message.contents))
        future = submit(self._executor, _serve, message.token, contents, work, arguments)
        self._out[future] = label, work, message, arguments

    def answers(self) -> Iterator[tuple[T, Any]]:
        """What has come back after a short wait. An error in the rules or a policy comes as the answer."""
        for future in wait(self._out, POLL_SECONDS, FIRST_COMPLETED).done:
            label, work, message, arguments = self._out.pop(future)
            worker, answer = answer_of(future)
            self._seen.add(worker)
            if answer is None:
                self.submit(label, work, message, *arguments, enclose=True)
            else:
                yield label, answer


class _State:
    """What a process keeps between tasks."""

    pairings: OrderedDict[str, tuple[Pairing, CallSizer]]
    building: threading.Lock
    name: str

    @classmethod
    def reset(cls) -> None:
        cls.pairings, cls.building, cls.name = OrderedDict(), threading.Lock(), uuid.uuid4().hex


_State.reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_State.reset)  # Another thread may have held a lock.


def _serve(token: str, contents: bytes | None, work: Work, arguments: Any) -> Any:
    """One task, on the worker: who did it, and the answer."""
    return f"{_State.name} {threading.get_ident()}", _answer(token, contents, work, arguments)


def _answer(token: str, contents: bytes | None, work: Work, arguments: Any) -> Any:
    """None asks for the message."""
    try:
        with _State.building:
            if token not in _State.pairings:
                if contents is None:
                    return None
                _State.pairings[token] = Pairing.of(*unpacked(token, contents), progress=False), CallSizer()
                if len(_State.pairings) > KEPT_PAIRINGS:
                    _State.pairings.popitem(last=False)
            _State.pairings.move_to_end(token)
            pairing, sizer = _State.pairings[token]
        return work(pairing, sizer, *arguments)
    except InputError:
        raise
    except VolleysimError as error:
        return error
