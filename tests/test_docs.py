"""Every example in the README and the manual runs, a page at a time, in an empty folder."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(pycon|python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
            assert not runner.run(session, clear_globs=False).failed
            namespace = session.globs
        else:
            for line in re.findall(r"^\$ (volleysim .*)", code.replace("\\\n", " "), re.MULTILINE):
                words = [sys.executable, "-m", *shlex.split(line, comments=True)]
                done = subprocess.run(words, capture_output=True, text=True, timeout=900, check=False, input="")
                assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_pig_of_the_manual_is_the_example():
    _, code = BLOCK.findall((ROOT / "docs/new-game.md").read_text("utf-8"))[0]
    assert code in (ROOT / "examples/pig.py").read_text("utf-8")
