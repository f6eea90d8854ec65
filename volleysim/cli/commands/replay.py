import json as json_module
import sys
from contextlib import redirect_stdout
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, terminal, values
from volleysim.cli.commands import PLAY
from volleysim.cli.options import (
    First,
    GameName,
    Json,
    Second,
    Seed,
    Settings,
    SwapSeats,
)

PLACE = PLAY, 20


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
    if json:
        terminal.document(f"{as_json}\n")
        return
    for line in str(told).split("\n"):
        terminal.tell(line) if line else terminal.say()
