import pytest

import volleysim as vs
from volleysim.analysis.fixes.search import FixSearch

COMMAND = "suggest trolley --set target=8 'mean_length<=7' --only target,start.0 --out second.toml"


def test_an_answer_is_told_and_written_as_a_rules_file(run):
    assert "to win, not 8" in run(COMMAND)
    best = vs.load_rules("second.toml")
    run(f"{COMMAND} --take 2 --force")
    assert best != vs.load_rules("second.toml")
    assert all(vs.evaluate(game).length.mean.value <= 7 for game in (best, vs.load_rules("second.toml")))


def test_within_bounds_what_it_sets(run):
    assert "It takes 4 points to win" in run(
        "suggest trolley --set target=8 'mean_length<=7' --only target --within target=..4"
    )


def test_ctrl_c_prints_the_best_so_far(attempt, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(FixSearch, "_pursue", interrupt)
    status, out, err = attempt(COMMAND)
    assert (status, "best so far" in " ".join(out.split()), "Stopped." in err) == (130, True, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--take 4", "at most 3"),
        ("--keep targte", 'Did you mean "target"'),
        ("--within targte=4..8", 'Did you mean "target"'),
        ("--within target=4", "target=10..20"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, flags, cause):
    assert cause in refusal(f"suggest trolley {flags}")
