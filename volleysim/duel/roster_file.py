"""Rosters in CSV files and workbooks, one row a card."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any

from volleysim.core.checks import whole
from volleysim.core.errors import InputError, VolleysimError
from volleysim.duel import roster
from volleysim.duel.roster import DEFAULT_SET, FACES, MAX_ROSTER, MAX_STRENGTH, Player, X
from volleysim.files.paths import PathLike
from volleysim.files.sheets import cell_at
from volleysim.files.tables import TableRows, column_key, read_table, write_table
from volleysim.files.text import assumed_encoding

_STRENGTHS = ("serve", "pass", "hit", "block")
_REQUIRED = ("name", "role", *_STRENGTHS, "serve_zones", "hit_zones")
_BY_FACE = {action: [f"{action}_{face}" for face in range(1, FACES + 1)] for action in (*_STRENGTHS, "set")}
_COLUMNS = (*_REQUIRED, *(column for columns in _BY_FACE.values() for column in columns))
_ZONE_COLUMNS = ("serve_zones", "hit_zones", *_BY_FACE["set"])

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("−‐‑‒–—", "-") | dict.fromkeys("×✕✗✘", X) | dict.fromkeys("\u200b\u200e\u200f\ufeff")
)
_WHOLE = re.compile(r"([+-]?) ?([0-9]{1,18})(?:[.,]0{1,2}|\.0{4,})?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9]([.,][0-9]+)?[eE][+-][0-9]{1,2}")
_ZONE_LIST = re.compile("[1-6]{2,}")
_LOOKS_LIKE_DATA = re.compile(r"[xX]|[+-]?[0-9][0-9 ,.]{0,10}")
_ZONES = re.compile(r"[1-6]([ ,;./-]*[1-6])*([.,]0+)?|0")
#: What a modifier or zones might be written as. A code such as "A-12" is neither.
_MARK = re.compile(r"\b(fault|miss|none)\b|^[\W\dxX]+$", re.I)
_DATE = re.compile(
    r"[0-9]+([-/:][0-9]+)+([ T].*)?"  # 1/5, 2-4, 2024-01-05 00:00
    r"|[0-9]+\.[0-9]+\.([0-9]{2}|[0-9]{4})?"  # 1.5.24
    r"|[0-9]+[-. /]+[^\W\d]{3,9}\b.*|[^\W\d]{3,9}[-. /]+[0-9]+.*"  # 5-Jan, Jan 5
)
#: A spreadsheet stores the days of the years 2000 to 2064 as these numbers.
_DAY_NUMBERS = range(36_526, 60_000)


def load_roster(path: PathLike, *, encoding: str | None = None) -> tuple[Player, ...]:
    """The player cards in a CSV, .xlsx, .ods or .xls file. What is wrong or ambiguous is refused with its place.

    `encoding`, such as "cp1251", is that of a CSV file that is not Unicode.
    """
    with assumed_encoding(encoding):
        table = read_table(path, _REQUIRED)
    columns = _columns(table)
    cards: list[Player] = []
    rows_by_name: dict[str, int] = {}
    for number, cells in table.rows.items():
        if table.is_header(number):
            continue
        _check_alignment(table, columns, number)
        if not any(cell_at(cells, at) for at in columns.values()):
            continue
        if len(cards) == MAX_ROSTER:
            raise table.error(number, None, f"a roster has at most {MAX_ROSTER} cards (the limit).")
        card = _card(table, columns, number)
        first = rows_by_name.setdefault(roster.name_key(card.name), number)
        if first != number:
            raise table.error(number, columns["name"], f'"{card.name}" is also in row {first}. Names must differ.')
        cards.append(card)
    if not cards:
        raise table.error(table.header_row, None, "there are no cards under this header.")
    return tuple(cards)


def save_roster(cards: Iterable[Player], path: PathLike) -> None:
    """Write the cards to a .csv or .xlsx file that `load_roster` reads back."""
    write_table(path, _COLUMNS, [_row(card) for card in roster.checked_roster(cards)])


def _row(card: Player) -> list[object]:
    def digits(zones: tuple[int, ...]) -> int:
        return int("".join(map(str, zones)))  # No spreadsheet takes 15 for a date, in any language.

    def mark(modifier: int | str) -> object:
        # Written as 15.0, because a bare 15 in a modifier's column reads as zones that slipped there.
        return float(modifier) if _ZONE_LIST.fullmatch(str(modifier)) else modifier or None

    sets = card.role == "setter" or set(card.set_zones) != {DEFAULT_SET}
    return [
        *(card.name, card.role.replace("_", " "), card.serve, card.pass_, card.hit, card.block),
        *(digits(card.serve_zones), digits(card.hit_zones)),
        *(mark(modifier) for action in _STRENGTHS for modifier in getattr(card, f"{action}_modifiers")),
        *(digits(zones) if sets else None for zones in card.set_zones),
    ]


# The header


def _columns(table: TableRows) -> dict[str, int]:
    """Where each of our columns is. The others are the owner's own, unless both heading and cells look like ours."""
    ours = {column_key(column): column for column in _COLUMNS}
    keys = list(map(column_key, table.header))
    # Beside "Hit", "Hit %" is another column.
    plain = {key for key, heading in zip(keys, table.header, strict=True) if not re.search("[%#?+*]", str(heading))}
    columns: dict[str, int] = {}
    others: dict[int, str] = {}
    for at, key in enumerate(keys):
        if key not in ours:
            others[at] = key
        elif key in plain and re.search("[%#?+*]", str(table.header[at])):
            continue
        elif (first := columns.setdefault(ours[key], at)) != at:
            raise table.error(table.header_row, at, f"columns {first + 1} and {at + 1} have the same heading.")
    if missing := {column_key(column): column for column in _REQUIRED if column not in columns}:
        for at, key in others.items():
            if close := get_close_matches(key[:100], missing, 1, 0.75):
                raise table.error(table.header_row, at, f'unknown column. Did you mean "{missing[close[0]]}"?')
        names = " or ".join(f'"{column}"' for column in missing.values())
        raise table.error(table.header_row, None, f"the header has no column {names}.")
    for at, key in others.items():
        if key not in plain and key == "set":  # "Set #" numbers a set of cards.
            continue
        cells = [_tidy(cell) if isinstance(cell, str) else "0" for cell in table.column(at)]
        if fix := _fix_if_ours(key[:100], cells, columns):
            raise table.error(table.header_row, at, f"unknown column. {fix} If it is your own, name it differently.")
    return columns


def _fix_if_ours(key: str, cells: list[str], columns: dict[str, int]) -> str:
    """How to name a column that holds modifiers or a setter's zones. Nothing for one of the owner's."""
    marks = [cell for cell in cells if cell and column_key(cell) != key and _MARK.search(cell)]
    if not marks:
        return ""
    are_modifiers = all(re.fullmatch("[xX]|[+-]?[0-9]{1,2}", mark) for mark in marks) and not "".join(marks).isdecimal()
    if are_modifiers:
        key = re.sub("l$", "1", key)
    face = re.sub("[^0-9]", "", key)
    letters = re.sub("[0-9]|(one|two|three|four|five|six)$" if not key.endswith("zone") else "[0-9]", "", key)
    stem = re.sub("(zones?|mod(ifier)?s?|bonus|faces?|roll(s|of|ed)?|die|on|to)+$|^(roll|die|face)", "", letters)
    names_a_face = len(face) == 1 or (not face and letters != key)
    actions = get_close_matches(stem, _BY_FACE, 1, 0.6)
    actions = actions or [action for action in _BY_FACE if names_a_face and (action in stem or stem == action[0])]
    # A set's number is on every card. A setter's zones are several, or on some cards only.
    are_zones = all(_ZONES.fullmatch(mark) for mark in marks)
    are_sets = key == "set" and are_zones and (not all(cells) or any(len(mark) > 1 for mark in marks))
    if actions and (names_a_face or stem != letters or are_sets or (are_modifiers and actions[0] in key)):
        meant = f"{actions[0]}_{face}"
        if meant in _COLUMNS and meant not in columns:
            return f'Did you mean "{meant}"?'
        return f'The columns for the faces of the die are "{actions[0]}_1" to "{actions[0]}_{FACES}".'
    if are_modifiers and names_a_face:
        return 'It holds modifiers, whose columns are "serve_1" to "serve_6", and the same for pass, hit and block.'
    return ""


# The rows


def _check_alignment(table: TableRows, columns: dict[str, int], number: int) -> None:
    """Refuse a row whose values may have slipped out from under their headings."""
    cells = [_tidy(cell) if isinstance(cell, str) else "" for cell in table.rows[number]]
    modifiers = (columns.get(column, len(cells)) for action in _STRENGTHS for column in _BY_FACE[action])
    zone_lists = [cells[at] for at in modifiers if at < len(cells) and _ZONE_LIST.fullmatch(cells[at])]
    if table.separator in (",", ";") and (len(cells) > len(table.header) or zone_lists):
        for at in sorted(columns[column] for column in _ZONE_COLUMNS if column in columns):
            if re.fullmatch("[1-6] [1-6]", " ".join(cells[at : at + 2])):
                sign = "the row has more cells than the header"
                if len(cells) <= len(table.header):
                    sign = f"the modifier {zone_lists[0]} looks like zones (write +{zone_lists[0]} if it is one)"
                zones = table.separator.join(cells[at : at + 2])
                raise table.error(number, at, f"{sign}. If {zones} is one cell, put it in quotation marks.")
    for at in range(min(columns.values()), len(cells)):
        named = at < len(table.header) and table.header[at]
        if not named and _LOOKS_LIKE_DATA.fullmatch(cells[at]):
            raise table.error(number, at, f'"{cells[at]}" is under no heading. Name the column, or remove the value.')


def _card(table: TableRows, columns: dict[str, int], number: int) -> Player:
    def read(column: str, parse: Callable[[str], object], blank: object = None) -> Any:
        at = columns.get(column)
        cell = table.text(number, at)
        if not cell and blank is None:
            raise table.error(number, at, "the cell is empty. Every row under the header must be a whole card.")
        try:
            return parse(cell) if cell else blank
        except VolleysimError as error:
            raise table.error(number, at, str(error)) from None

    fields = {"name": read("name", roster.checked_name), "role": read("role", roster.checked_role)}
    fields |= {column.replace("pass", "pass_"): read(column, _strength) for column in _STRENGTHS}
    fields |= {column: read(column, _zones) for column in ("serve_zones", "hit_zones")}
    fields |= {f"{action}_modifiers": [read(at, _modifier, 0) for at in _BY_FACE[action]] for action in _STRENGTHS}
    return Player(**fields, set_zones=tuple(read(column, _zones, ()) for column in _BY_FACE["set"]))


# The cells


def _tidy(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split()).removeprefix("'")
    return f"{float(plain.replace(',', '.')):.15g}" if _SCIENTIFIC.fullmatch(plain) else plain


def _number(text: str, wanted: str) -> int:
    if not (found := _WHOLE.fullmatch(_tidy(text))):
        raise InputError(f"{text[:40]!r} is not {wanted}.")
    return int(found[1] + found[2])


def _strength(text: str) -> int:
    return whole("a strength", _number(text, "a whole number"), 0, MAX_STRENGTH)


def _modifier(text: str) -> int | str:
    if _tidy(text).upper() == X:
        return X
    return roster.checked_modifier(
        _number(text, "a modifier. Write a whole number such as +1 or -1, X for a fault, or nothing")
    )


def _zones(text: str) -> tuple[int, ...]:
    tidy = _tidy(text[:100])
    day_number = tidy.isdecimal() and int(tidy) in _DAY_NUMBERS and list(tidy) != sorted(tidy)
    if day_number or _DATE.fullmatch(tidy):
        raise InputError(f"{text[:40]!r} could be a date or a range. Write each position as a digit, as in 15 or 234.")
    if re.fullmatch(r"[0-9]+[.,][0-9]+", tidy):
        tidy = tidy.rstrip("0")  # A spreadsheet took it for a decimal, as in 4.0 or 1.50.
    if len(text) > 100 or not re.fullmatch(r"[0-9 ,;.]+", tidy):
        raise InputError(f"{text[:40]!r} is not a list of court positions. Write digits, as in 15 or 234.")
    return roster.checked_zones([int(digit) for digit in tidy if digit.isdigit()])
