import sys
from contextlib import redirect_stdout
from typing import Annotated

from cyclopts import Parameter

from volleysim.cli import jobs, terminal
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, GameName, Output, Settings
from volleysim.files.errors import InputError

PLACE = EXACT, 60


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
    from volleysim.cli import inputs, show
    from volleysim.core.checks import plain_name

    rules = inputs.game_of(game, settings or ())

    if name is not None:
        key = plain_name(name)
        return jobs.answer(lambda: rules.studies(key)[key], show.study, output, inputs.files_of(rules))
    if output != DEFAULT_OUTPUT:
        raise InputError("--json and --out take one study.", advice="Give its name after the game.")
    with redirect_stdout(sys.stderr):  # A user's phase may print.
        every = rules.studies()
    for key, study in every.items():
        terminal.tell(f"{study.question} ({key})")
        show.study(study)
        terminal.say()
