"""The `volleysim` command. Commands import the library only when they run, so that `--help` does not wait for it."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from volleysim.cli import terminal
from volleysim.files.errors import VolleysimError

__all__ = ["main"]

_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141
_OBJECTS_PER_COLLECTION = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. With no `arguments`, the process is the command's own."""
    if arguments is None:
        # Importing makes many objects that last. Looking through them again and again frees nothing.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with terminal.taken_over():
            from volleysim.cli.app import run

            run(sys.argv[1:] if arguments is None else arguments)
    except VolleysimError as error:
        terminal.note(f"error: {error}")
        return _BAD_INPUT
    except terminal.NobodyReads:
        return _BROKEN_PIPE
    except SystemExit as stop:  # A command's own status, such as that of a check that missed.
        if not isinstance(stop.code, int):
            raise
        return stop.code
    except BaseException as error:
        if not _is_interrupt(error):
            raise
        terminal.note("\nStopped.")
        # Once an interrupt has passed through an `exec`, as in a dataclass's import, `python -m` ends by the signal
        # although it was handled. Any later `exec` clears that mark.
        exec("")
        if arguments is None:
            _leave_the_compiler()
        return _INTERRUPTED
    return 0


def _is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C in the middle of an import can come wrapped in another error."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _is_interrupt(error.__context__))


def _leave_the_compiler() -> None:
    """An orderly exit would wait for LLVM, which can take many seconds."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if getattr(sys.modules.get("volleysim.compiled.jit"), "is_compiling", bool)():
        for held in gc.get_objects():
            if issubclass(type(held), io.IOBase):
                with suppress(Exception):
                    held.flush()
        os._exit(_INTERRUPTED)
