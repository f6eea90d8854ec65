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
from volleysim.files import toml
from volleysim.files.atomic import write_text
from volleysim.files.paths import reason
from volleysim.files.text import assumed_encoding, named_encoding, read_text
from volleysim.storage import MAX_RULES_FILE, rules_from_text, rules_text
from volleysim.studio.transfers import slug

MAX_NAME, MAX_NOTES = 60, 500
_HEADING = re.compile(r"# Variant: (.+)\n(?:# Notes: (.*)\n)?")


class SavedVariant(NamedTuple):
    name: str
    notes: str
    path: Path
    #: None if the file cannot be read.
    game: Game | None
    problem: str = ""


def kind_of(game: Game) -> str:
    """What files call the game. Its variants share that."""
    return str(game.to_data()["game"])


class VariantStore:
    """One game's variants. The folder is read each time, since another studio or an editor may have changed it."""

    def __init__(self, root: Path, game: Game) -> None:
        self._kind, self._encoding = kind_of(game), named_encoding()
        self.folder = root / slug(self._kind)

    def variants(self, removed: bool = False) -> list[SavedVariant]:
        """The oldest first, each with a name of its own."""
        found: dict[str, SavedVariant] = {}
        for path in oldest_first(self.folder / "removed" if removed else self.folder, "*.toml"):
            with assumed_encoding(self._encoding):
                files = path, *_named_files(path, _stamp(path), self.folder)
                variant = _read(path, tuple(map(_stamp, files)), self.folder, self._kind)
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
        heading = f"# Variant: {name}\n" + (f"# Notes: {notes}\n" if notes else "")
        path = made_folder(self.folder) / f"{slug(name) or 'variant'}-{secrets.token_hex(4)}.toml"
        write_text(path, heading + rules_text(game))
        return name

    def move(self, path: Path) -> None:
        """Move a variant's file to the folder `removed`, or back from it."""
        goal = self.opposite(path)
        try:
            made_folder(goal.parent)
            if path.exists() and goal.exists():
                goal.rename(goal.with_stem(f"{goal.stem}-{secrets.token_hex(2)}"))
            path.rename(goal)
        except FileNotFoundError:  # Another tab or studio has moved it.
            pass
        except OSError as error:
            raise InputError(f"cannot move {path}: {reason(error)}.") from None

    def opposite(self, path: Path) -> Path:
        """Where `move` takes a file."""
        return self.folder / "removed" / path.name if path.parent == self.folder else self.folder / path.name


def made_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {reason(error)}.") from None
    return folder


def oldest_first(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern), key=lambda path: (_stamp(path), path))


def _stamp(path: Path) -> tuple[int, int]:
    """It changes when the file does."""
    with suppress(OSError, ValueError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return 0, 0


def _one_line(what: str, text: str, most: int) -> str:
    line = " ".join(text.split())
    if len(line) > most:
        raise InputError(f"{what} can have {most} characters at most, not {len(line):,}.")
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", line):
        raise InputError(f"{what} cannot hold control characters.")
    return line


@lru_cache(maxsize=256)
def _named_files(path: Path, stamp: object, folder: Path) -> list[Path]:
    """Those that a rules file may name, such as a roster."""
    with suppress(VolleysimError):
        values = toml.parse(read_text(path, MAX_RULES_FILE), path).values()
        return [folder / value.replace("\\", "/") for value in values if isinstance(value, str)]
    return []


@lru_cache(maxsize=256)
def _read(path: Path, stamps: object, folder: Path, kind: str) -> SavedVariant:
    name, notes = path.stem, ""
    try:
        text = read_text(path, MAX_RULES_FILE)
        if heading := _HEADING.match(text):
            name, notes = heading[1], heading[2] or ""
        game = rules_from_text(text, path.name, folder)
    except VolleysimError as error:
        return SavedVariant(name, notes, path, None, f"{error.cause} {error.advice}".rstrip())
    if kind_of(game) != kind:
        return SavedVariant(name, notes, path, None, f"{path.name} holds rules for another game, {kind_of(game)}.")
    return SavedVariant(name, notes, path, game)
