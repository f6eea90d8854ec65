"""Telling that a game is too large to explore, and which argument makes it so."""

from __future__ import annotations

import reprlib
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from volleysim.core.errors import NotSolvableError
from volleysim.phases.table import Call

#: The most runs of phases, and the most distinct calls of them.
MAX_RUNS, MAX_CALLS = 1_500_000, 300_000
#: The most values that one argument may take, that may be held, and the most bytes in one of either.
MAX_VALUES, MAX_HELD, MAX_BYTES = 20_000, 2_000, 4_000
_ADVICE = "Cap it, as in min(total, self.target), or leave it out."


def check_size(call: Call) -> None:
    if max(map(sys.getsizeof, call[1]), default=0) > MAX_BYTES:
        name, value = max(call.arguments.items(), key=lambda argument: sys.getsizeof(argument[1]))
        raise NotSolvableError(
            f"the argument {name} of the phase {call.name} grows without bound: it has reached {_short(value)}.",
            advice=_ADVICE,
        )


def check_held(value: Any, count: int, call: Call) -> None:
    if count > MAX_HELD or sys.getsizeof(value) > MAX_BYTES:
        raise NotSolvableError(
            f"table.held grows without bound, or past the limit of {MAX_HELD:,} values: "
            f"the phase {call!r} sets it to {_short(value)}.",
            advice=_ADVICE,
        )


def check_values(calls: Sequence[Call]) -> None:
    for (phase, name), count in _value_counts(calls).items():
        if count > MAX_VALUES:
            latest = next(call for call in reversed(calls) if call.name == phase and name in call.arguments)
            raise NotSolvableError(
                f"the argument {name} of the phase {phase} grows without bound, or past the limit of {MAX_VALUES:,} "
                f"values: it has reached {_short(latest.arguments[name])}.",
                advice=_ADVICE,
            )


def too_large(calls: Sequence[Call], busiest: Call) -> NotSolvableError:
    """`calls` are in the order that they were found, so an argument with a bound has run out of new values."""
    early, late = _value_counts(calls[: len(calls) // 2]), _value_counts(calls)
    growth = {key: count / early[key] for key, count in late.items() if key in early}
    cause = f"Exploring had come to the phase {busiest!r}"
    if growth and max(growth.values()) > 1.2:
        phase, name = key = max(growth, key=growth.__getitem__)
        cause = f"The argument {name} of the phase {phase} has {late[key]:,} values, and is still growing"
    return NotSolvableError(
        f"these rules take more than {MAX_RUNS:,} runs or {MAX_CALLS:,} distinct calls of their phases to explore "
        f"(the limits). {cause}.",
        advice="Cap or drop an argument, or give each throw and choice a phase of its own.",
    )


def _value_counts(calls: Iterable[Call]) -> dict[tuple[str, str], int]:
    by_phase = defaultdict(list)
    for call in calls:
        by_phase[call[0], len(call[1])].append(call)
    return {
        (same[0].name, name): len({call[1][at] for call in same})
        for same in by_phase.values()
        for at, name in enumerate(same[0].arguments)
    }


def _short(value: Any) -> str:
    return (
        f"a number of {value.bit_length():,} bits"
        if isinstance(value, int) and abs(value) > 1e99
        else reprlib.repr(value)
    )
