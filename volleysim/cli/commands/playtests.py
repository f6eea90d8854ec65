from functools import partial
from typing import Annotated

from cyclopts import Parameter

from volleysim.cli import jobs, terminal, values
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_OUTPUT, GameName, Output, Settings
from volleysim.files.errors import InputError

PLACE = DESIGN, 90


def playtests(
    game: GameName,
    sheet: Annotated[str, Parameter(help="A CSV or xlsx file with a row for each match.")],
    /,
    *,
    new: Annotated[bool, Parameter(help="Write SHEET as an empty sheet to fill in.")] = False,
    variant: Annotated[
        list[str] | None,
        Parameter(
            metavar="NAME:RULES",
            help="The rules of a name in the variant column, as in short:target=15 or long:house.toml. Repeat it.",
        ),
    ] = None,
    policy: Annotated[
        str | None,
        Parameter(metavar="POLICY", help="What mistakes are measured from. By default the strongest fast policy."),
    ] = None,
    settings: Settings = None,
    matches: Annotated[
        str | None,
        Parameter(("--matches", "-n"), metavar="N", help="How many the model plays with each pair of players."),
    ] = None,
    seed: Annotated[str, Parameter(metavar="N", help="The model's seed. By default 0.")] = "0",
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Set the scores of real matches beside the model.

    The sheet needs the columns "first score" and "second score". It may have "rounds", "minutes", "first player",
    "second player", "variant" and "winner".

    For example:
      volleysim playtests trolley tests.xlsx --new
      volleysim playtests trolley tests.xlsx --variant short:target=15
    """
    from volleysim import playtesting
    from volleysim.cli import inputs, show
    from volleysim.core.game import Game

    rules = inputs.game_of(game, settings or ())
    if new:
        playtesting.blank_sheet(sheet)
        terminal.tell(f'Wrote {sheet}. Add a row for each match. "first" is the seat that starts.')
        return
    variants: dict[str, Game] = {}
    for typed in variant or ():
        name, _, own = map(str.strip, typed.partition(":"))
        if not name or not own:
            raise InputError(f'--variant "{typed}" must be a name and its rules, as in short:target=15.')
        variants[name] = inputs.changed(variants.get(name, rules), [own]) if "=" in own else inputs.game_of(own)
    work = partial(
        playtesting.playtests,
        rules,
        sheet,
        *inputs.policies_of(policy),
        variants=variants,
        matches=values.count("--matches", matches),
        rng=values.count("--seed", seed),
    )
    jobs.answer(work, show.finding, output, [sheet, *inputs.files_of(rules)])
