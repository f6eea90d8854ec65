"""Saved variants: a folder of ordinary rules files. A save always makes a new file, so none is ever overwritten."""

from __future__ import annotations

import re
import secrets
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.game import Game
from volleysim.files.atomic import write_text
from volleysim.files.paths import reason
from volleysim.files.text import read_text
from volleysim.storage import MAX_RULES_FILE, rules_from_text, rules_text
from volleysim.studio.transfers import slug

MAX_NAME, MAX_NOTES = 60, 500
_HEADING = re.compile(r"# Variant: (.+)\n(?:# Notes: (.*)\n)?")


class Variant(NamedTuple):
    name: str
    notes: str
    path: Path
    #: None if the file cannot be read.
    game: Game | None
    problem: str = ""


def kind_of(game: Game) -> str:
    """What files call the game. Its variants share that."""
    return str(game.to_data()["game"])


class Shelf:
    """One game's variants. The folder is read each time, since another studio or an editor may have changed it."""

    def __init__(self, root: Path, game: Game) -> None:
        self._kind = kind_of(game)
        self.folder = root / slug(self._kind)

    def variants(self) -> list[Variant]:
        """The oldest first, each with a name of its own."""
        stamped = []
        for path in self.folder.glob("*.toml"):
            with suppress(OSError):  # It has just been removed.
                stamped.append((path.stat().st_mtime_ns, path))
        found: dict[str, Variant] = {}
        for stamp, path in sorted(stamped):
            variant = _read(path, stamp, self._kind)
            name = f"{variant.name} ({path.stem})" if variant.name in found else variant.name
            found[name] = variant._replace(name=name)
        return list(found.values())

    def save(self, game: Game, name: str, notes: str = "") -> str:
        """Returns the name as it is kept."""
        name, notes = _one_line("A name", name, MAX_NAME), _one_line("The notes", notes, MAX_NOTES)
        if not name:
            raise InputError("Give the variant a name.")
        if any(variant.name.casefold() == name.casefold() for variant in self.variants()):
            raise InputError(f'There is already a variant called "{name}".', advice="Choose another name.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {self.folder}: {reason(error)}.") from None
        heading = f"# Variant: {name}\n" + f"# Notes: {notes}\n" * bool(notes)
        write_text(self.folder / f"{slug(name) or 'variant'}-{secrets.token_hex(4)}.toml", heading + rules_text(game))
        return name

    def remove(self, variant: Variant) -> None:
        """Its file moves to the folder `removed`."""
        try:
            (self.folder / "removed").mkdir(exist_ok=True)
            variant.path.rename(self.folder / "removed" / f"{variant.path.stem}-{secrets.token_hex(2)}.toml")
        except FileNotFoundError:
            pass
        except OSError as error:
            raise InputError(f"cannot move {variant.path}: {reason(error)}.") from None


def _one_line(what: str, text: str, most: int) -> str:
    line = " ".join(text.split())
    if len(line) > most:
        raise InputError(f"{what} can have {most} characters at most, not {len(line):,}.")
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", line):
        raise InputError(f"{what} cannot hold control characters.")
    return line


@lru_cache(maxsize=256)
def _read(path: Path, stamp: int, kind: str) -> Variant:
    name, notes = path.stem, ""
    try:
        text = read_text(path, MAX_RULES_FILE)
        if heading := _HEADING.match(text):
            name, notes = heading[1], heading[2] or ""
        game = rules_from_text(text, path.name, path.parent)
    except VolleysimError as error:
        return Variant(name, notes, path, None, str(error))
    if kind_of(game) != kind:
        return Variant(name, notes, path, None, f"{path.name} holds rules for another game, {kind_of(game)}.")
    return Variant(name, notes, path, game)
