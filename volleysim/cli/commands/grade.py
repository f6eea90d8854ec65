from functools import partial
from typing import Annotated

from cyclopts import Parameter

from volleysim.cli import jobs, values
from volleysim.cli.commands import PLAY
from volleysim.cli.options import DEFAULT_OUTPUT, First, GameName, Output, Second, Seed, Settings

PLACE = PLAY, 40


def grade(
    game: GameName,
    log: Annotated[
        str | None, Parameter(help="A match's log, as play --log writes it. With none, -a plays -b.")
    ] = None,
    /,
    *,
    a: First = None,
    b: Second = None,
    match: Annotated[str, Parameter(metavar="N", help="Which of the seed's matches, from 0.")] = "0",
    settings: Settings = None,
    seed: Seed = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Split a match into luck and each side's mistakes, and list the costliest.

    For example:
      volleysim grade trolley match.csv --set target=10
      volleysim grade trolley -a rulebook -b greedy --seed 0
    """
    from volleysim import playtesting
    from volleysim.cli import inputs, show

    rules, (first, second) = inputs.game_of(game, settings or ()), inputs.policies_of(a, b)
    rng, number = values.count("--seed", seed), values.count("--match", match) or 0
    work = partial(playtesting.grade, rules, log, a=first, b=second, rng=rng, match=number)
    jobs.answer(work, show.finding, output, [log, *inputs.files_of(rules)])
