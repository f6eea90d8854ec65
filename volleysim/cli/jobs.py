"""What surrounds a command's one call to the library: its options before, and its output after."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, redirect_stdout
from functools import partial, wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any, TypeVar

from volleysim.cli import terminal, values
from volleysim.cli.options import Effort, Encoding, Output
from volleysim.files.atomic import check_writable, write_bytes
from volleysim.files.errors import InputError
from volleysim.files.paths import as_path
from volleysim.files.text import assumed_encoding

if TYPE_CHECKING:
    from volleysim.core.saved import Saved

Answer = TypeVar("Answer", bound="Saved")

_SAVED, _CHARTS = (".json", ".csv", ".xlsx"), (".png", ".svg", ".pdf")
_CONNECT_SECONDS = 10


def with_encoding(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the flag --encoding, which holds for every text file that it reads."""

    @wraps(command)
    def run(*arguments: Any, encoding: str | None = None, **options: Any) -> None:
        with assumed_encoding(encoding):
            command(*arguments, **options)

    flag = Parameter("encoding", Parameter.KEYWORD_ONLY, default=None, annotation=Encoding)
    parameters = dict(signature(command).parameters) | {"encoding": flag}
    run.__signature__ = signature(command).replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {"encoding": Encoding}
    return run


def check_output(path: str | None, suffixes: Iterable[str], inputs: Iterable[str | None] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace one of the `inputs`."""
    if path is None:
        return
    check_writable(path)
    *others, last = allowed = list(suffixes)
    if suffix_of(path) not in ("", *allowed):
        raise InputError(f"cannot write {path}: its name must end in {', '.join(others)}{' or ' * bool(others)}{last}.")
    if any(os.path.realpath(as_path(path)) == os.path.realpath(as_path(other)) for other in inputs if other):
        raise InputError(f"cannot write {path}: this command also uses that file. Give another name.")


def suffix_of(path: str) -> str:
    return as_path(path).suffix.lower()


def answer(
    work: Callable[[], Answer],
    show: Callable[[Answer], None],
    output: Output,
    inputs: Iterable[str | None] = (),
    writers: Mapping[str, Callable[[Answer, str], object]] | None = None,
) -> None:
    """Do the `work`, and print and save what it finds. `writers` adds kinds of file, by suffix."""
    write = {
        **dict.fromkeys(_SAVED, _save),
        **dict.fromkeys(_CHARTS, _save_chart),
        **(writers or {}),
    }
    check_output(output.out, write, inputs)
    with redirect_stdout(sys.stderr):  # A user's policy may print.
        found = work()
    try:
        if output.out is not None:
            write.get(suffix_of(output.out), _save)(found, output.out)
    finally:  # A full disk must not cost the result.
        terminal.document(found.to_json()) if output.json else show(found)
    if output.out is not None:
        terminal.note(f"Wrote {output.out}")


def _save(found: Saved, path: str) -> None:
    found.save(path)


def _save_chart(found: Saved, path: str) -> None:
    import matplotlib

    matplotlib.use("Agg")
    figure: Any = found.plot().figure
    picture = io.BytesIO()
    figure.savefig(picture, format=suffix_of(path)[1:], dpi=150, bbox_inches="tight")
    write_bytes(path, picture.getvalue())


def with_effort(
    function: Callable[..., Answer], effort: Effort, *arguments: Any, **options: Any
) -> Callable[[], Answer]:
    """The work of calling a library function that takes `matches`, `rng`, `threads`, `executor` and `checkpoint`."""
    if effort.precision is not None:
        options["precision"] = _share("--precision", effort.precision)
    call = partial(
        function,
        *arguments,
        matches=values.count("--matches", effort.matches),
        rng=values.count("--seed", effort.seed),
        threads=values.count("--threads", effort.threads),
        checkpoint=effort.checkpoint,
        **options,
    )

    def work() -> Answer:
        with _cluster(effort.scheduler) as executor:
            return call(executor=executor)

    return work


def finding(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    effort: Effort,
    output: Output,
    writers: Mapping[str, Callable[[Any, str], object]] | None = None,
    also_read: Sequence[str | None] = (),
    **options: Any,
) -> None:
    """Call a function of the workbench, and print and save what it finds."""
    from volleysim.cli import inputs, show
    from volleysim.core.game import Game

    read = [file for game in arguments if isinstance(game, Game) for file in inputs.files_of(game)]
    work = with_effort(function, effort, *arguments, **options)
    answer(work, show.finding, output, [*read, *also_read, effort.checkpoint], writers)


def _share(flag: str, text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{flag} must be a number such as 0.002 or 0.2%, not {text!r}.") from None


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install "dask[distributed]" (the "cluster" extra).') from None
    try:
        get_address_host_port(address)  # A client that fails on its address hangs as it closes.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            terminal.note(f"Waiting for a worker to join {address}")
        try:
            yield client
        except Exception as error:
            if isinstance(error, KilledWorker | CancelledError | OSError) or client.status != "running":
                problem = f"the cluster at {address} failed ({type(error).__name__})"
                raise InputError(f"{problem}. With --checkpoint, the same command resumes the work.") from None
            raise
