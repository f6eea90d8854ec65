"""The list of commands."""

from collections.abc import Sequence
from inspect import cleandoc

from cyclopts import App, CycloptsError, Group, Parameter

from volleysim._version import __version__
from volleysim.cli import documents, exact, matches, workbench
from volleysim.files.errors import InputError

_HELP = """
    Simulate, solve and balance three tabletop volleyball games.

    GAME is trolley, championship, duel or a rules file. Every command has its own --help.

    For example:
      volleysim report
      volleysim simulate trolley -a optimal -b greedy --matches 10M
      volleysim compare championship --set win_by=2
      volleysim play trolley
"""
_COMMANDS = {
    "Watch and play": (matches.simulate, matches.replay, matches.play),
    "Exact answers for the dice games": (exact.solve, exact.advise),
    "Design": (workbench.tournament, workbench.sweep, workbench.balance, workbench.compare, workbench.tune),
    "Files": (documents.report, documents.rules),
}


def run(arguments: Sequence[str]) -> None:
    app = App(
        name="volleysim",
        help=cleandoc(_HELP),
        usage="Usage: volleysim COMMAND GAME [OPTIONS]",
        help_format="rich",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False, json_list=False),
    )
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(_COMMANDS))
    for place, (heading, commands) in enumerate(_COMMANDS.items()):
        group = Group(heading, sort_key=place)
        for order, command in enumerate(commands):
            app.command(command, group=group, sort_key=order)
    try:
        chosen, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        asked = [word for word in arguments[:1] if word in app]
        raise InputError(f"{' '.join(str(error).split())} See {' '.join(['volleysim', *asked])} --help.") from None
    chosen(*bound.args, **bound.kwargs)
