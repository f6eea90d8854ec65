"""The commands that play matches: simulate, replay and play."""

import json as json_module
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, terminal, values
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
    Effort,
    First,
    GameName,
    Json,
    Output,
    Second,
    Seed,
    Settings,
    SwapSeats,
)
from volleysim.files.errors import InputError


def simulate(
    game: GameName,
    /,
    *,
    a: First = None,
    b: Second = None,
    settings: Settings = None,
    swap_seats: SwapSeats = False,
    exact: Annotated[bool, Parameter(help="Work the figures out exactly instead. For the dice games.")] = False,
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play one policy against another many times.

    The rules command lists the game's policies and rules.

    For example:
      volleysim simulate trolley -a optimal -b greedy --matches 10M --seed 0
      volleysim simulate championship --set win_by=2 --json
      volleysim simulate trolley -a mine.py:keep_distinct --swap-seats --exact
      volleysim simulate duel --set roster=my-cards.xlsx
    """
    from volleysim.cli import inputs, show

    rules = inputs.game_of(game, settings or ())
    policies = inputs.policies_of(a, b)
    if exact and effort != DEFAULT_EFFORT:
        raise InputError("--exact plays no matches, so it takes none of the simulation options, such as --matches.")
    work = (
        partial(vs.evaluate, rules, *policies, swap_seats=swap_seats)
        if exact
        else jobs.with_effort(vs.simulate, effort, rules, *policies, swap_seats=swap_seats)
    )
    jobs.answer(work, show.result, output, [*inputs.files_of(rules), effort.checkpoint])


def replay(
    game: GameName,
    /,
    *,
    a: First = None,
    b: Second = None,
    settings: Settings = None,
    swap_seats: SwapSeats = False,
    seed: Seed = None,
    match: Annotated[str, Parameter(metavar="N", help="Which match of the run with that seed, counted from 0.")] = "0",
    json: Json = False,
    out: Annotated[
        str | None, Parameter(("--out", "-o"), metavar="FILE", help="Also save it, as .txt or .json.")
    ] = None,
) -> None:
    """Tell one match, roll by roll.

    With the same policies and seed as simulate, it is that very match of the run.

    For example:
      volleysim replay championship
      volleysim replay trolley -a optimal -b greedy --seed 0 --match 17
    """
    from volleysim.cli import inputs
    from volleysim.core.saved import envelope
    from volleysim.files.atomic import write_text

    rules = inputs.game_of(game, settings or ())
    jobs.check_output(out, (".txt", ".json"))
    rng, index = values.count("--seed", seed), values.count("--match", match) or 0
    with redirect_stdout(sys.stderr):
        told = vs.replay(rules, *inputs.policies_of(a, b), rng=rng, match=index, swap_seats=swap_seats)
    as_json = json_module.dumps(envelope("replay", told.to_data()), indent=2)
    if out is not None:
        write_text(out, f"{as_json if jobs.suffix_of(out) == '.json' else told}\n")
    terminal.say(as_json if json else str(told))


def play(
    game: GameName,
    /,
    *,
    against: Annotated[
        str | None,
        Parameter(
            ("--against", "-b"),
            metavar="POLICY",
            help="A policy's name or file.py:function. By default the strongest fast one.",
        ),
    ] = None,
    seat: Annotated[Literal["first", "second"], Parameter(help="Your seat. By default the first.")] = "first",
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Play a match yourself, in the terminal.

    In the dice games you can ask for a hint, and the end shows how much was luck and how much was mistakes.

    For example:
      volleysim play trolley --set target=10
      volleysim play championship --against clutch --seat second
    """
    from volleysim.cli import inputs, live

    rules, (opponent,) = inputs.game_of(game, settings or ()), inputs.policies_of(against)
    live.play(rules, opponent, int(seat == "second"), values.count("--seed", seed))
