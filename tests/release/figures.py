"""Answers as plain data, to compare across releases. Wording and the ends of intervals are left out."""

import inspect
import io
import json
import re
from contextlib import chdir, redirect_stdout
from operator import attrgetter
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import volleysim as vs
from volleysim.cli import main

HERE = Path(__file__).parent
STORED = HERE / "stored"
_FREE = re.compile(r"format|versions|caveat|sentences|reason|problem|within_noise|(.*_)?(low|high)")
_REDEFINED = ("close_finish", "blowout")


def plain(answer):
    if hasattr(answer, "to_json") and hasattr(answer, "game"):
        return plain(json.loads(answer.to_json()) | {"frame": answer.to_frame() if answer.kind != "result" else None})
    if hasattr(answer, "to_data"):
        return plain(answer.to_data())
    if isinstance(answer, pd.DataFrame):
        return plain({"index": answer.index.tolist()} | {str(name): answer[name].tolist() for name in answer})
    if isinstance(answer, pd.Series):
        return plain(answer.to_frame("value"))
    if isinstance(answer, dict):
        return {key: _shortened(key, value) for key, value in answer.items() if not _FREE.fullmatch(key)}
    if isinstance(answer, vs.Play):
        return [answer.skill, answer.effect.roll]
    if isinstance(answer, list | tuple):
        return [plain(item) for item in answer]
    if isinstance(answer, float):
        return float(f"{answer:.11g}") if np.isfinite(answer) else None
    return None if answer is pd.NA else answer


def _shortened(key, value):
    """The long tables, as sums that still move if any entry does."""
    if key in ("batches", "lengths", "scores") and isinstance(value, list) and value:
        table = np.array(value, float)
        weights = np.arange(len(table)) + 1.0 if key == "batches" else table[:, -1]
        return plain([(weights @ table).tolist(), (weights @ table**2).tolist()])
    if key == "roster" and isinstance(value, list):
        return [card["name"] for card in value][::6]
    return plain(value)


def assert_holds(now, then, where="the answer"):
    """Everything that was recorded is still there. A later release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{where} has lost {key!r}"
            assert_holds(now[key], value, f"{where}[{key!r}]")
    elif isinstance(then, list):
        assert len(now) == len(then), f"{where} has another length"
        for at, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}[{at}]")
    else:
        assert now == (pytest.approx(then, rel=1e-9, abs=1e-9) if isinstance(then, float) else then), where


def assert_holds_afresh(now, then):
    """For an answer that is worked out today. Close finishes and blowouts have been defined anew since 0.1.0."""
    assert_holds(_without_finishes(now), _without_finishes(then))


def _without_finishes(answer):
    if isinstance(answer, list):
        return list(map(_without_finishes, answer))
    if not isinstance(answer, dict):
        return answer
    if "index" in answer:
        rows = [at for at, name in enumerate(answer["index"]) if name not in _REDEFINED]
        answer = {column: [cells[at] for at in rows] for column, cells in answer.items()}
    return {key: _without_finishes(value) for key, value in answer.items() if key not in _REDEFINED}


def played_by(policy, game):
    """What shows that a policy is the same one: its name, and its seeded matches."""
    sheet = [policy.rules, policy.loss, policy.exploitability] if hasattr(policy, "loss") else None
    return plain([policy.name, sheet, vs.simulate(game, policy, "random", matches=300, rng=8, swap_seats=True)])


def printed(command, typed=""):
    with chdir(HERE), redirect_stdout(io.StringIO()) as out, mock.patch("sys.stdin", io.StringIO(typed)):
        assert main(command.split()) == 0
    return out.getvalue()


def answered(command):
    return plain(json.loads(printed(f"{command} --json")))


def ending(command):
    return re.search(r"You (win|lose) \d+-\d+", printed(command, "1\n" * 2000))[0]


def flags(command):
    with mock.patch.dict("os.environ", COLUMNS="200"):
        return sorted(set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", printed(f"{command} --help"))))


def parameters(name):
    """Each parameter of a public function: its place if it has one, and its default."""
    every = inspect.signature(attrgetter(name)(vs)).parameters.values()
    listed = [one for one in every if one.kind is not one.VAR_KEYWORD]
    return {
        one.name: [None if one.kind is one.KEYWORD_ONLY else at, repr(one.default)] for at, one in enumerate(listed)
    }
