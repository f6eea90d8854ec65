import re
from pathlib import Path

import pytest

import volleysim as vs
from tests.cli.scripts import POLICY, SHORT, keep_distinct
from volleysim.cli.commands import COMMANDS


@pytest.mark.parametrize("command", [name.replace("_", "-") for name in COMMANDS])
def test_help_lists_each_command_and_gives_examples(run, command):
    assert re.search(rf"\b{command}  ", run("--help"))
    assert f"  volleysim {command}" in run(f"{command} --help")


@pytest.mark.parametrize(
    ("command", "library"),
    [
        (
            "simulate trolley -a greedy -b stay -n 2k --seed 7 --swap-seats --threads 2",
            lambda: vs.simulate(SHORT, "greedy", "stay", matches=2000, rng=7, swap_seats=True),
        ),
        ("simulate trolley -a mine.py:keep_distinct --exact", lambda: vs.evaluate(SHORT, keep_distinct)),
        ("solve trolley", lambda: vs.solve(SHORT)),
        ("tournament trolley stay,greedy safe", lambda: vs.tournament(SHORT, ["stay", "greedy", "safe"])),
        ("sweep trolley target=2..4 -b stay", lambda: vs.sweep(SHORT, {"target": range(2, 5)}, None, "stay")),
        (
            "balance trolley --policy greedy --method simulate -n 1e3 --seed 1",
            lambda: vs.balance(SHORT, "greedy", method="simulate", matches=1000, rng=1),
        ),
        ("compare trolley", lambda: vs.compare(vs.Trolley(), SHORT)),
        (
            "tune trolley target=2..6 --goal first_seat=58%",
            lambda: vs.tune(SHORT, {"target": range(2, 7)}, {"first_seat": 0.58}),
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_command_prints_and_saves_what_the_library_finds(run, command, library):
    Path("mine.py").write_text(POLICY)
    assert run(f"{command} --set target=5 --json --out run.json") == Path("run.json").read_text() == library().to_json()
    assert run(f"{command} --set target=5 --out table.csv").startswith("Trolley Volley: ")
    assert len(Path("table.csv").read_text().splitlines()) == len(vs.load_result("run.json").to_frame()) + 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulat trolley", 'Did you mean "simulate"'),
        ("simulate", "GAME"),
        ("simulate troley", 'Did you mean "trolley"'),
        ("simulate house.toml", "cannot read house.toml"),
        ("simulate cards.xlsx", "duel --set roster=cards.xlsx"),
        ("simulate trolley --matchs 3", "Did you mean --matches"),
        ("simulate trolley --set target", "a name and a value"),
        ("simulate trolley --set targte=3", 'Did you mean "target"'),
        ("simulate trolley --set target=5..9", "use sweep or tune"),
        ("simulate trolley --set start=[1,", "cannot read"),
        ("simulate trolley --set target.x=1", "not a table"),
        ("simulate trolley --set derail_count=1", "never end"),
        ("simulate trolley -a gredy", 'Did you mean "greedy"'),
        ("simulate trolley -a '[/bold]\x1b[2J'", r'"[/bold]\x1b[2J"'),
        ("simulate trolley -a mine.py", "name the function"),
        ("simulate trolley -a gone.py:f", "cannot read gone.py"),
        ("simulate trolley -a mine.py:keep_distnct", 'Did you mean "keep_distinct"'),
        ("simulate trolley -a mine.py:noisy", r"ValueError: [bold]no\x1b[31m"),
        ("simulate trolley -a broken.py:f", "broken.py, line 2: ZeroDivisionError"),
    ],
)
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)


@pytest.mark.parametrize("command", ["simulate", "balance --method simulate", "tournament stay safe --method simulate"])
def test_one_match_is_told_in_words(run, command):
    name, _, rest = command.partition(" ")
    shown = run(f"{name} trolley {rest} --set target=3 -n 1 --seed 0")
    assert "1 match" in shown
    assert not re.search(r"\b(1 matches|inf|nan)\b", shown)
