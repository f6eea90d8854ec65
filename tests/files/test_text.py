import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from volleysim import InputError
from volleysim.files.text import MAX_FILE, assumed_encoding, decode, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_every_encoding_and_line_end_gives_the_same_text(encoding, line_end):
    text = "name\nZoë – €5\n"
    assert decode(text.replace("\n", line_end).encode(encoding), "f").text == text


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\0\0",
        b"\xef\xbb\xbfcaf\xe9",
        b"\xff\xfea\0b",
        "a,b".encode("utf-16-le"),
        b"\x81\x8d\x90 no text",
    ],
)
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="f is not text"):
        decode(content, "f")


@pytest.mark.filterwarnings("error::UnicodeWarning")
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=6),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from([None, "cp1251", "shift_jis"]),
)
def test_unicode_is_never_taken_for_anything_else(name, encoding, assumed):
    with assumed_encoding(assumed):
        assert decode(f"a,b\n{name},1".encode(encoding), "f").text == f"a,b\n{name},1"


@pytest.mark.filterwarnings("error::UnicodeWarning")
@pytest.mark.parametrize(
    ("name", "encoding"), [("排球", "GBK"), ("バレー", "sjis"), ("Zoë", "latin-1"), ("Zoë", "mac_roman")]
)
def test_a_named_encoding_is_used(name, encoding):
    with assumed_encoding(encoding):
        assert decode(f"name\n{name}\n".encode(encoding), "f").text == f"name\n{name}\n"


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_short_western_files_are_never_taken_for_another_encoding():
    for letter in "éñßÿþ€’":
        for text in letter, f"a{letter}", f"{letter * 3},1", f"name\n{letter}{letter}\n":
            assert decode(text.encode("cp1252"), "f") == (text, "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_empty_file_is_empty_text(encoding, caplog):
    assert (decode("".encode(encoding), "f").text, caplog.text) == ("", "")


def test_the_flag_is_kept_apart_from_what_the_studio_shows():
    with pytest.warns(UnicodeWarning, match="name its encoding") as notices:
        decode(b"caf\xe9", "f")
    with pytest.raises(InputError, match="name its encoding") as refusal:
        decode(b"\xef\xbb\xbfcaf\xe9", "f")
    for told in notices[0].message, refusal.value:
        assert "--encoding" in told.usage
        assert "--" not in str(told).removesuffix(told.usage)


def test_an_encoding_that_is_unknown_or_does_not_fit_is_refused():
    with pytest.raises(InputError, match="unknown encoding 'klingon'"), assumed_encoding("klingon"):
        pass
    with pytest.raises(InputError, match="f is not text in UTF-8"), assumed_encoding("utf-8"):
        decode(b"caf\xe9s\n", "f")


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
