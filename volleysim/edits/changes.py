"""What differs between two games, in the words of a rulebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from inspect import isabstract
from typing import Any, Protocol, runtime_checkable

from volleysim.core.estimates import counted
from volleysim.core.fields import namesake
from volleysim.core.game import Game, one_set
from volleysim.edits import paths
from volleysim.edits.leaves import Spot, walk
from volleysim.edits.words import Vocabulary, reordered

_OPENINGS = {"A", "It", "Each", "The", "Offense", "Defense", "One", "Only", "Both", "Spent", "Every"}


@dataclass(frozen=True)
class Change:
    #: "game" where the class itself differs.
    path: str
    #: None for a card, an entry or a field that is not there.
    before: Any
    after: Any
    #: Such as "Star's hit is 6, not 8", with no full stop.
    sentence: str


@runtime_checkable
class WordsChanges(Protocol):
    """A game that tells some changes in its own words."""

    def describe_change(self, change: Change) -> str | None: ...


def differences(before: Game, after: Game) -> list[Change]:
    """Each change that makes `after` of `before`."""
    words, (was, now) = Vocabulary(after), (one_set(game) for game in (before, after))
    found = []
    if type(was) is not type(now):
        old, new = type(was).__name__, type(now).__name__
        other = f"another class named {new}" if old == new else f"{new}, not {old}"
        found.append(Change("game", old, new, f"The rules are those of {other}"))
    for spot in _differing(before, after):
        (old, new), path = spot.values, ".".join(spot.names)
        label = words.label(spot.names, spot.card, spot.title)
        on_card = len(spot.names) > 2 and spot.names[1] == spot.card
        holder = paths.value_at(after, ".".join(spot.names[:2])) if on_card else now
        change = Change(path, old, new, words.sentence(spot.names, spot.card, label, old, new, holder))
        own = now.describe_change(change) if isinstance(now, WordsChanges) else None
        found.append(Change(path, old, new, own) if own else change)
    return found


def from_published(game: Game) -> list[Change]:
    """How a game differs from the one that it is named after, with every field at its default."""
    own: type[Any] = game._rules_class()
    named = namesake(own)
    playable = not isabstract(named) and not any(field.is_required() for field in named.model_fields.values())
    return differences(named() if playable else own(), game)


def told(changes: Iterable[Change], most: int = 6) -> str:
    """The changes in one line, with no full stop. Past `most` they are counted. Nothing if there are none."""
    sentences = list(dict.fromkeys(change.sentence for change in changes))
    if len(sentences) > most:
        sentences[max(most - 1, 1) :] = [f"and {counted(len(sentences) - max(most - 1, 1), 'more changes')}"]
    # Only our own openings are lowered, since another may be a card's name.
    later = (text[0].lower() + text[1:] if text.split()[0] in _OPENINGS else text for text in sentences[1:])
    return "; ".join([*sentences[:1], *later])


def _differing(before: Game, after: Game) -> Iterator[Spot]:
    """Card by card, except where a list is mostly other cards, or has them in another order."""
    was, now = paths.parts_of(before), paths.parts_of(after)
    spots = list(walk(before, after))
    for field in now | was:
        if _reshuffled(was.get(field), now.get(field)):
            yield Spot((field,), (was[field], now[field]))
        else:
            name = field.removesuffix("_")
            yield from (spot for spot in spots if spot.names[0] == name and spot.values[0] != spot.values[1])


def _reshuffled(old: Any, new: Any) -> bool:
    if not (isinstance(old, tuple | list) and paths.holds_cards(old) and paths.holds_cards(new)):
        return False
    was, now = ([card.name for card in cards] for cards in (old, new))
    shared = [name for name in was if name in now]
    return len({*was, *now}) - len(shared) > max(len(shared), 6) or reordered(old, new)
