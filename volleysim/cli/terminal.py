"""Writing to the terminal. Whatever users typed stays text: no markup is read, and no escape code gets through."""

from __future__ import annotations

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

from volleysim.files.errors import InputError
from volleysim.files.paths import reason

# Control characters other than the line end, and those that reverse the direction of a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FIGURE = re.compile(r"[-+]?[0-9].*|-?")
_MENU_WIDTH, _UNBOUNDED = 100, 10_000


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", end: str = "\n") -> None:
    """Print `text` as it is laid out."""
    _write(printable(text) + end)


def tell(*paragraphs: str) -> None:
    """Print each line that is not empty, wrapped to fit a terminal. A row of a table wraps in its last column."""
    for line in filter(None, paragraphs):
        last_column = line.rfind("  ") + 2 if "  " in line else 0
        say(_wrapped(line, indent=last_column if last_column < _width() // 2 else 4))


def note(text: str) -> None:
    """Print what is not part of the result, to stderr."""
    print(printable(text), file=sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table after a blank line. Columns of figures are aligned right, and no cell is ever cut short."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = list(rows)
    if crowded := sum(max(map(cell_len, column)) + 2 for column in zip(header, *cells, strict=True)) - 2 > _width():
        header = [re.sub("[_ ]", "\n", heading) for heading in header]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0 if crowded else (0, 1, 0, 0))
    for at, heading in enumerate(header):
        figures = all(_FIGURE.fullmatch(row[at]) for row in cells)
        grid.add_column(Text(printable(heading)), justify="right" if figures else "left", overflow="fold")
    for row in cells:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=_width(), force_jupyter=False)
    with console.capture() as capture:
        console.print(grid)
    _write("\n" + "".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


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


def _write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write the output: {reason(error)}.") from None
