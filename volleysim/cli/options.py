"""The arguments that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from cyclopts import Parameter

from volleysim.cli import values


def _read_by(reader: Callable[[str, str], object]) -> Parameter:
    """`reader` is given the option's name, for its errors, and what was typed."""
    return Parameter(converter=lambda _, tokens: reader(tokens[0].keyword, tokens[0].value))


#: A whole number may be typed as `10M`, and a share as `2%`.
COUNT = Parameter.combine(_read_by(values.count), Parameter(metavar="N"))
SHARE = _read_by(values.share)
MATCHES = Parameter.combine(COUNT, Parameter(("--matches", "-n")))
OUT = Parameter(("--out", "-o"), metavar="FILE")

GameName: TypeAlias = Annotated[str, Parameter(help="trolley, championship, duel, or a rules file.")]
Settings: TypeAlias = Annotated[
    list[str] | None,
    Parameter(
        "--set",
        metavar="FIELD=VALUE",
        help="Change a rule, as in target=21, start=3,0 or deck.ouch=0. Repeat it for each rule.",
    ),
]
First: TypeAlias = Annotated[
    str | None,
    Parameter(
        "-a",
        metavar="POLICY",
        help="The first seat's policy: a name or file.py:function. By default the strongest fast one.",
    ),
]
Second: TypeAlias = Annotated[str | None, Parameter("-b", metavar="POLICY", help="The second seat's policy.")]
BothSides: TypeAlias = Annotated[
    str | None,
    Parameter(
        "--policy",
        metavar="POLICY",
        help="Who plays both sides: a name or file.py:function. By default the strongest fast one.",
    ),
]
SwapSeats: TypeAlias = Annotated[bool, Parameter(help="Give -a the second seat in odd-numbered matches.")]
Rng: TypeAlias = Annotated[
    int | None, COUNT, Parameter("--seed", help="Repeats a run. By default a fresh one is drawn and shown.")
]
MatchNumber: TypeAlias = Annotated[int, COUNT, Parameter(help="Which match of the run with that seed, counted from 0.")]
Encoding: TypeAlias = Annotated[
    str | None,
    Parameter(metavar="NAME", help="The encoding of text files that are not Unicode, as in cp1251 or shift_jis."),
]
Force: TypeAlias = Annotated[bool, Parameter(help="Replace a file that exists, though it may hold your work.")]
Json: TypeAlias = Annotated[bool, Parameter(help="Print JSON instead of tables.")]
Fields: TypeAlias = Annotated[
    str, Parameter(help="Each field to vary, with its values: target=5..40, target=5..40..5 or link=shown,needed.")
]


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class Effort:
    """But for `scheduler`, these are the library's own arguments."""

    matches: Annotated[int | None, MATCHES, Parameter(help="How many matches, as in 5000, 1e6, 1_000_000 or 10M.")] = (
        None
    )
    precision: Annotated[
        float | None,
        SHARE,
        Parameter(metavar="P", help="Stop once a win rate is known this closely on each side, as in 0.002 or 0.2%."),
    ] = None
    rng: Rng = None
    threads: Annotated[int | None, COUNT, Parameter(help="By default every core. The figures do not depend on it.")] = (
        None
    )
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS", help="Run on the Dask cluster at this address.")] = (
        None
    )
    checkpoint: Annotated[
        str | None, Parameter(metavar="FILE", help="Keep the work in this file, so that the same command resumes it.")
    ] = None


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class Measuring(Effort):
    """For what may also be worked out exactly."""

    method: Annotated[
        Literal["auto", "exact", "simulate"], Parameter(help="auto is exact where the game allows it.")
    ] = "auto"


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: Json = False
    out: Annotated[
        str | None,
        OUT,
        Parameter(help="Also save the result (.json), its table (.csv, .xlsx) or a chart (.png, .svg)."),
    ] = None


DEFAULT_EFFORT, DEFAULT_MEASURING, DEFAULT_OUTPUT = Effort(), Measuring(), Output()
