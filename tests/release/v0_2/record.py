"""Made `stored/` and `pages/` from release 0.2.0. It is kept to show where they came from, and never run again.

It ran on Python 3.11, in a checkout of d9ef3e3 with this folder copied in: `python -m tests.release.v0_2.record`.
Unlike the tests it reaches inside that release, to stop a job and to press the studio's "Save variant".
"""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest import mock

import volleysim as vs
from tests.release.v0_2 import manual, program
from tests.release.v0_2.program import SEED, STORED, counts, steady

RELEASE = Path(vs.__file__).parents[1]
GOALS = """\
seconds_per_round = 20

[goals]
first_seat = "48%..52%"
minutes = "<=4"
mean_length = 9
skill = "at least 60%"
"""


def stop_half_way(job, path):
    """Press Ctrl-C once a little over half of the job's matches are played. Returns what the whole job gives."""
    engine = import_module("volleysim.running.engine")
    play, played, patience = engine.Job.play, 0, None

    def counted(self, matches, *rest):
        nonlocal played
        if patience and played >= patience:
            raise KeyboardInterrupt
        played += len(matches)
        return play(self, matches, *rest)

    with mock.patch.object(engine.Job, "play", counted), mock.patch.object(engine.Pace, "matches_in", return_value=6):
        whole = job(rng=SEED)
        played, patience = 0, 0.55 * played
        with suppress(KeyboardInterrupt):
            job(rng=SEED, checkpoint=path)
    assert json.loads(path.read_text())["played"]
    return whole


def files():
    for name, game in program.RULES.items():
        vs.save_rules(game, STORED / f"{name}.toml")
    (STORED / "goals.toml").write_text(GOALS)  # Users write this one themselves.
    for sheet in STORED / "sheet.csv", STORED / "sheet.xlsx":
        vs.playtesting.blank_sheet(sheet)
        for score, rounds, minutes, players, variant in program.MATCHES:
            vs.playtesting.add_match(sheet, score, rounds=rounds, minutes=minutes, players=players, variant=variant)
    yield "sheet", program.seen(program.read_sheet(STORED / "sheet.csv"))
    for name, game in program.LOGGED.items():
        grade = vs.grade(game, a="random", b="random", rng=SEED)
        grade.save_log(STORED / f"log-{name}.csv")
        yield f"log: {name}", program.graded(grade)
    shelf = import_module("volleysim.studio.shelf").Shelf(STORED / "studio", program.VARIANT)
    shelf.save(program.VARIANT, "Zoë's head start", "Tried on Tuesday.")
    for name, make in program.RESULTS.items():
        (answer := make()).save(STORED / f"{name}.json")
        yield f"table: {name}", program.tabled(answer)


def checkpoints():
    for name, job in (program.RUNS | program.COACHED).items():
        whole = stop_half_way(job, path := STORED / f"{name}.checkpoint")
        ((_, reached),) = next(iter(json.loads(path.read_text())["played"].values()))["matches"]
        yield f"half: {name}", {"matches": reached, "counts": counts(job(rng=SEED, matches=reached))}
        if name in program.RUNS:
            yield f"whole: {name}", steady(whole)
    for name, job in (program.DRAMAS | program.STUDIES).items():
        whole = stop_half_way(job, STORED / f"{name}.checkpoint")
        yield f"whole: {name}", steady(whole.now if name == "suggest" else whole)
    yield "half: suggest", program.first_look(rng=SEED)
    yield "whole: drama-exact", steady(program.EXACT_DRAMA(checkpoint=STORED / "drama-exact.checkpoint"))


def examples():
    manual.PAGES.mkdir()
    shutil.copy(RELEASE / "examples" / "playtests.csv", manual.PAGES)
    for page in RELEASE / "README.md", *RELEASE.glob("docs/*.md"):
        if blocks := [found[0] for found in manual.BLOCK.finditer(page.read_text("utf-8"))]:
            (manual.PAGES / f"{page.stem.lower()}.txt").write_text("\n\n".join(blocks) + "\n", "utf-8")
    for page in manual.names():
        yield page, program.without("traceback", manual.run_page(page, Path(tempfile.mkdtemp())))


def write(path, entries):
    lines = (f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}" for name, value in entries)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record():
    assert re.match(r"0\.2\b", vs.__version__)
    if not STORED.exists():
        STORED.mkdir()
        questions = [(f"question: {name}", steady(ask())) for name, ask in program.QUESTIONS.items()]
        write(STORED / "recorded.json", [*questions, *files(), *checkpoints()])
    if not manual.PAGES.exists():
        write(manual.PAGES / "recorded.json", list(examples()))


if __name__ == "__main__":
    record()
