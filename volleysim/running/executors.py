"""Handing work to another process or machine, through any `concurrent.futures.Executor`."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
import threading
import time
import uuid
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from volleysim._version import __version__
from volleysim.core.errors import InputError, PolicyError, VolleysimError
from volleysim.core.game import Game
from volleysim.core.policy import Function, Mistakes, Policy
from volleysim.running.engine import Pace
from volleysim.running.pairing import Pairing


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
_RECOUNT_SECONDS = 5.0


def checked_executor(executor: ExecutorLike) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    if _is_dask_client(executor):
        return checked_executor(executor.get_executor())
    raise InputError(
        f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}. "
        'Dask comes with pip install "dask[distributed]" (the "cluster" extra).'
    )


def _is_dask_client(value: object) -> bool:
    # Whoever holds a client has imported Dask already.
    return isinstance(value, getattr(sys.modules.get("distributed"), "Client", ()))


@dataclass(frozen=True)
class Parcel:
    """What a worker needs to build a pairing: the rules and the prepared policies."""

    token: str
    contents: bytes

    @classmethod
    def of(cls, game: Game, policies: tuple[Policy, Policy], swap_seats: bool) -> Parcel:
        contents = zlib.compress(_pickled(game, policies, swap_seats), 1)
        return cls(hashlib.sha256(contents).hexdigest(), contents)


class Workers(Generic[T]):
    """The tasks that one call has out on an executor, each with a label."""

    def __init__(self, executor: Executor, threads: int) -> None:
        client = getattr(executor, "_client", None)
        self._client: Any = client if _is_dask_client(client) else None
        self._executor = executor
        self._count: int = getattr(executor, "_max_workers", threads)
        self._counted = -_RECOUNT_SECONDS
        self._out: dict[Future[Any], tuple[T, Work, Parcel, tuple[Any, ...]]] = {}

    def cancel(self) -> None:
        """Drop every task that is out, without waiting for those that have started."""
        while self._out:
            self._out.popitem()[0].cancel()

    @property
    def count(self) -> int:
        """How many tasks can run at once. A cluster may grow while the job runs."""
        if self._client is not None and time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._count, self._counted = max(sum(self._client.nthreads().values()), 1), time.monotonic()
        return self._count

    @property
    def busy(self) -> bool:
        return bool(self._out)

    @property
    def have_room(self) -> bool:
        return len(self._out) < 2 * self.count

    def submit(self, label: T, work: Work, parcel: Parcel, *arguments: Any, enclose: bool = False) -> None:
        """Have a worker call `work(pairing, pace, *arguments)`. Unless `enclose`, a large parcel goes on request."""
        contents = parcel.contents if enclose or len(parcel.contents) <= _SMALL_PARCEL else None
        # Dask would merge equal tasks from two callers, and cancelling one would then cancel both.
        unique = uuid.uuid4().hex
        future = self._executor.submit(_serve, __version__, unique, parcel.token, contents, work, arguments)
        self._out[future] = label, work, parcel, arguments

    def answers(self) -> Iterator[tuple[T, Any]]:
        """What has come back after a short wait. An error in the rules or a policy comes as the answer."""
        for future in wait(self._out, _POLL_SECONDS, FIRST_COMPLETED).done:
            label, work, parcel, arguments = self._out.pop(future)
            answer = future.result()
            if answer is None:
                self.submit(label, work, parcel, *arguments, enclose=True)
            else:
                yield label, answer


def _pickled(game: Game, policies: tuple[Policy, Policy], swap_seats: bool) -> bytes:
    import cloudpickle

    contents = game, *policies, swap_seats
    try:
        try:
            with _by_value(_own_modules(game, policies)):
                return bytes(cloudpickle.dumps(contents))
        except (pickle.PicklingError, TypeError):
            # It uses something that cannot travel, such as an open file, so the worker must import its module.
            return bytes(cloudpickle.dumps(contents))
    except (pickle.PicklingError, TypeError) as error:
        raise PolicyError(
            f'"{policies[0].name}" against "{policies[1].name}" cannot be sent to a worker: {error}. '
            "Move the function to a module that the workers can import, or leave out executor."
        ) from error


def _own_modules(game: Game, policies: tuple[Policy, Policy]) -> set[str]:
    """The modules of the user's functions. A worker may lack them, or hold an older copy of their globals."""
    names = set()
    for policy in policies:
        while isinstance(policy, Mistakes):
            policy = policy.base
        if isinstance(policy, Function):
            names.add(getattr(getattr(policy.function, "func", policy.function), "__module__", ""))
    return {name for name in names & sys.modules.keys() if name.split(".")[0] != "volleysim"} - {type(game).__module__}


@contextmanager
def _by_value(names: set[str]) -> Iterator[None]:
    import cloudpickle

    with _State.pickling:
        modules = [sys.modules[name] for name in names - cloudpickle.list_registry_pickle_by_value()]
        modules = [module for module in modules if sys.modules.get(module.__name__) is module]
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _State:
    """What a process keeps between tasks."""

    pairings: OrderedDict[str, tuple[Pairing, Pace]]
    building: threading.Lock
    pickling: threading.Lock

    @classmethod
    def reset(cls) -> None:
        cls.pairings, cls.building, cls.pickling = OrderedDict(), threading.Lock(), threading.Lock()


_State.reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_State.reset)  # Another thread may have held a lock.


def _serve(version: str, unique: str, token: str, contents: bytes | None, work: Work, arguments: Any) -> Any:
    """One task, on the worker. None asks for the parcel."""
    if version != __version__:
        raise InputError(f"a worker has volleysim {__version__}, and the caller has {version}. Install the same one.")
    try:
        with _State.building:
            if token not in _State.pairings:
                if contents is None:
                    return None
                _State.pairings[token] = Pairing.of(*_unpacked(contents), progress=False), Pace()
                if len(_State.pairings) > KEPT_PAIRINGS:
                    _State.pairings.popitem(last=False)
            _State.pairings.move_to_end(token)
            pairing, pace = _State.pairings[token]
        return work(pairing, pace, *arguments)
    except InputError:
        raise
    except VolleysimError as error:
        return error


def _unpacked(contents: bytes) -> tuple[Game, Policy, Policy, bool]:
    try:
        game, a, b, swap_seats = pickle.loads(zlib.decompress(contents))
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"a worker cannot load the game or a policy: {error}. Install the same code on every worker."
        ) from error
    return game, a, b, swap_seats
