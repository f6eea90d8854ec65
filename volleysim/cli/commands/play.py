from typing import Annotated, Literal

from cyclopts import Parameter

from volleysim.cli import jobs, values
from volleysim.cli.commands import PLAY
from volleysim.cli.options import GameName, Seed, Settings
from volleysim.files.errors import InputError

PLACE = PLAY, 30


def play(
    game: GameName,
    /,
    *,
    against: Annotated[
        str | None,
        Parameter(
            ("--against", "-b"),
            metavar="POLICY",
            help="A policy's name, file.py:function, or human for two people. By default the strongest fast policy.",
        ),
    ] = None,
    seat: Annotated[Literal["first", "second"], Parameter(help="Your seat. By default the first.")] = "first",
    names: Annotated[
        str | None, Parameter(metavar="A,B", help="Your name, or those of two people, the first seat's first.")
    ] = None,
    real_dice: Annotated[bool, Parameter(help="Throw real dice, and type what they show.")] = False,
    log: Annotated[
        str | None, Parameter(metavar="FILE", help="Save every throw and choice (.csv, .xlsx), for the grade command.")
    ] = None,
    sheet: Annotated[
        str | None, Parameter(metavar="FILE", help="Add the result to this score sheet, for the playtests command.")
    ] = None,
    variant: Annotated[str, Parameter(metavar="NAME", help="What to put in the sheet's variant column.")] = "",
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Play a match in the terminal, against a policy or another person.

    In the dice games you can ask for a hint, and the end shows how much was luck and how much was mistakes.

    For example:
      volleysim play trolley --set target=10
      volleysim play championship --against clutch --seat second
      volleysim play trolley --names Red,Blue --real-dice --sheet tests.xlsx --log match.csv
    """
    from volleysim.cli import inputs
    from volleysim.cli.live.match import Sitting
    from volleysim.files.tables import TABLE_SUFFIXES
    from volleysim.playtesting.writing import check_addable

    rules, people = inputs.game_of(game, settings or ()), [name.strip() for name in names.split(",")] if names else []
    if len(people) > 2 or not all(people) or len({name.casefold() for name in people}) < len(people):
        raise InputError(f'--names takes one name or two different ones, as in Red,Blue, not "{names}".')
    two = len(people) == 2 if against is None else against.casefold() in ("human", "person")
    if people and len(people) != 1 + two:
        raise InputError(f"--names needs {'two names for two people' if two else f'one name against {against}'}.")
    if variant and sheet is None:
        raise InputError("--variant names the rules in a score sheet. Add --sheet FILE.")
    jobs.check_output(log, TABLE_SUFFIXES, [sheet, *inputs.files_of(rules)])
    if log is not None and not jobs.suffix_of(log):
        raise InputError(f"cannot write the log {log}: its name must end in .csv or .xlsx.")

    rng = values.count("--seed", seed)
    if two:
        sitting = Sitting.of_two(rules, people, real_dice, rng)
    else:
        sitting = Sitting.against(rules, inputs.policies_of(against)[0], int(seat == "second"), people, real_dice, rng)
    if sheet is not None:
        check_addable(sheet, sitting.names, variant)
    sitting.play(log, sheet, variant)
