import os

import pytest

from volleysim import InputError
from volleysim.files.text import MAX_FILE, decode, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_encoding_and_line_end_gives_the_same_text(encoding, line_end):
    text = "name\nZoë – €5\n"
    assert decode(text.replace("\n", line_end).encode(encoding), "f") == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\0\0", b"\xef\xbb\xbfcaf\xe9", b"\xff\xfea"])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="f is not text"):
        decode(content, "f")


def test_the_size_limit_is_exact_and_named(tmp_path):
    path = tmp_path / "big.csv"
    path.write_bytes(b"a" * MAX_FILE)
    assert len(read_text(path)) == MAX_FILE
    path.write_bytes(b"a" * (MAX_FILE + 1))
    with pytest.raises(InputError, match=r"larger than 5 MB \(the limit\)"):
        read_text(path)


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="needs /dev/zero")
def test_an_endless_file_is_refused():
    with pytest.raises(InputError, match="the limit"):
        read_text("/dev/zero")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*nowhere\.toml: no such file"):
        read_text(tmp_path / "nowhere.toml")
