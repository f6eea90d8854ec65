"""How long matches took, as people and spreadsheets write it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from volleysim.core.errors import InputError
from volleysim.files.sheets import Cell, Unreadable
from volleysim.playtesting.sources import MAX_NUMBER, NOT_NOTED, number_in

_UNITS = {"hh?|hrs?|hours?": 60, "mm?|mins?|minutes?|['′’]": 1, "s|secs?|seconds?|[\"”]|['′’]{2}": 1 / 60}
_AMOUNT = "([0-9]{1,9}(?:[.,][0-9]{1,20})?)"
#: As in "1h 05m" and "12m 30s". The last unit may be left out, as in "1h05" and "12'30".
_SPELT = re.compile("".join(rf"(?:{_AMOUNT} ?(?:{unit})\.? ?)?" for unit in _UNITS) + "([0-5][0-9])?")
_CLOCK = re.compile(r"(?:([0-9]{1,6}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]{1,9})?) ?([a-z]*)\.?")
_ROUGHLY = re.compile(r"^(['~≈]|ca?\b\.?|about|around|approx\.?) ?", re.I)
_THOUSANDS = re.compile(r"[1-9][.,][0-9]{3}(?P<seconds> ?s[a-z]*\.?)?")
#: In minutes. A clock that shows more may tell the time of day.
_LONG = 180
#: A doubtful time is believed if a sure one is within this factor of it. A misreading is out by 60 or more,
#: and this is about the square root of that.
_ALIKE = 7
_AS_A_NUMBER = "Write the minutes as a number, such as 12.5, or with their units, as in 12m 30s."


class _Reading(NamedTuple):
    minutes: float
    #: What else the cell could mean.
    doubt: str = ""


def unit_of(heading: str) -> float | None:
    """In minutes, that of a column's bare numbers, if the heading gives it: "time (s)", "duration_min", "mm:ss"."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).casefold())
    return next((size for word in words for unit, size in _UNITS.items() if re.fullmatch(unit, word)), None)


def minutes_in(column: Mapping[int, Cell], heading: str) -> tuple[dict[int, float], dict[int, str]]:
    """By row, the minutes of each match that was timed, and what is wrong with each cell that cannot be read."""
    readings: dict[int, _Reading] = {}
    problems: dict[int, str] = {}
    for row, cell in column.items():
        try:
            if (reading := _read(cell, heading)).minutes > MAX_NUMBER:
                raise InputError(f"it is more than {MAX_NUMBER:,} minutes (the limit).")
            if reading.minutes:  # Apps write 0 for a match that was not timed.
                readings[row] = reading
        except InputError as error:
            problems[row] = str(error)
    sure = {reading.minutes for reading in readings.values() if not reading.doubt}
    advice = _AS_A_NUMBER if unit_of(heading) in (None, 1) else "Write it with its units, as in 750s or 12m 30s."
    for row, (minutes, doubt) in readings.items():
        if doubt and not any(1 / _ALIKE <= minutes / other <= _ALIKE for other in sure):
            problems[row] = f"{doubt} {advice}"
    return {row: reading.minutes for row, reading in readings.items() if row not in problems}, problems


def written(minutes: float, heading: str, column: Iterable[Cell]) -> str | float:
    """For a new row. A bare number would be misread among other units, and summed as so many days among clock times."""
    has_clocks = any(isinstance(cell, Unreadable) or ":" in cell for cell in column)
    is_plain = unit_of(heading) == 1 or (unit_of(heading) is None and minutes <= _LONG)
    return minutes if is_plain and not has_clocks else f"{minutes:.15g} min"


def _read(cell: Cell, heading: str) -> _Reading:
    if isinstance(cell, Unreadable) and not cell.clock:
        raise InputError(f"{cell.why}.")
    shown = cell.clock if isinstance(cell, Unreadable) else cell
    if NOT_NOTED.fullmatch(shown):
        return _Reading(0)
    typed = _ROUGHLY.sub("", shown.casefold())
    if clock := _CLOCK.fullmatch(typed):
        return _on_a_clock(clock, unit_of(heading) if ":" in heading else None)
    doubt = ""
    if (grouped := _THOUSANDS.fullmatch(typed)) and (grouped["seconds"] or unit_of(heading) not in (1, 60)):
        doubt = f'"{typed}" could have a decimal point or a separator of thousands.'
    if (spelt := _SPELT.fullmatch(typed)) and any(spelt.groups()[:3]) and not (spelt[3] and spelt[4]):
        hours, minutes, seconds, rest = (float((part or "0").replace(",", ".")) for part in spelt.groups())
        return _Reading(60 * hours + minutes + seconds / 60 + (rest / 60 if spelt[2] else rest), doubt)
    number, unit = number_in(_ROUGHLY.sub("", shown), "a number of minutes"), unit_of(heading)
    if number < 1 and number != round(number, 2) and unit != 60:
        doubt = f'"{typed}" looks like a fraction of a day, as a spreadsheet keeps a time.'
    if unit is None and number > _LONG:
        doubt = f'"{typed}" could be seconds, or a time of day.'
    return _Reading(number * (unit or 1), doubt)


def _on_a_clock(clock: re.Match[str], unit: float | None) -> _Reading:
    """`unit` is that of the first of two parts, where the heading says "mm:ss" or "h:mm"."""
    hours, middle, last = (float((part or "0").replace(",", ".")) for part in clock.groups()[:3])
    if clock[4] and not unit_of(clock[4]):
        raise InputError(f'"{clock[0]}" is not a length of time. {_AS_A_NUMBER}')
    if clock[1] is None:
        has_tenths = not clock[3].isdecimal()
        if not (unit := unit_of(clock[4]) or (1 if has_tenths else unit)) or unit < 1:
            raise InputError(f'"{clock[0]}" could be hours or minutes. {_AS_A_NUMBER}')
        return _Reading((middle + last / 60) * unit)
    minutes = 60 * hours + middle + last / 60
    if hours and not last and (unit != 60 or minutes > _LONG):
        made = f"a spreadsheet makes {clock[1]}:{clock[2]} into {hours:.0f} hours and {middle:.0f} minutes"
        return _Reading(minutes, f'"{clock[0]}" may not be what was typed: {made}.')
    return _Reading(minutes, f'"{clock[0]}" is {hours:.0f} hours, or a time of day.' if minutes > _LONG else "")
