"""The library's paths and names in the words of a game's form, for whoever shows them to a designer."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.edits import paths
from volleysim.edits.leaves import fields_of
from volleysim.edits.words import Vocabulary

#: A word with any dotted parts, and any value that it is set to, as in `start.1=2`. A file's name is one word.
_NAME = re.compile(r"(?<![\w'’./\\-])([^\W\d]\w*(?:['’]\w*_\w+)?(?:\.\w+)*)(?![\w/\\])(=(?![\s=]))?")


class Labels:
    """`more` has labels for names that are not the game's, such as those of metrics."""

    def __init__(self, game: Game, more: Mapping[str, str] | None = None) -> None:
        self._game, self._words, self._more = game, Vocabulary(game), more or {}
        #: How each card's name is printed.
        self.titles = self._words.titles

    def of(self, path: str) -> str:
        """Such as "Second seat's starting score" for `start.1`. What is no path of the game comes back as it is."""
        try:
            place = paths.locate(self._game, path)
        except VolleysimError:
            return self._more.get(path, path)
        key, *below = next(iter(place.values))
        field, _, rest = place.path.partition(".")
        cards = paths.parts_of(self._game)[key]
        if not (below and paths.holds_cards(cards)):
            title = "" if rest else fields_of(self._game)[key].title
            return self._words.label(place.path.split("."), "", title or "")
        card = next(name for name, at in paths.names_of(cards, paths.parts_of(cards)).items() if at == below[0])
        inside = rest.removeprefix(card) if rest.startswith(card) else rest.lstrip("0123456789")
        return self._words.label([field, card, *inside.split(".")[1:]], card, "")

    def explain(self, error: VolleysimError, subject: str = "") -> str:
        """An error with no path or option in it. `subject` is what to call its field, in place of the label."""
        said = error.about(subject or (error.field and self.of(error.field)))
        # What is in quotation marks is what the designer wrote, such as a heading in their file.
        pieces = re.split(r'("[^"]*")', f"{said} {error.advice}".rstrip())
        return "".join(piece if piece.startswith('"') else self.reword(piece) for piece in pieces)

    def reword(self, text: str) -> str:
        """With a label for each name that a sentence mentions in passing, as a game's own checks and stories do."""
        return _NAME.sub(self._reworded, text)

    def _reworded(self, found: re.Match[str]) -> str:
        name, equals = found[1], found[2] or ""
        if name in self.titles:
            return self.titles[name] + equals
        if not (equals or "_" in name or "." in name):
            return name
        if name in self._more:
            return self._more[name].lower() + equals
        with suppress(VolleysimError):
            paths.locate(self._game, name)
            return f"“{self.of(name)}”" + (" at " if equals else "")
        return found[0] if "." in name else name.replace("_", " ") + equals
