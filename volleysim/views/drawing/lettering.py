"""Text in charts: how wide it is, and how a name that a user typed stays as it was typed."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, get_data_path, rcParams
from matplotlib.ft2font import FT2Font

#: Font sizes, in points.
SIZE, SMALL, TITLE = 10.0, 9.0, 12.0
#: Keeps dollar signs and backslashes from being read as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def one_line(name: object) -> str:
    """Any label as text that XML can hold."""
    letters = " ".join(str(name).split())
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c for c in letters)


def width_of(text: str, size: float = SIZE) -> float:
    """In points, in matplotlib's own font. A browser's fonts are narrower, so what fits here fits there."""
    return size * sum(map(_ems, text))


def widest(texts: Iterable[str], size: float = SIZE) -> float:
    return max((width_of(text, size) for text in texts), default=0.0)


@lru_cache(maxsize=4096)
def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
    if not font.get_char_index(ord(letter)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def shortened(text: str, room: float, size: float = SIZE) -> str:
    """`text`, with its middle cut out if it is wider than `room`. Long names often differ only at the end."""
    keep, short = min(len(text), int(room)), text
    while keep > 2 and width_of(short, size) > room:
        keep -= 1
        short = f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
    return short


def wrapped(text: str, room: float, size: float = SIZE) -> str:
    lines = [""]
    for word in one_line(text).split():
        if lines[-1] and width_of(f"{lines[-1]} {word}", size) > room:
            lines.append("")
        elif lines[-1]:
            lines[-1] += " "
        for letter in word:  # Some scripts have no spaces to break at.
            if lines[-1] and width_of(lines[-1] + letter, size) > room:
                lines.append("")
            lines[-1] += letter
    return "\n".join(lines)


def families_for(text: str) -> list[str]:
    """The user's font families, then installed ones for any letters that those lack."""
    own = list(rcParams["font.family"])
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=own)))
    lacking = sorted({letter for letter in text if letter != "\n" and not font.get_char_index(ord(letter))})
    return list(dict.fromkeys([*own, *filter(None, map(_family_with, lacking))]))


def _family_with(letter: str) -> str | None:
    return next((name for name, font in _installed().items() if font.get_char_index(ord(letter))), None)


@lru_cache(maxsize=1)
def _installed() -> dict[str, FT2Font]:
    """One upright face of each family, sans-serif first."""
    faces = {entry.name: entry.fname for entry in font_manager.fontManager.ttflist if entry.style == "normal"}
    fonts = {}
    for name in sorted(faces, key=lambda name: ("Sans" not in name, name)):
        if not name.startswith(("Last Resort", "STIX", "cm")):
            with suppress(OSError, RuntimeError):
                fonts[name] = FT2Font(faces[name])
    return fonts
