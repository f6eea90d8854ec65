"""Made `recorded.json` and `stored/` from release 0.1.0. It is kept to show where they came from, and never run again.

It ran on Python 3.11, in a checkout of b85cc24 with this folder copied in: `python -m tests.release.record`.
"""

import inspect
import json
import tempfile
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from unittest import mock

import volleysim as vs
from tests.release import figures, own_game, program
from tests.release.figures import HERE, STORED, plain
from volleysim.core import engine

COMMANDS = "simulate replay play solve advise tournament sweep balance compare tune report rules".split()  # noqa: SIM905
SEED = 2024


def stop_half_way(job, path):
    """Press Ctrl-C once a little over half of the job's matches are played."""
    play, played, patience = engine.Job.play, 0, None

    def counted(self, matches, *rest):
        nonlocal played
        if patience and played >= patience:
            raise KeyboardInterrupt
        played += len(matches)
        return play(self, matches, *rest)

    small_batches = mock.patch.object(engine.Pace, "matches_in", return_value=6)
    with mock.patch.object(engine.Job, "play", counted), small_batches:
        whole = job(rng=SEED)
        played, patience = 0, 0.55 * played
        with suppress(KeyboardInterrupt):
            job(rng=SEED, checkpoint=path)
    assert json.loads(path.read_text())["played"]
    return whole


def public_names():
    modules = {"": vs} | {f"{name}.": getattr(vs, name) for name in ("trolley", "championship", "duel", "policies")}
    return [prefix + name for prefix, module in modules.items() for name in module.__all__]


def record():
    STORED.mkdir()
    for name, game in program.RULES.items():
        vs.save_rules(game, STORED / f"{name}.toml")
    for suffix in "csv", "xlsx":
        vs.duel.save_roster(vs.duel.invented_roster(), STORED / f"roster.{suffix}")

    kept = {name: make() for name, make in program.KEPT.items()}
    for name, answer in kept.items():
        if hasattr(answer, "save"):
            answer.save(STORED / f"{name}.json")

    pig = own_game.PIG
    vs.save_rules(pig, STORED / "pig.toml")
    vs.evaluate(pig).save(STORED / "pig.json")
    stop_half_way(own_game.JOB, STORED / "pig.checkpoint")

    policies = {name: (make(), game) for name, (game, make) in program.POLICIES.items()}
    functions = [name for name in public_names() if inspect.isfunction(attrgetter(name)(vs))]
    sections = {
        "names": {"all": public_names()},
        "parameters": {name: figures.parameters(name) for name in functions},
        "flags": {command: figures.flags(command) for command in COMMANDS},
        "questions": {name: plain(ask()) for name, ask in program.QUESTIONS.items()},
        "kept": {name: plain(answer) for name, answer in kept.items()},
        "policies": {name: figures.played_by(*pair) for name, pair in policies.items()},
        "jobs": {name: plain(stop_half_way(job, STORED / f"{name}.checkpoint")) for name, job in program.JOBS.items()},
        "commands": {command: figures.answered(command) for command in program.COMMANDS},
        "plays": {command: figures.ending(command) for command in program.PLAYS},
        "pig": own_game.answers(Path(tempfile.mkdtemp()) / "pig.checkpoint"),
    }
    lines = (
        f"{json.dumps(f'{section}: {name}')}: {json.dumps(value, separators=(',', ':'))}"
        for section, entries in sections.items()
        for name, value in entries.items()
    )
    (HERE / "recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
