"""Reading a file of bounded size, in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import inspect
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path, patiently, reason

MEGABYTE = 1_000_000
MAX_FILE = 5 * MEGABYTE

_WESTERN = "cp1252"
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_USAGE = 'Or name its encoding, as in encoding="cp1251" when you load it, or --encoding cp1251.'
_named: ContextVar[str | None] = ContextVar("encoding", default=None)


class GuessedEncoding(InputError, UnicodeWarning):
    """Text that is not Unicode was read in the usual encoding, which may not be its own."""


class Decoded(NamedTuple):
    #: With no byte-order mark, and with "\n" for every line end.
    text: str
    encoding: str


@contextmanager
def assumed_encoding(encoding: str | None) -> Iterator[None]:
    """Within this, text that is not Unicode is read in `encoding`, also in the files that a file names."""
    try:
        name = _named.get() if encoding is None else codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError):
        raise InputError(f"unknown encoding {encoding!r}.", advice="Give a name such as cp1251 or shift_jis.") from None
    before = _named.set(name)
    try:
        yield
    finally:
        _named.reset(before)


def named_encoding() -> str | None:
    """The one that is assumed here. Another process or thread must be handed it, for its own `assumed_encoding`."""
    return _named.get()


def read_bytes(path: PathLike, limit: int = MAX_FILE) -> bytes:
    """The file's content. No more than `limit` bytes are ever read."""
    try:
        with patiently(lambda: as_path(path).open("rb")) as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {reason(error)}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than {limit // MEGABYTE} MB (the limit).")
    return content


def read_text(path: PathLike, limit: int = MAX_FILE) -> str:
    return decode(read_bytes(path, limit), path).text


def decode(content: bytes, path: PathLike) -> Decoded:
    from bs4 import UnicodeDammit

    if content in _EMPTY:  # The library takes an empty text for a failure.
        return Decoded("", "utf-8")
    other = _named.get() or _WESTERN
    read = UnicodeDammit(content, user_encodings=["utf-8", other])
    encoding, marked = read.original_encoding or "", read.detector.sniffed_encoding
    # When ours fail the library goes on to guess, and a guess is a silent misreading.
    if read.contains_replacement_characters or encoding not in ([marked] if marked else ["utf-8", other]):
        advice = "Save it again as UTF-8."
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or {other}.", advice=advice, usage=_USAGE)
    # Some DOS tools still end a file with Ctrl-Z.
    text = re.sub(r"\r{1,2}\n|\r", "\n", (read.unicode_markup or "").lstrip("\ufeff").removesuffix("\x1a"))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path} is not text: line {line} has a NUL character.", advice="Save it again as UTF-8.")
    if encoding == _WESTERN and not _named.get():
        _tell_of_the_guess(text, path)
    return Decoded(text, encoding)


def _tell_of_the_guess(text: str, path: PathLike) -> None:
    if word := re.search(r"\w{0,20}[^\0-\x7f]{1,20}\w{0,20}", text):
        callers = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe())]
        ours = [str(name).startswith(("volleysim.", "pydantic.")) for name in callers]
        problem = f'{path} is not Unicode, so it was read as Windows-1252 ({_WESTERN}), which gives "{word[0]}".'
        guess = GuessedEncoding(problem, advice="If that is wrong, save it again as UTF-8.", usage=_USAGE)
        warnings.warn(guess, stacklevel=[*ours, False].index(False) + 1)
