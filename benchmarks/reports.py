"""The plain `volleysim report` beside 0.2.0's, and two jobs that once grew far faster than their rules."""

import tempfile
import time

from measuring import ROOT, Row, at_most, in_a_fresh_process, python
from releases import release

#: Each run's seed and target. With a new seed, what is simulated must be played again.
_RUNS = {"from an empty cache": (0, 0.85), "again": (0, 0.35), "again with a new seed": (1, 0.35)}


def _first_and_again(source):
    """The seconds that each of `_RUNS` takes on all cores, the first with empty caches."""
    python("-m", "compileall", "-q", source / "volleysim")
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": f"{folder}/kernels", "VOLLEYSIM_CACHE_DIR": f"{folder}/coaches"}
        for seed, _ in _RUNS.values():
            began = time.perf_counter()
            python("-m", "volleysim", "report", f"--seed={seed}", f"--out={folder}/page.html", cwd=source, **caches)
            yield time.perf_counter() - began


def rows():
    then, now = (list(_first_and_again(source)) for source in (release("d9ef3e3"), ROOT))
    for (what, (_, target)), old, new in zip(_RUNS.items(), then, now, strict=True):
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
