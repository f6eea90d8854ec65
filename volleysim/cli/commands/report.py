from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, terminal, values
from volleysim.cli.commands import FILES
from volleysim.cli.options import Seed, Settings
from volleysim.files.errors import InputError

PLACE = FILES, 10


def report(
    game: Annotated[str | None, Parameter(help="A game or a rules file. By default all three games.")] = None,
    /,
    *,
    settings: Settings = None,
    matches: Annotated[
        str | None, Parameter(("--matches", "-n"), metavar="N", help="How many matches where there is no exact answer.")
    ] = None,
    seed: Seed = None,
    out: Annotated[
        str, Parameter(("--out", "-o"), metavar="FILE", show_default=True, help="The page.")
    ] = "volleysim-report.html",
) -> None:
    """Write a balance report with findings and charts, as one HTML file.

    For example:
      volleysim report
      volleysim report house.toml --out house.html
      volleysim report duel --set roster=my-cards.xlsx
    """
    from volleysim.cli import inputs
    from volleysim.core.dice import seed_of
    from volleysim.registry import GAMES

    if game is None and settings:
        raise InputError("--set changes one game's rules. Name the game, as in volleysim report trolley --set ….")
    jobs.check_output(out, (".html", ".htm"))
    games = [inputs.game_of(name, settings or ()) for name in (GAMES if game is None else [game])]
    rng = seed_of(values.count("--seed", seed))
    vs.report(games if game is None else games[0], out, matches=values.count("--matches", matches), rng=rng)
    terminal.tell(*(rules.caveat() for rules in games), f"Wrote {out} (seed {rng}). Open it in a browser.")
