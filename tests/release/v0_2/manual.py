"""Runs the Python examples of release 0.2.0's manual, which `pages/` holds as they were printed.

What an example gives is compared as data and not as text, since wording is free. Nothing is scaled down: it
takes about a minute with warm kernels.

`python -m tests.release.v0_2.manual FOLDER` writes `FOLDER/figures.json`. It is a process of its own, because the
examples define games under names that other tests use.
"""

import ast
import doctest
import json
import re
import shutil
import sys
import traceback
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import volleysim as vs
from tests.release.v0_2.program import HERE, steady

PAGES = HERE / "pages"
BLOCK = re.compile(r"^```(pycon|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)

#: By page, the statements that must run but may give something else.
FREE = {
    # What `suggest` finds.
    "readme": r"suggest",
    "getting-started": r"suggest",
    "fixes": r"fixes",
    # The coach, which is also who plays Duel when no policy is named.
    "coach": r"result|coach|draft|found",
    "duel": r"vs\.replay|simulate\(house|values",
    "workbench": r"change",
    # Cheat sheets.
    "trolley": r"sheet",
    # A run with no seed, and one that stops when an interval is narrow enough.
    "scale": r"^(first|more|found) = ",
    # The sheet's verdict counts close finishes and blowouts.
    "playtests": r"^found( = |$)",
}


def names():
    return sorted(page.stem for page in PAGES.glob("*.txt"))


def statements(page):
    for language, code in BLOCK.findall((PAGES / f"{page}.txt").read_text("utf-8")):
        sources = [code] if language == "python" else [one.source for one in doctest.DocTestParser().get_examples(code)]
        for source in sources:
            yield from ast.parse(source).body


def figures(value):
    """What is to stay the same of a value. Of a sentence, that is its numbers with decimals."""
    match value:
        case np.generic():
            return figures(value.item())
        case bool() | int() | float():
            return steady(value)
        case pd.DataFrame() | pd.Series():
            return steady(value.head(25))
        case str():
            return re.findall(r"\d+\.\d+", value) if " " in value else value
        case list() | tuple():
            return [figures(item) for item in value]
        case dict():
            return {str(key): figures(item) for key, item in value.items()}
        case vs.Trolley() | vs.Championship() | vs.Duel() | vs.BestOf() | vs.PhasedGame():
            return steady(value)
    if hasattr(value, "save") and hasattr(value, "to_frame"):
        return steady(value)
    return steady([value.winner, value.score]) if hasattr(value, "winner") else None


def run_statement(node, namespace):
    """The values that it shows, prints or assigns."""
    printed = []
    namespace["print"] = lambda *values: printed.extend(values)
    if isinstance(node, ast.Expr):
        shown = [eval(compile(ast.Expression(node.value), "<manual>", "eval"), namespace), *printed]
        for value in shown:
            repr(value), str(value)
        return [value for value in shown if value is not None]
    exec(compile(ast.Module([node], []), "<manual>", "exec"), namespace)
    return [namespace[name.id] for name in getattr(node, "targets", ()) if isinstance(name, ast.Name)]


def run_page(page, folder):
    """For each statement: its first line, and its figures or its error."""
    (folder / "examples").mkdir(parents=True)
    shutil.copy(PAGES / "playtests.csv", folder / "examples")
    namespace, outcomes = {"__name__": "example"}, []
    with chdir(folder):
        for node in statements(page):
            outcome = {"code": (code := ast.unparse(node)).splitlines()[0]}
            try:
                values = run_statement(node, namespace)
            except Exception as error:
                outcome |= {"error": type(error).__name__, "traceback": traceback.format_exc()}
            else:
                outcome["error"] = None
                if values and not (page in FREE and re.search(FREE[page], code)):
                    outcome["figures"] = figures(values)
            outcomes.append(outcome)
    return outcomes


if __name__ == "__main__":
    root = Path(sys.argv[1])
    (root / "figures.json").write_text(json.dumps({page: run_page(page, root / page) for page in names()}))
