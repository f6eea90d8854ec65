import os
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import inputs, jobs, terminal
from volleysim.cli.options import OUT, GameName, Settings
from volleysim.files.atomic import write_text
from volleysim.files.errors import InputError
from volleysim.files.paths import as_path


def rules(
    game: GameName,
    /,
    *,
    settings: Settings = None,
    out: Annotated[
        str | None, OUT, Parameter(help="Write the rules to a .toml file, or Duel's roster to a .csv or .xlsx file.")
    ] = None,
    roster: Annotated[
        str | None,
        Parameter(metavar="FILE", help="Write Duel's roster to this .csv or .xlsx file, and have the rules name it."),
    ] = None,
) -> None:
    """Print a commented rules file to edit, with the game's policies.

    For example:
      volleysim rules trolley
      volleysim rules championship --set win_by=2 --out house.toml
      volleysim rules duel --out my-cards.xlsx
      volleysim rules duel --out house.toml --roster my-cards.xlsx
    """
    from volleysim.edits.paths import value_at
    from volleysim.files.tables import TABLE_SUFFIXES
    from volleysim.storage import rules_text

    chosen = inputs.game_of(game, settings)
    only_roster = roster is None and out is not None and jobs.suffix_of(out) in TABLE_SUFFIXES
    if only_roster:
        roster, out = out, None
    if roster is not None and "roster" not in chosen.path_fields:
        raise InputError(f"{chosen.title} has no roster to write to {roster}.", advice="Its rules go in a .toml file.")
    for path, suffixes in (out, [".toml"]), (roster, TABLE_SUFFIXES):
        jobs.check_output(path, suffixes)
    files = {}
    if roster is not None:
        vs.duel.save_roster(value_at(chosen, "roster"), roster)
        terminal.note(f"Wrote {roster}. {chosen.caveat()}".rstrip())
        files["roster"] = _way(roster, out or ".")
    policies = "".join(f"#   {name}: {description}\n" for name, description in chosen.policies().items())
    text = f"{rules_text(chosen, files)}\n# Policies, for -a, -b and --policy:\n{policies}"
    if out is not None:
        write_text(out, text)
        terminal.note(f"Wrote {out}")
    elif not only_roster:
        terminal.document(text)


def _way(target: str, file: str) -> str:
    """How `file` names `target`."""
    try:
        return os.path.relpath(as_path(target), as_path(file).parent).replace(os.sep, "/")
    except ValueError:  # On Windows there is no way from one drive to another.
        return os.path.abspath(as_path(target)).replace(os.sep, "/")
