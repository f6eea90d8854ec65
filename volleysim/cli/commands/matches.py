"""Matches between policies: many of them, or one."""

import json as json_module
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import inputs, jobs, options, terminal
from volleysim.cli.options import DEFAULT_EFFORT, DEFAULT_OUTPUT, OUT, Effort, GameName, Output, Settings
from volleysim.files.atomic import write_text
from volleysim.files.errors import InputError


def simulate(
    game: GameName,
    /,
    *,
    a: options.First = None,
    b: options.Second = None,
    settings: Settings = None,
    swap_seats: options.SwapSeats = False,
    exact: Annotated[bool, Parameter(help="Work the figures out exactly instead. For the dice games.")] = False,
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play one policy against another many times.

    The rules command lists the game's policies and rules.

    For example:
      volleysim simulate trolley -a optimal -b greedy --matches 10M --seed 0
      volleysim simulate championship --set win_by=2 --precision 0.1% --json
      volleysim simulate trolley -a mine.py:keep_distinct --swap-seats --exact
      volleysim simulate duel --set roster=my-cards.xlsx
    """
    rules, first, second = inputs.game_of(game, settings), inputs.policy_of(a), inputs.policy_of(b)
    if not exact:
        jobs.measure(partial(vs.simulate, rules, first, second, swap_seats=swap_seats), effort, output)
    elif effort == DEFAULT_EFFORT:
        jobs.answer(partial(vs.evaluate, rules, first, second, swap_seats=swap_seats), output)
    else:
        raise InputError("--exact plays no matches, so it takes none of the simulation options, such as --matches.")


def replay(
    game: GameName,
    /,
    *,
    a: options.First = None,
    b: options.Second = None,
    settings: Settings = None,
    swap_seats: options.SwapSeats = False,
    rng: options.Rng = None,
    match: options.MatchNumber = 0,
    json: options.Json = False,
    out: Annotated[str | None, OUT, Parameter(help="Also save it, as .txt or .json.")] = None,
) -> None:
    """Tell one match, roll by roll.

    With the same policies and seed as simulate, it is that very match of the run.

    For example:
      volleysim replay championship
      volleysim replay trolley -a optimal -b greedy --seed 0 --match 17
    """
    from volleysim.core.saved import envelope

    rules, first, second = inputs.game_of(game, settings), inputs.policy_of(a), inputs.policy_of(b)
    jobs.check_output(out, (".txt", ".json"), inputs.files_in_use)
    with redirect_stdout(sys.stderr):
        told = vs.replay(rules, first, second, rng=rng, match=match, swap_seats=swap_seats)
    as_json = json_module.dumps(envelope("replay", told.to_data()), indent=2)
    if out is not None:
        write_text(out, f"{as_json if jobs.suffix_of(out) == '.json' else told}\n")
    if json:
        terminal.document(f"{as_json}\n")
        return
    for line in str(told).split("\n"):
        terminal.tell(line) if line else terminal.say()
