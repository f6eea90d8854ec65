"""Writing to the terminal. Whatever users typed stays text: no markup is read, and no escape code gets through."""

from __future__ import annotations

import io
import os
import re
import shutil
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, Literal, TextIO

from volleysim.files.errors import InputError
from volleysim.files.paths import reason

# Control characters other than the line end, and those that reverse the direction of a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FIGURE = re.compile(r"[-+<>]?[0-9].*|-?")
_MENU_WIDTH, _UNBOUNDED = 100, 10_000
#: A longer word may be cut to fit a table to the terminal. No figure is this long.
_LONGEST_WORD = 24


class NobodyReads(Exception):
    """The output is a pipe whose reader has gone, as after `| head`."""


@contextmanager
def taken_over() -> Iterator[None]:
    """For the length of a command: no character fails to print, a failed write is ours, and a warning is a note."""
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            with suppress(io.UnsupportedOperation):  # Input that has been read from cannot be changed.
                stream.reconfigure(errors="replace")
    with redirect_stdout(_Output(sys.stdout)), warnings.catch_warnings():
        warnings.showwarning = lambda message, *where, **more: note(f"note: {message}")
        yield


class _Output:
    """Stands in for stdout, so that the help, which a library writes, fails as the rest does."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream, self._closed = stream or io.StringIO(), stream is None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if self._closed:
            raise InputError("cannot write the output: it is closed.")
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            # Python flushes once more as it exits, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if isinstance(error, BrokenPipeError):
                raise NobodyReads from None
            raise InputError(f"cannot write the output: {reason(error)}.") from None
        return len(text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", end: str = "\n") -> None:
    """Print `text` as it is laid out."""
    sys.stdout.write(printable(text) + end)


def document(text: str) -> None:
    """Print the contents of a TOML or JSON file. Those formats are UTF-8, whatever the pipe's own encoding."""
    if hasattr(sys.stdout, "reconfigure") and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    say(text, end="")


def tell(*paragraphs: str) -> None:
    """Print each line that is not empty, wrapped to fit a terminal. A row of a table wraps in its last column."""
    for line in filter(None, paragraphs):
        last_column = line.rfind("  ") + 2 if "  " in line else 0
        say(_wrapped(line, indent=last_column if last_column < _width() // 2 else 4))


def note(text: str) -> None:
    """Print what is not part of the result, to stderr."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(printable(text), file=sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table after a blank line. Columns of figures are aligned right, and no cell is ever cut short.

    On a narrow terminal cells wrap between words. If that is not enough, the last columns follow in another table.
    """
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    columns = [list(map(printable, column)) for column in zip(header, *rows, strict=True)]
    widths = [max(1, *map(cell_len, column)) for column in columns]
    if crowded := sum(widths) + 2 * (len(columns) - 1) > _width():
        columns = [[heading.replace("_", " "), *cells] for heading, *cells in columns]
    least = [min(max(1, 0, *map(cell_len, " ".join(column).split())), _LONGEST_WORD) for column in columns]
    count = len(columns)
    while crowded and count > 2 and sum(least[:count]) + count - 1 > _width():
        count -= 1
    while crowded and sum(widths[:count]) + count - 1 > _width() and widths[:count] != least[:count]:
        widths[max(range(count), key=lambda at: widths[at] - least[at])] -= 1

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0 if crowded else (0, 1, 0, 0))
    for (heading, *cells), width in zip(columns[:count], widths, strict=False):
        justify: Literal["left", "right"] = "right" if all(map(_FIGURE.fullmatch, cells)) else "left"
        grid.add_column(Text(heading), justify=justify, overflow="fold", width=width if crowded else None)
    for row in list(zip(*columns[:count], strict=True))[1:]:
        grid.add_row(*map(Text, row))
    console = Console(width=_UNBOUNDED, force_jupyter=False)
    console.print()
    # Rich must do the writing, since an older Windows console takes no escape codes.
    for segments in console.render_lines(grid, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line)
    if count < len(columns):
        headings, *rest = zip(columns[0], *columns[count:], strict=True)
        table(headings, rest)


def menu(labels: Sequence[str]) -> None:
    """Print choices numbered from 1, in as many columns as fit."""
    from rich.cells import cell_len, set_cell_size

    entries = [printable(f"{number:>3}) {label}") for number, label in enumerate(labels, 1)]
    width = max(map(cell_len, entries)) + 2
    rows = -(-len(entries) // max(min(_width() - 1, _MENU_WIDTH) // width, 1))
    for row in range(rows):
        line = "".join(set_cell_size(entry, width) for entry in entries[row::rows]).rstrip()
        say(_wrapped(line, indent=7))


def fits(lines: Iterable[str]) -> bool:
    return all(len(line) <= _width() for line in lines)


def _wrapped(line: str, indent: int) -> str:
    return textwrap.fill(line, _width(), subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False)


def _width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _UNBOUNDED
