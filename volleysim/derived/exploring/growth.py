"""Telling that a game is too large to explore, and which argument makes it so."""

from __future__ import annotations

import reprlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import counted
from volleysim.derived.exploring.runs import PhaseNotes
from volleysim.phases.table import Call

#: The most runs of phases, and the most distinct calls of them.
MAX_RUNS, MAX_CALLS = 4_000_000, 300_000
#: The most values that one argument may take, that may be held, and the most bytes in one of either.
MAX_VALUES, MAX_HELD, MAX_BYTES = 20_000, 2_000, 4_000
#: Where the phases have taken so many runs, the most that nodes times pairs of holdings may come to.
_MANY_RUNS, MAX_POSITIONS = 100_000, 12_000_000_000
_FEW_PARTNERS = 4
#: Calls that are yet to be explored may take this many times fewer runs than those so far.
_DOUBT = 3
_ADVICE = "Cap it, as in min(total, self.target), or leave it out."


def check_calls(calls: Sequence[Call]) -> None:
    """The last of them is new."""
    call, count = calls[-1], len(calls)
    if max(map(sys.getsizeof, call[1]), default=0) > MAX_BYTES:
        name, value = max(call.arguments.items(), key=lambda argument: sys.getsizeof(argument[1]))
        raise NotSolvableError(
            f"the argument {name} of the phase {call.name} grows without bound: it has reached {_short(value)}.",
            advice=_ADVICE,
        )
    if count > MAX_VALUES and not count & count - 1:
        _check_values(calls)
    if count > MAX_CALLS:
        busiest = Counter(one[0] for one in calls).most_common(1)[0][0]
        raise _too_large(f"{MAX_CALLS:,} distinct calls", _what_multiplies(calls, busiest))


def check_runs(notes: Mapping[object, PhaseNotes], runs: int, calls: Sequence[Call], waiting: int, held: int) -> None:
    """The last `waiting` of the calls are yet to be explored. If they must pass the limit, they are not begun."""
    if runs + waiting * runs // (len(calls) - waiting) <= MAX_RUNS:
        return
    done = Counter(call[0] for call in calls[: len(calls) - waiting])
    left = Counter(call[0] for call in calls[len(calls) - waiting :])
    due = {phase: notes[phase].runs * (1 + left[phase] / done[phase] / _DOUBT) for phase in done}
    if max(runs, sum(due.values())) > MAX_RUNS:
        busiest = max(due, key=due.__getitem__)
        each = f" Each call takes about {notes[busiest].runs // done[busiest]:,} runs, for its dice and choices"
        if held > 1:
            each += f" and the {held:,} values that a side can hold"
        raise _too_large(f"{MAX_RUNS:,} runs", f"{_what_multiplies(calls, busiest)}{each}.")


def check_held(value: object, count: int, call: Call) -> None:
    if count > MAX_HELD or sys.getsizeof(value) > MAX_BYTES:
        raise NotSolvableError(
            f"table.held grows without bound, or past the limit of {MAX_HELD:,} values: "
            f"the phase {call!r} sets it to {_short(value)}.",
            advice=_ADVICE,
        )


def check_positions(runs: int, nodes: int, held: int, pairs: int) -> None:
    """Holdings turn up long before all of them have been read, so this refuses much sooner than the runs would.

    In the end each is taken to meet every other, unless the `pairs` so far show that one side's hardly vary.
    """
    if runs > _MANY_RUNS and pairs > _FEW_PARTNERS * held and nodes * held**2 > MAX_POSITIONS:
        raise NotSolvableError(
            f"each side can hold {held:,} different things or more, which makes over {MAX_POSITIONS:,} positions "
            "(the limit).",
            advice="Let the sides hold fewer different things, such as by fixing their hands.",
        )


def _check_values(calls: Sequence[Call]) -> None:
    for (phase, name), count in _value_counts(calls).items():
        if count > MAX_VALUES:
            latest = next(call for call in reversed(calls) if call.name == phase and name in call.arguments)
            raise NotSolvableError(
                f"the argument {name} of the phase {phase} grows without bound, or past the limit of {MAX_VALUES:,} "
                f"values: it has reached {_short(latest.arguments[name])}.",
                advice=_ADVICE,
            )


def _too_large(limit: str, why: str) -> NotSolvableError:
    return NotSolvableError(
        f"these rules take more than {limit} of their phases to explore (the limit). {why}",
        advice="Cap or drop an argument, or give each throw and choice a phase of its own.",
    )


def _what_multiplies(all_calls: Sequence[Call], phase: object) -> str:
    calls = [call for call in all_calls if call[0] is phase]
    counts = sorted(_value_counts(calls).items(), key=lambda item: -item[1])
    factors = " times ".join(f"{count:,} values of {name}" for (_, name), count in counts if count > 1)
    said = f"The phase {calls[0].name} has {counted(len(calls), 'calls')} so far"
    return f"{said}, from {factors}." if factors else f"{said}."


def _value_counts(calls: Iterable[Call]) -> dict[tuple[str, str], int]:
    by_phase = defaultdict(list)
    for call in calls:
        by_phase[call[0], len(call[1])].append(call)
    return {
        (same[0].name, name): len({call[1][at] for call in same})
        for same in by_phase.values()
        for at, name in enumerate(same[0].arguments)
    }


def _short(value: object) -> str:
    if isinstance(value, int) and abs(value) > 1e99:
        return f"a number of {value.bit_length():,} bits"
    return reprlib.repr(value)
