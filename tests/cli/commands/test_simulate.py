import re
import sys
from pathlib import Path

import pytest

import volleysim as vs
from tests.cli.scripts import POLICY


def test_the_table_shows_a_seed_that_repeats_the_run(run):
    shown = run("simulate trolley -a greedy -b stay -n 1000")
    seed = re.search(r"seed (\d+)", shown)[1]
    assert run(f"simulate trolley -a greedy -b stay -n 1000 --seed {seed}") == shown


def test_the_table_shows_the_win_rate_with_its_interval(run):
    shown = run("simulate trolley -a greedy -b safe -n 1000 --seed 0")
    rate = vs.simulate(vs.Trolley(), "greedy", "safe", matches=1000, rng=0).win_rate
    assert re.search(rf"greedy wins +{rate.value:.1%} +{rate.low:.1%} to {rate.high:.1%}", shown)


def test_a_checkpoint_brings_its_seed(run):
    command = "simulate trolley -a stay -b stay -n 1000 --checkpoint run.ckpt"
    assert run(command) == run(command)


@pytest.mark.slow
def test_a_cluster_gives_the_same_figures(run):
    from distributed import LocalCluster

    Path("mine.py").write_text(POLICY)
    command = "simulate trolley -a mine.py:keep_distinct -b stay -n 5000 --seed 1 --json"
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **options) as cluster:
        assert run(f"{command} --scheduler {cluster.scheduler_address}") == run(command)
        assert cluster.scheduler.n_tasks > 0


def test_a_missing_extra_is_named(attempt, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install "dask[distributed]"' in attempt("simulate trolley --scheduler anywhere").err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulate trolley --matches 0", "matches must be at least 1"),
        ("simulate trolley --matches -5", "matches must be at least 1"),
        ("simulate trolley --matches 1.5", "--matches must be a whole number"),
        ("simulate trolley --matches 1e40", "the limit"),
        ("simulate trolley --exact --seed 1", "--exact plays no matches"),
        ("simulate trolley -n 1e12 --out missing/run.json", "there is no folder"),
        ("simulate trolley -n 1e12 --out run.docx", "must end in .json"),
        ("simulate trolley -n 1e12 --out run.json --checkpoint run.json", "also uses that file"),
        ("simulate trolley --scheduler bad://x", "unknown address scheme"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)
