from functools import partial

import volleysim as vs
from volleysim.cli import jobs, values
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, First, GameName, Output, Second, Seed, Settings

PLACE = EXACT, 50


def round_points(
    game: GameName,
    /,
    *,
    a: First = None,
    b: Second = None,
    seed: Seed = None,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the chance of each way that the first round can score.

    For example:
      volleysim round-points trolley -a rulebook
    """
    from volleysim.cli import inputs, show

    rules = inputs.game_of(game, settings or ())
    work = partial(vs.round_points, rules, *inputs.policies_of(a, b), rng=values.count("--seed", seed))
    jobs.answer(work, show.study, output, inputs.files_of(rules))
