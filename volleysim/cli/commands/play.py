from typing import Annotated, Literal

from cyclopts import Parameter

from volleysim.cli import values
from volleysim.cli.commands import PLAY
from volleysim.cli.options import GameName, Seed, Settings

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
            help="A policy's name or file.py:function. By default the strongest fast one.",
        ),
    ] = None,
    seat: Annotated[Literal["first", "second"], Parameter(help="Your seat. By default the first.")] = "first",
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Play a match yourself, in the terminal.

    In the dice games you can ask for a hint, and the end shows how much was luck and how much was mistakes.

    For example:
      volleysim play trolley --set target=10
      volleysim play championship --against clutch --seat second
    """
    from volleysim.cli import inputs, live

    rules, (opponent,) = inputs.game_of(game, settings or ()), inputs.policies_of(against)
    live.play(rules, opponent, int(seat == "second"), values.count("--seed", seed))
