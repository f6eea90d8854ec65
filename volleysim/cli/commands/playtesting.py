"""Matches that people play."""

from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import inputs, jobs, options, terminal
from volleysim.cli.options import COUNT, DEFAULT_OUTPUT, MATCHES, GameName, Output, Rng, Settings
from volleysim.files.errors import InputError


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
    rng: Rng = None,
) -> None:
    """Play a match in the terminal, against a policy or another person.

    In the dice games you can ask for a hint, and the end shows how much was luck and how much was mistakes.

    For example:
      volleysim play trolley --set target=10
      volleysim play championship --against clutch --seat second
      volleysim play trolley --names Red,Blue --real-dice --sheet tests.xlsx --log match.csv
    """
    from volleysim.cli.live.match import Sitting
    from volleysim.files.tables import TABLE_SUFFIXES
    from volleysim.playtesting.writing import check_addable

    rules, people = inputs.game_of(game, settings), [name.strip() for name in names.split(",")] if names else []
    if len(people) > 2 or not all(people) or len({name.casefold() for name in people}) < len(people):
        raise InputError(f'--names takes one name or two different ones, as in Red,Blue, not "{names}".')
    two = len(people) == 2 if against is None else against.casefold() in ("human", "person")
    if people and len(people) != 1 + two:
        raise InputError(f"--names needs {'two names for two people' if two else f'one name against {against}'}.")
    if variant and sheet is None:
        raise InputError("--variant names the rules in a score sheet. Add --sheet FILE.")
    jobs.check_output(log, TABLE_SUFFIXES, [sheet, *inputs.files_in_use])
    if log is not None and not jobs.suffix_of(log):
        raise InputError(f"cannot write the log {log}: its name must end in .csv or .xlsx.")

    own_seat = None if two else int(seat == "second")
    sitting = Sitting(rules, people, own_seat, inputs.policy_of(against), real_dice, rng)
    if sheet is not None:
        check_addable(sheet, sitting.names, variant)
    sitting.play(log, sheet, variant)


def grade(
    game: GameName,
    log: Annotated[
        str | None, Parameter(help="A match's log, as play --log writes it. With none, -a plays -b.")
    ] = None,
    /,
    *,
    a: options.First = None,
    b: options.Second = None,
    match: options.MatchNumber = 0,
    settings: Settings = None,
    rng: Rng = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Split a match into luck and each side's mistakes, and list the costliest.

    For example:
      volleysim grade trolley match.csv --set target=10
      volleysim grade trolley -a rulebook -b greedy --seed 0
    """
    rules, first, second = inputs.game_of(game, settings), inputs.policy_of(a), inputs.policy_of(b)
    inputs.files_in_use.append(log)
    jobs.answer(partial(vs.grade, rules, log, a=first, b=second, rng=rng, match=match), output)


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
        options.BothSides, Parameter(help="What mistakes are measured from. By default the strongest fast policy.")
    ] = None,
    settings: Settings = None,
    matches: Annotated[
        int | None, MATCHES, Parameter(help="How many the model plays with each pair of players.")
    ] = None,
    seed: Annotated[int, COUNT, Parameter(help="The model's seed. By default 0.")] = 0,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Set the scores of real matches beside the model.

    The sheet needs the columns "first score" and "second score". It may have "rounds", "minutes", "first player",
    "second player", "variant" and "winner".

    For example:
      volleysim playtests trolley tests.xlsx --new
      volleysim playtests trolley tests.xlsx --variant short:target=15
    """
    from volleysim.core.game import Game

    rules, player = inputs.game_of(game, settings), inputs.policy_of(policy)
    if new:
        vs.playtesting.blank_sheet(sheet)
        terminal.tell(f'Wrote {sheet}. Add a row for each match. "first" is the seat that starts.')
        return
    variants: dict[str, Game] = {}
    for typed in variant or ():
        name, _, own = map(str.strip, typed.partition(":"))
        if not name or not own:
            raise InputError(f'--variant "{typed}" must be a name and its rules, as in short:target=15.')
        variants[name] = inputs.changed(variants.get(name, rules), [own]) if "=" in own else inputs.game_of(own)
    inputs.files_in_use.append(sheet)
    jobs.answer(partial(vs.playtests, rules, sheet, player, variants=variants, matches=matches, rng=seed), output)
