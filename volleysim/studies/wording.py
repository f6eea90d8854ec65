"""How the studies' findings read."""

from __future__ import annotations

from volleysim.core.estimates import counted
from volleysim.core.game import Game, one_set


def round_name(game: Game) -> str:
    """Such as "volley"."""
    return counted(1, game.length_unit).removeprefix("1 ")


def match_name(game: Game) -> str:
    """The sets of a best-of each start afresh, so what is counted is counted for one."""
    return "match" if one_set(game) is game else "set"
