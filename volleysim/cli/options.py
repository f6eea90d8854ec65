"""The arguments that several commands share. Numbers arrive as text, because `10M` is a count too."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from cyclopts import Parameter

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
Seed: TypeAlias = Annotated[
    str | None, Parameter(metavar="N", help="Repeats a run. By default a fresh one is drawn and shown.")
]
Encoding: TypeAlias = Annotated[
    str | None,
    Parameter(metavar="NAME", help="The encoding of text files that are not Unicode, as in cp1251 or shift_jis."),
]
Force: TypeAlias = Annotated[bool, Parameter(help="Replace a file that exists, though it may hold your work.")]
Json: TypeAlias = Annotated[bool, Parameter(help="Print JSON instead of tables.")]
Method: TypeAlias = Annotated[
    Literal["auto", "exact", "simulate"], Parameter(help="auto is exact where the game allows it.")
]
Fields: TypeAlias = Annotated[
    str, Parameter(help="Each field to vary, with its values: target=5..40, target=5..40..5 or link=shown,needed.")
]


@Parameter(name="*", group="Simulation")
@dataclass(frozen=True, kw_only=True)
class Effort:
    matches: Annotated[
        str | None,
        Parameter(("--matches", "-n"), metavar="N", help="How many matches, as in 5000, 1e6, 1_000_000 or 10M."),
    ] = None
    precision: Annotated[
        str | None,
        Parameter(metavar="P", help="Stop once a win rate is known this closely on each side, as in 0.002 or 0.2%."),
    ] = None
    seed: Seed = None
    threads: Annotated[
        str | None, Parameter(metavar="N", help="By default every core. The figures do not depend on it.")
    ] = None
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS", help="Run on the Dask cluster at this address.")] = (
        None
    )
    checkpoint: Annotated[
        str | None, Parameter(metavar="FILE", help="Keep the work in this file, so that the same command resumes it.")
    ] = None


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: Json = False
    out: Annotated[
        str | None,
        Parameter(
            ("--out", "-o"),
            metavar="FILE",
            help="Also save the result (.json), its table (.csv, .xlsx) or a chart (.png, .svg).",
        ),
    ] = None


DEFAULT_EFFORT, DEFAULT_OUTPUT = Effort(), Output()
