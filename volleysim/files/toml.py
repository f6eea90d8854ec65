"""TOML: reading it with errors that give the line, and writing one key so that it reads well."""

from __future__ import annotations

import re
import tomllib
from typing import Any

import tomli_w

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike

WIDTH = 100

# tomllib needs time and memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(
    r"""(?:^|[\[{,])[ \t]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){20}""", re.M
)
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.S)
_HINTS = {
    "[\xa0\u2000-\u200f\u202f\u3000\ufeff]": "It has an invisible character or a no-break space. Type the line again.",
    r"[“”‘’„]": 'Use straight quotation marks (").',
    r"[−–—]": "Use a plain hyphen as the minus sign.",
    r'"[^"]*\\': "Write a path with / or in 'single quotes'.",
    r"^[^#=]*:": "Write name = value.",
    r"=\s*\(": "Write a list in square brackets.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*(?!true|false)[^\W\d]": 'Put text in quotation marks, as in game = "trolley".',
}


def parse(text: str, path: PathLike) -> dict[str, Any]:
    """The document as a dict. `path` names it in errors."""
    if deep := _DEEP_KEY.search(text):
        raise InputError(f"{path}, line {text.count(chr(10), 0, deep.end()) + 1}: the name has too many dots.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}, {_located(error, text)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} has a number that is too long, or lists that are nested too deeply.") from None


def _located(error: tomllib.TOMLDecodeError, text: str) -> str:
    place = _PLACE.fullmatch(str(error))
    lines = text.rstrip().split("\n")
    number = min(int(place[2]), len(lines)) if place and place[2] else len(lines)
    problem = (place[1] if place else str(error)).replace("Cannot overwrite a value", "This is set twice")
    line = lines[number - 1].strip(" \t")[:80]
    hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "")
    return f"line {number}: {problem[:1].lower()}{problem[1:]} in `{line}`. {hint}".rstrip()


def assignment(name: str, value: object) -> str:
    """`name = value`, on several lines if it is long. It opens no [table], so more keys can follow in any order."""
    line = f"{_key(name)} = {inline(value)}"
    if len(line) > WIDTH and isinstance(value, list):
        return "\n".join([f"{_key(name)} = [", *(f"    {inline(entry)}," for entry in value), "]"])
    if len(line) > WIDTH and isinstance(value, dict):
        return "\n".join(f"{_key(name)}.{_key(key)} = {inline(entry)}" for key, entry in value.items())
    return line


def inline(value: object) -> str:
    """A JSON value on one line. TOML has no null, so a table leaves such keys out."""
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {inline(entry)}" for key, entry in value.items() if entry is not None)
        return f"{{ {pairs} }}" if pairs else "{}"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")
