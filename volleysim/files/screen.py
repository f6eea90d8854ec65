"""Whether anybody is there to read a progress bar or a word on a long wait."""

import sys
from contextvars import ContextVar

hushed = ContextVar("hushed", default=False)


def is_watched() -> bool:
    """Whether a person is likely to see what goes to stderr, and has not asked for quiet."""
    return not hushed.get() and ("ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty()))
