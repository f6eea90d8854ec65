"""Best play: its chances, and what it does with each option."""

import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import inputs, jobs, terminal
from volleysim.cli.options import COUNT, DEFAULT_OUTPUT, BothSides, First, GameName, Output, Rng, Second, Settings
from volleysim.core.checks import plain_name
from volleysim.files.errors import InputError


def solve(game: GameName, /, *, settings: Settings = None, output: Output = DEFAULT_OUTPUT) -> None:
    """Find each side's chance under best play, at every score.

    For example:
      volleysim solve trolley
      volleysim solve championship --set win_by=2 --out chances.csv
    """
    jobs.answer(partial(vs.solve, inputs.game_of(game, settings)), output)


def choices(
    game: GameName,
    /,
    *,
    worth: Annotated[bool, Parameter(help="Also find what a side loses by never taking each option.")] = False,
    policy: BothSides = None,
    rng: Rng = None,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Count how often each option is offered and taken, and say when.

    For example:
      volleysim choices championship
      volleysim choices pig.py:Pig --worth
    """
    rules = inputs.game_of(game, settings)
    jobs.answer(partial(vs.choices, rules, worth, policy=inputs.policy_of(policy), rng=rng), output)


def worth(
    game: GameName,
    /,
    *,
    never: Annotated[
        str, Parameter(metavar="FILE.py:FUNCTION", help="A function of the view and an option, true of those to bar.")
    ],
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find what a side loses by giving up some options.

    For example:
      volleysim worth trolley --never mine.py:reroll_on_defense
    """
    import pandas as pd

    from volleysim.core.estimates import points_of_chance
    from volleysim.core.study import Study

    rules, barred = inputs.game_of(game, settings), inputs.policy_of(never)
    if not callable(barred):
        raise InputError(
            f"--never takes a function, as in mine.py:barred, not {never!r}.", advice="Or try choices --worth."
        )

    def work() -> Study:
        lost = vs.worth(rules, never=barred).value  # type: ignore[arg-type]
        return Study(
            title=f"A side that never takes these options loses {points_of_chance(lost)} of its chance to win",
            table=pd.DataFrame({"worth": [lost]}, index=pd.Index([never], name="never")),
            chart="bars",
            measure="chance to win that is lost",
            percent=True,
            note="Exact, over both seats, against an opponent who knows it.",
            game=rules,
        )

    jobs.answer(work, output)


def cheat_sheet(
    game: GameName,
    /,
    *,
    rules: Annotated[int, COUNT, Parameter(help="The most rules to find. By default 10.")] = 10,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Boil best play down to a few rules of thumb.

    For example:
      volleysim cheat-sheet trolley
      volleysim cheat-sheet pig.py:Pig --rules 5
    """
    jobs.answer(partial(vs.cheat_sheet, inputs.game_of(game, settings), rules), output)


def round_points(
    game: GameName,
    /,
    *,
    a: First = None,
    b: Second = None,
    rng: Rng = None,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the chance of each way that the first round can score.

    For example:
      volleysim round-points trolley -a rulebook
    """
    rules = inputs.game_of(game, settings)
    jobs.answer(partial(vs.round_points, rules, inputs.policy_of(a), inputs.policy_of(b), rng=rng), output)


def studies(
    game: GameName,
    name: Annotated[str | None, Parameter(help="One study, such as skill_values. By default all of them.")] = None,
    /,
    *,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Answer a game's own questions, such as what each card is worth.

    For example:
      volleysim studies championship
      volleysim studies championship skill_values --out cards.png
    """
    from volleysim.cli import show

    rules = inputs.game_of(game, settings)
    if name is not None:
        key = plain_name(name)
        jobs.answer(lambda: rules.studies(key)[key], output)
        return
    if output != DEFAULT_OUTPUT:
        raise InputError("--json and --out take one study.", advice="Give its name after the game.")
    with redirect_stdout(sys.stderr):  # A user's phase may print.
        every = rules.studies()
    for key, study in every.items():
        terminal.tell(f"{study.question} ({key})")
        show.answer(study)
        terminal.say()
