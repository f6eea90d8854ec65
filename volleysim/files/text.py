"""Reading a file of bounded size, in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import re

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path, reason

MEGABYTE = 1_000_000
MAX_FILE = 5 * MEGABYTE

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SNIFFED = 400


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
    for encoding in _encodings(content):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        # Some DOS tools still end a file with Ctrl-Z.
        text = re.sub(r"\r{1,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"{path} is not text: line {line} has a NUL character. Save it again as UTF-8.")
        return text
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")


def _encodings(content: bytes) -> list[str]:
    """What to try, in order. A statistical detector would misread files as short as ours."""
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return [encoding]
    head = content[:_SNIFFED]
    if head.count(0) > len(head) // 8:  # Every other byte of Latin text in UTF-16 is zero.
        return ["utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"]
    return ["utf-8", "cp1252"]
