"""Player cards, and the roster that holds them."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from volleysim.core.checks import plain_name, whole
from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import Rules, between

FACES = 6
POSITIONS = 6
MAX_ROSTER = 250
MAX_STRENGTH = 50
MAX_MODIFIER = 50
MAX_NAME = 80
#: The modifier that is a fault.
X: Literal["X"] = "X"
#: Where a card sets on a face for which it lists no position.
DEFAULT_SET = (4,)

_ROLES = {"s": "setter", "mb": "middle_blocker", "oh": "outside_hitter", "ds": "defensive_specialist"}


def name_key(name: str) -> str:
    """What is left of a player's name when letter case, spacing and the shape of an apostrophe are ignored."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("’", "'").split())


def checked_name(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise RulesError(f"must be some text, not {value!r}.")
    name = " ".join(unicodedata.normalize("NFC", value).split())
    if len(name) > MAX_NAME:
        raise RulesError(f"must be at most {MAX_NAME} characters long (the limit), not {len(name):,}.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff" for letter in name):
        raise RulesError(f"must not hold control characters, as {name!r} does.")
    return name


def checked_role(value: object) -> str:
    role = plain_name(value) if isinstance(value, str) else repr(value)
    role = _ROLES.get(role, role)
    if role not in _ROLES.values():
        raise RulesError(unknown("role", value, _ROLES.values()))
    return role


def checked_modifier(value: object) -> int | Literal["X"]:
    if isinstance(value, str) and value.strip().upper() == X:
        return X
    return whole("", value, -MAX_MODIFIER, MAX_MODIFIER, RulesError)


def checked_zones(value: object) -> tuple[int, ...]:
    """Court positions in rising order."""
    zones = [whole("", zone, -(10**9), 10**9, RulesError) for zone in _listed(value, "court positions")]
    if not zones:
        raise RulesError("must list at least one court position.")
    for zone in zones:
        if not 1 <= zone <= POSITIONS:
            raise RulesError(f"{zone} is not a court position (1 to {POSITIONS}).")
        if zones.count(zone) > 1:
            raise RulesError(f"position {zone} is listed twice.")
    return tuple(sorted(zones))


def _listed(value: object, what: str) -> list[object]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise RulesError(f"must be a list of {what}, not {value!r}.")
    return list(value)


def _by_face(value: object, blank: object) -> list[object]:
    """Six entries, from a list of six or from a mapping that names only some faces."""
    if isinstance(value, Mapping):
        faces = {str(face): blank for face in range(1, FACES + 1)}
        if strangers := [face for face in value if str(face) not in faces]:
            raise RulesError(f"{strangers[0]!r} is not a face of the die (1 to {FACES}).")
        return list((faces | {str(face): entry for face, entry in value.items()}).values())
    entries = _listed(value, f"{FACES} entries, one for each face of the die") or [blank] * FACES
    if len(entries) != FACES:
        raise RulesError(f"must have {FACES} entries, one for each face of the die, not {len(entries)}.")
    return entries


def _modifiers(value: object) -> tuple[int | Literal["X"], ...]:
    return tuple(checked_modifier(entry) for entry in _by_face(value, 0))


def _set_zones(value: object) -> tuple[tuple[int, ...], ...]:
    return tuple(checked_zones(_listed(zones, "court positions") or DEFAULT_SET) for zones in _by_face(value, ()))


Role: TypeAlias = Literal["setter", "middle_blocker", "outside_hitter", "defensive_specialist"]
Strength: TypeAlias = Annotated[int, between(0, MAX_STRENGTH)]
Position: TypeAlias = Annotated[int, between(1, POSITIONS)]
Modifier: TypeAlias = Annotated[int, Field(ge=-MAX_MODIFIER, le=MAX_MODIFIER)] | Literal["X"]
Zones: TypeAlias = Annotated[tuple[Position, ...], BeforeValidator(checked_zones)]
Modifiers: TypeAlias = Annotated[tuple[Modifier, ...], BeforeValidator(_modifiers)]


class Player(Rules):
    """A player card.

    The modifiers and `set_zones` have an entry for each face of the die, face 1 first. They may also be given for
    some faces only, as in `pass_modifiers={1: "X", 6: +1}`. A face with no set zones sets to position 4.
    """

    name: Annotated[str, BeforeValidator(checked_name)]
    role: Annotated[Role, BeforeValidator(checked_role)]
    serve: Strength
    pass_: Strength
    hit: Strength
    block: Strength
    serve_zones: Zones
    hit_zones: Zones
    serve_modifiers: Modifiers = (0,) * FACES
    pass_modifiers: Modifiers = (0,) * FACES
    hit_modifiers: Modifiers = (0,) * FACES
    block_modifiers: Modifiers = (0,) * FACES
    set_zones: Annotated[tuple[tuple[Position, ...], ...], BeforeValidator(_set_zones)] = (DEFAULT_SET,) * FACES

    def figures(self) -> tuple[object, ...]:
        """All that plays a part in a match, which the name and the role do not."""
        return tuple(value for field, value in self if field not in ("name", "role"))

    def _shortcuts(self) -> dict[str, list[str]]:
        """In a path, the names of a roster file's columns."""
        lists = {f"{skill}_modifiers": skill for skill in ("serve", "pass", "hit", "block")} | {"set_zones": "set"}
        return {f"{short}_{at + 1}": [f"{name}.{at}"] for name, short in lists.items() for at in range(FACES)}


def checked_roster(value: object) -> tuple[Player, ...]:
    """Cards from a list of cards or of their fields."""
    entries = _listed(value, "player cards, or the path of a roster file")
    if len(entries) > MAX_ROSTER:
        raise RulesError(f"must have at most {MAX_ROSTER} cards (the limit), not {len(entries):,}.")
    cards: dict[str, Player] = {}
    for number, entry in enumerate(entries, 1):
        card = _card(number, entry)
        cards[name_key(card.name)] = card
        if len(cards) < number:
            raise RulesError(f'card {number}: there is already a player called "{card.name}". Names must differ.')
    return tuple(cards.values())


def _card(number: int, entry: object) -> Player:
    if isinstance(entry, Player):
        return entry
    if not isinstance(entry, Mapping):
        raise RulesError(f"card {number} must be a Player or a table of its fields, not {entry!r}.")
    fields = {plain_name(str(name)): value for name, value in entry.items()}
    if "pass" in fields and "pass_" not in fields:
        fields["pass_"] = fields.pop("pass")
    if len(fields) < len(entry):
        raise RulesError(f"card {number} gives a field twice.")
    try:
        return Player(**fields)
    except RulesError as error:
        raise RulesError(f"card {number}: {error}") from None
