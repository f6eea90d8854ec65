"""Runs the command that was asked for."""

from collections.abc import Sequence
from importlib import import_module
from inspect import cleandoc

from cyclopts import App, CycloptsError, Group, Parameter

from volleysim._version import __version__
from volleysim.cli.commands import COMMANDS
from volleysim.cli.jobs import with_shared_flags
from volleysim.files.errors import InputError

_HELP = """
    Simulate, solve and balance three tabletop volleyball games.

    GAME is trolley, championship, duel, a rules file, or file.py:Class for your own. Every command has its own --help.

    For example:
      volleysim report
      volleysim simulate trolley -a optimal -b greedy --matches 10M
      volleysim compare championship --set win_by=2
      volleysim play trolley
"""


def run(arguments: Sequence[str]) -> None:
    app = App(
        name="volleysim",
        help=cleandoc(_HELP),
        usage="Usage: volleysim COMMAND GAME [OPTIONS]",
        help_format="rich",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False, json_list=False),
    )
    headings = dict.fromkeys([*(heading for _, heading in COMMANDS.values()), "Options"])
    groups = {heading: Group(heading, sort_key=at) for at, heading in enumerate(headings)}
    app["--help"].group = app["--version"].group = groups["Options"]
    asked = [word for word in arguments[:1] if word.replace("-", "_") in COMMANDS]
    for place, name in enumerate([word.replace("-", "_") for word in asked] or COMMANDS):
        module, heading = COMMANDS[name]
        command = getattr(import_module(f"volleysim.cli.commands.{module}"), name)
        app.command(with_shared_flags(command), group=groups[heading], sort_key=place)
    try:
        chosen, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        if isinstance(error.__cause__, InputError):  # One of our own readers has said it better.
            raise error.__cause__ from None
        raise InputError(f"{' '.join(str(error).split())} See {' '.join(['volleysim', *asked])} --help.") from None
    chosen(*bound.args, **bound.kwargs)
