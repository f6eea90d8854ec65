"""Reading a file of bounded size, in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import inspect
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path, reason

MEGABYTE = 1_000_000
MAX_FILE = 5 * MEGABYTE

#: Of the encodings that fit, the lowest is taken. The library's own ranking misreads files as short as ours.
_UNICODE = {"utf_8": 0, "utf_16": 1, "utf_32": 1, "utf_16_le": 3, "utf_16_be": 3}
_OTHER, _WESTERN = 2, "cp1252"
_named: ContextVar[str | None] = ContextVar("encoding", default=None)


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


def other_encoding() -> str:
    """The encoding of text that is not Unicode."""
    return _named.get() or _WESTERN


def read_bytes(path: PathLike, limit: int = MAX_FILE) -> bytes:
    """The file's content. No more than `limit` bytes are ever read."""
    try:
        with as_path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {reason(error)}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than {limit // MEGABYTE} MB (the limit).")
    return content


def read_text(path: PathLike, limit: int = MAX_FILE) -> str:
    return decode(read_bytes(path, limit), path)


def decode(content: bytes, path: PathLike) -> str:
    """The text, with no byte-order mark and with "\\n" for every line end."""
    from charset_normalizer import from_bytes

    other = other_encoding()
    fits = from_bytes(content, cp_isolation=[*_UNICODE, other], threshold=1e9, preemptive_behaviour=False)
    # UTF-16 with no mark fits the others too, but then every other character is NUL.
    fit = min(fits, key=lambda fit: (_is_riddled(str(fit)), _UNICODE.get(fit.encoding, _OTHER)), default=None)
    if fit is None or _is_misread(fit.encoding, content):
        advice = "Save it again as UTF-8, or name its encoding with encoding= or --encoding."
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or {other}.", advice=advice)
    # Some DOS tools still end a file with Ctrl-Z.
    text = re.sub(r"\r{1,2}\n|\r", "\n", str(fit).lstrip("\ufeff").removesuffix("\x1a"))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path} is not text: line {line} has a NUL character. Save it again as UTF-8.")
    if fit.encoding not in _UNICODE and not _named.get():
        _tell_of_the_guess(text, path)
    return text


def _is_riddled(text: str) -> bool:
    return text.count("\0") > len(text) // 8


def _is_misread(encoding: str, content: bytes) -> bool:
    """Almost any bytes fit UTF-16 or an 8-bit encoding, a damaged Unicode file's too."""
    if encoding in ("utf_16_le", "utf_16_be"):
        return b"\0" not in content
    return encoding not in _UNICODE and content.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE))


def _tell_of_the_guess(text: str, path: PathLike) -> None:
    if word := re.search(r"\w{0,20}[^\0-\x7f]{1,20}\w{0,20}", text):
        callers = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe())]
        ours = [str(name).startswith(("volleysim.", "pydantic.")) for name in callers]
        warnings.warn(
            f'{path} is not Unicode, so it was read as Windows-1252 ({_WESTERN}), which gives "{word[0]}". '
            'If that is wrong, name its encoding, as in encoding="cp1251" when you load it, or --encoding cp1251.',
            UnicodeWarning,
            stacklevel=[*ours, False].index(False) + 1,
        )
