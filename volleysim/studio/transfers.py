"""Files on their way from and to the browser. They pass through a folder of their own, never a path that it gave."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.edits.paths import holds_cards, value_at
from volleysim.files.text import GuessedEncoding, read_text
from volleysim.storage import MAX_RULES_FILE, rules_from_text


class Upload(NamedTuple):
    name: str
    content: bytes


def slug(name: str) -> str:
    """What is left of a name that is safe in any system's file names."""
    return "-".join(re.findall(r"\w+", name.casefold()))[:40].strip("-")


@contextmanager
def received(upload: Upload) -> Iterator[tuple[Path, list[str]]]:
    """The upload as a file, and a list that gets the warnings about it. Those and errors call it by its own name."""
    with TemporaryDirectory(prefix="volleysim-") as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GuessedEncoding)
        path, told = Path(folder, f"upload.{slug(Path(upload.name).suffix) or 'txt'}"), list[str]()
        path.write_bytes(upload.content)

        def renamed(error: VolleysimError) -> VolleysimError:
            problem, place = (text.replace(str(path), upload.name) for text in (error.problem, error.place))
            return type(error)(problem, field=error.field, place=place, advice=error.advice)

        try:
            yield path, told
        except VolleysimError as error:
            raise renamed(error) from None
        told += {str(renamed(each.message)) for each in caught if isinstance(each.message, GuessedEncoding)}


def rules_in(upload: Upload) -> tuple[Game, list[str]]:
    """Rules that name another file are refused."""
    with received(upload) as (path, told):
        return rules_from_text(read_text(path, MAX_RULES_FILE), path), told


def with_file(game: Game, field: str, upload: Upload) -> tuple[Game, list[str]]:
    """`game` with one of its `path_fields` read from the upload."""
    with received(upload) as (path, told):
        changed = game.replace(**{field: str(path)})
    cards = value_at(changed, field)
    if isinstance(cards, tuple) and holds_cards(cards):  # They remember their file for messages, and it is gone.
        changed = changed.replace(**{field: tuple(cards)})
    return changed, told


def written(name: str, write: Callable[[Path], object]) -> bytes:
    """What `write` puts in a file of this name."""
    with TemporaryDirectory(prefix="volleysim-") as folder:
        write(path := Path(folder, name))
        return path.read_bytes()
