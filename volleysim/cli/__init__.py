"""The `volleysim` command. Commands import the library only when they run, so that `--help` does not wait for it."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress

from volleysim.files.errors import VolleysimError

__all__ = ["main"]

_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        # The process is ours, and collecting Numba's objects as it ends would take a fifth of a short command's time.
        atexit.register(gc.freeze)
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            with suppress(io.UnsupportedOperation):  # Input that has been read from cannot be changed.
                stream.reconfigure(errors="replace")
    try:
        from volleysim.cli.app import run

        run(sys.argv[1:] if arguments is None else arguments)
    except VolleysimError as error:
        return _complain(f"error: {error}", _BAD_INPUT)
    except KeyboardInterrupt:
        return _complain("\nStopped.", _INTERRUPTED)
    except BrokenPipeError:
        return _BROKEN_PIPE
    return 0


def _complain(message: str, status: int) -> int:
    from volleysim.cli.terminal import printable

    print(printable(message), file=sys.stderr)
    return status
