"""How a type of result brings its views: a module in this folder registers it with these functions.

The catalogue imports the module, and nothing else needs to name the type.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, TypeAlias

from volleysim.core.errors import InputError
from volleysim.views.drawing.chart import Chart, TextTable

Kinds: TypeAlias = dict[str, Callable[[Any], Chart]]


@dataclass(frozen=True)
class Section:
    """A part of the report."""

    name: str
    heading: str
    charts: Sequence[Chart]
    lead: str = ""
    omissions: Sequence[str] = ()
    table: TextTable | None = None


@singledispatch
def kinds(subject: object) -> Kinds:
    """What makes each of its charts, the default first."""
    raise InputError(
        f"there is no chart for a {type(subject).__name__}.", advice="Plot rules, a result, a replay or a study."
    )


@singledispatch
def beside(subject: object) -> TextTable | None:
    """What a notebook shows beside the chart."""
    return None


@singledispatch
def section(subject: object) -> Section:
    """Its part of the report."""
    raise InputError(f"a report has no section for a {type(subject).__name__}.")
