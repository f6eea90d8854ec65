"""The plain `volleysim report` beside 0.2.0's, and two jobs that once grew far faster than their rules."""

import tempfile
import time
from pathlib import Path

from measuring import ROOT, Row, at_most, in_a_fresh_process, python
from releases import release


def _first_and_again(source):
    """The seconds that the command takes on all cores with empty caches, and then with what that left in them."""
    python("-m", "compileall", "-q", source / "volleysim")
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": f"{folder}/kernels", "VOLLEYSIM_CACHE_DIR": f"{folder}/coaches"}
        for _ in range(2):
            began = time.perf_counter()
            python("-m", "volleysim", "report", "--seed", "0", "--out", Path(folder, "page.html"), cwd=source, **caches)
            yield time.perf_counter() - began


def rows():
    then, now = (list(_first_and_again(source)) for source in (release("d9ef3e3"), ROOT))
    for what, old, new, target in zip(("from an empty cache", "again"), then, now, (0.85, 0.35), strict=True):
        yield Row(f"`volleysim report` {what}: all three games, on all cores", f"{new:.0f} s")
        yield at_most(f"`volleysim report` {what}, against 0.2.0", new / old, target)


_SIXTEEN_SKILLS = """
rolls = "serve", "reception", "pass", "attack", "block"
more = [{"name": f"card_{at}", "effects": [{"roll": rolls[at % 5], "bonus": at // 5 + 1}]} for at in range(10)]
game = vs.Championship(skills=[*vs.Championship().skills, *more])
"""


def growth_rows():
    small = "vs.report(vs.Championship(sides=4, target=2, hand_size=1), {!r}, matches=100)"
    with tempfile.TemporaryDirectory() as folder:
        page = f"{folder}/page.html"
        jobs = {
            "`balance` on the Championship with `win_by=10`": "vs.balance(vs.Championship(win_by=10), rng=0)",
            "The report on a Championship with 16 skills": f"{_SIXTEEN_SKILLS}vs.report(game, {page!r}, rng=0)",
        }
        for what, work in jobs.items():
            seconds, megabytes = in_a_fresh_process(small.format(page), work, rounds=1)
            yield Row(f"{what}: time and peak memory", f"{seconds:.0f} s, {megabytes:.0f} MB", "≤ 60 s", seconds <= 60)
