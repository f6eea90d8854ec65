"""Finds the commands, and runs the one that was asked for."""

from collections.abc import Sequence
from importlib import import_module
from inspect import cleandoc
from pkgutil import iter_modules

from cyclopts import App, CycloptsError, Group, Parameter

from volleysim._version import __version__
from volleysim.cli import commands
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
    groups = {heading: Group(heading, sort_key=at) for at, heading in enumerate((*commands.GROUPS, "Options"))}
    app["--help"].group = app["--version"].group = groups["Options"]
    names = [module.name for module in iter_modules(commands.__path__)]
    asked = [word for word in arguments[:1] if word.replace("-", "_") in names]
    for name in [word.replace("-", "_") for word in asked] or names:
        module = import_module(f"{commands.__name__}.{name}")
        heading, place = module.PLACE
        app.command(with_shared_flags(getattr(module, name)), group=groups[heading], sort_key=place)
    try:
        chosen, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        raise InputError(f"{' '.join(str(error).split())} See {' '.join(['volleysim', *asked])} --help.") from None
    chosen(*bound.args, **bound.kwargs)
