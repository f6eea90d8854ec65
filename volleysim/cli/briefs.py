"""The arguments that say what a designer wants to know, and what they want of a game."""

import os
import re
from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

from cyclopts import Parameter

from volleysim.cli import inputs, values
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError

_GOAL = 'A goal such as first_seat=48%..52%, "blowout<=25%" or mean_length=20, or a TOML file of goals.'

Brief: TypeAlias = Annotated[str, Parameter(help=f"{_GOAL} With none, the default brief.")]
GoalFlags: TypeAlias = Annotated[
    list[str] | None, Parameter(("--goal", "--goals"), metavar="GOAL", help=f"{_GOAL} Repeat it for each.")
]
Pace: TypeAlias = Annotated[
    float | None, Parameter(metavar="SECONDS", help="How long a volley, rally or point takes, for the metric minutes.")
]
Metrics: TypeAlias = Annotated[
    str | None, Parameter(metavar="NAMES", help="More metrics to measure: all, or some such as margin,viable_picks.")
]
Within: TypeAlias = Annotated[
    list[str] | None,
    Parameter(
        metavar="FIELD=LOW..HIGH",
        help='Bounds on what it sets, as in "roster.*.serve=4..8". By default, those of the present cards.',
    ),
]


def goals_of(typed: Sequence[str]) -> dict[str, Any] | None:
    """None if there are none. A goal that is typed takes the place of a file's."""
    from volleysim.analysis.goals import PACE, read_brief

    goals: dict[str, Any] = {}
    for path in files_among(typed):
        inputs.files_in_use.append(path)
        listed, pace = read_brief(path, None)
        goals |= listed | ({PACE: pace} if pace else {})
    own = set()
    for word in typed:
        if word not in files_among(typed):
            if not (found := re.fullmatch(r"([^=<>≤≥]+)(?:=|(?=[<>≤≥]))(.+)", word)):
                raise InputError(
                    f'"{word}" is neither a goal nor a file of goals.',
                    advice='Write first_seat=48%..52%, or in quotation marks "blowout<=25%".',
                )
            metric, number = plain_name(found[1]), values.number(found[2])
            if metric in own:
                raise InputError(f"{metric} has two goals.", advice="Give one, such as a range.")
            own.add(metric)
            goals[metric] = number if metric == PACE and number is not None else found[2]
    return goals or None


def bounds_of(typed: Sequence[str]) -> dict[str, list[float | None]]:
    bounds = {}
    for word in typed:
        path, _, span = word.rpartition("=")
        ends = [end.strip() for end in re.split(r"\.\.| to ", span)]
        if not path or len(ends) != 2 or any(end and values.number(end) is None for end in ends):
            raise InputError(f'--within needs a field and its bounds, as in target=10..20, not "{word}".')
        bounds[path.strip()] = [values.number(end) if end else None for end in ends]
    return bounds


def files_among(typed: Sequence[str]) -> list[str]:
    return [word for word in typed if word.lower().endswith(".toml") or os.path.isfile(word)]


def metrics_of(typed: str | None) -> str | list[str] | None:
    return typed if typed in (None, "all") else names_in([typed or ""])


def names_in(typed: Sequence[str]) -> list[str]:
    return [name.strip() for listed in typed for name in listed.split(",") if name.strip()]
