"""What surrounds a command's one call to the library: its options before, and its output after."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from dataclasses import asdict
from functools import wraps
from inspect import Parameter, signature
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from volleysim.cli import inputs, terminal
from volleysim.cli.options import Effort, Encoding, Force, Output
from volleysim.files.atomic import check_writable, write_bytes
from volleysim.files.errors import InputError
from volleysim.files.paths import as_path, is_same_file
from volleysim.files.text import assumed_encoding

if TYPE_CHECKING:
    from volleysim.core.saved import Saved

Answer = TypeVar("Answer", bound="Saved")
#: By suffix, what writes each further kind of file.
Writers: TypeAlias = Mapping[str, Callable[[Answer, str], object]]

_SAVED, _CHARTS = (".json", ".csv", ".xlsx"), (".png", ".svg", ".pdf")
_CONNECT_SECONDS = 10
_CHART_MAKER = "Drawn by volleysim"
#: How a saved result and a page begin.
_OUR_OUTPUT = re.compile(
    rb'{\s+"format": \d+,\s+"kind": "(?!checkpoint)\w+",\s+"versions": {\s*"volleysim"'
    rb'|\s*<!doctype html>.*<meta name="generator" content="volleysim',
    re.S,
)
_forced = ContextVar("forced", default=False)


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with --encoding for every text file that it reads and, if it writes any, --force for all of those."""

    @wraps(command)
    def run(*arguments: object, encoding: str | None = None, force: bool = False, **options: object) -> None:
        inputs.files_in_use.clear()
        before = _forced.set(force)
        try:
            with assumed_encoding(encoding):
                command(*arguments, **options)
        finally:
            _forced.reset(before)

    own = signature(command)
    flags = [Parameter("encoding", Parameter.KEYWORD_ONLY, default=None, annotation=Encoding)]
    if own.parameters.keys() & {"out", "output", "log"}:
        flags.append(Parameter("force", Parameter.KEYWORD_ONLY, default=False, annotation=Force))
    run.__signature__ = own.replace(parameters=[*own.parameters.values(), *flags])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {flag.name: flag.annotation for flag in flags}
    return run


def check_output(path: str | None, suffixes: Iterable[str], in_use: Iterable[str | None] = ()) -> None:
    """Refuse, before any work, an output that cannot be written, or would replace an input or the user's work."""
    if path is None:
        return
    check_writable(path)
    *others, last = allowed = list(suffixes)
    if suffix_of(path) not in ("", *allowed):
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"cannot write {path}: its name must end in {endings}.")
    if any(is_same_file(path, other) for other in in_use if other):
        raise InputError(f"cannot write {path}: this command also uses that file.", advice="Give another name.")
    if not _forced.get() and _may_hold_work(as_path(path)):
        raise InputError(f"{path} exists, and may hold your work.", advice="Give another name, or add --force.")


def _may_hold_work(file: Path) -> bool:
    """Every file may but an empty one, and a result, a page or a chart of ours. Nobody types into those."""
    if not file.is_file() or not file.stat().st_size:
        return False
    with suppress(OSError), file.open("rb") as opened, mmap(opened.fileno(), 0, access=ACCESS_READ) as content:
        if file.suffix.lower() in _CHARTS:
            return content.find(_CHART_MAKER.encode()) < 0
        return not _OUR_OUTPUT.match(content[:1000])
    return True


def suffix_of(path: str) -> str:
    return as_path(path).suffix.lower()


def answer(work: Callable[[], Answer], output: Output, writers: Writers[Answer] | None = None) -> Answer:
    """Do the `work`, and print and save what it finds."""
    from volleysim.cli import show

    own = dict.fromkeys(_CHARTS, _save_chart) | dict(writers or {})
    check_output(output.out, [*_SAVED, *own], inputs.files_in_use)
    with redirect_stdout(sys.stderr):  # A user's policy may print.
        found = work()
    try:
        if output.out is not None:
            write = own.get(suffix_of(output.out))
            write(found, output.out) if write else found.save(output.out)
    finally:  # A full disk must not cost the result.
        terminal.document(found.to_json()) if output.json else show.answer(found)
    if output.out is not None:
        terminal.note(f"Wrote {output.out}")
    return found


def measure(
    work: Callable[..., Answer], effort: Effort, output: Output, writers: Writers[Answer] | None = None
) -> Answer:
    """As `answer`, for `work` that is also given the `effort`, with the cluster as its `executor`."""

    def with_effort() -> Answer:
        options = asdict(effort)
        with _cluster(options.pop("scheduler")) as executor:
            return work(**options, executor=executor)

    inputs.files_in_use.append(effort.checkpoint)
    return answer(with_effort, output, writers)


def _save_chart(found: Saved, path: str) -> None:
    import matplotlib

    matplotlib.use("Agg")
    figure: Any = found.plot().figure
    picture = io.BytesIO()
    figure.savefig(
        picture, format=suffix_of(path)[1:], dpi=150, bbox_inches="tight", metadata={"Creator": _CHART_MAKER}
    )
    write_bytes(path, picture.getvalue())


@contextmanager
def _cluster(address: str | None) -> Iterator[object]:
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
