import json
import re
import sys
from pathlib import Path

import pytest

import volleysim as vs
from volleysim.registry import GAMES, game_class

SHORT = vs.Trolley(target=5)
COMMANDS = [
    "simulate",
    "replay",
    "play",
    "solve",
    "advise",
    "tournament",
    "sweep",
    "balance",
    "compare",
    "tune",
    "report",
    "rules",
]
POLICY = """
def keep_distinct(view):
    return tuple(sorted(set(view.dice)))

def noisy(view):
    raise ValueError("[bold]no\\x1b[31m")

print("loading")
"""


def keep_distinct(view):
    return tuple(sorted(set(view.dice)))


@pytest.mark.parametrize("command", COMMANDS)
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


def test_the_table_shows_a_seed_that_repeats_the_run(run):
    shown = run("simulate trolley -a greedy -b stay -n 1000")
    seed = re.search(r"seed (\d+)", shown)[1]
    assert run(f"simulate trolley -a greedy -b stay -n 1000 --seed {seed}") == shown


def test_the_table_shows_the_win_rate_with_its_interval(run):
    shown = run("simulate trolley -a greedy -b safe -n 1000 --seed 0")
    rate = vs.simulate(vs.Trolley(), "greedy", "safe", matches=1000, rng=0).win_rate
    assert re.search(rf"greedy wins +{rate.value:.1%} +{rate.low:.1%} to {rate.high:.1%}", shown)


@pytest.mark.parametrize("name", GAMES)
def test_replay_tells_that_match_of_the_run(run, name):
    told = vs.replay(game_class(name)(target=3), "random", "random", rng=2, match=17)
    command = f"replay {name} -a random -b random --set target=3 --seed 2 --match 17"
    assert run(f"{command} --out match.txt") == Path("match.txt").read_text() == f"{told}\n"
    assert json.loads(run(f"{command} --json"))["score"] == list(told.score)


@pytest.mark.parametrize("name", GAMES)
def test_printed_rules_load_as_the_same_game(run, name):
    Path("house.toml").write_text(run(f"rules {name} --set target=7"))
    assert vs.load_rules("house.toml") == game_class(name)(target=7)
    assert "target = 7" in run("rules house.toml")


def test_the_roster_template_can_be_edited_and_played(run):
    Path("set").mkdir()
    run("rules duel --out set/house.toml --roster cards.csv")
    assert 'roster = "../cards.csv"' in Path("set/house.toml").read_text()
    assert vs.load_rules("set/house.toml") == vs.Duel()
    assert vs.Duel().caveat() in run("simulate set/house.toml -n 10")
    Path("cards.csv").write_text(Path("cards.csv").read_text().replace("Maestro Owl", "[red]Owl[/red] :smile:"))
    assert "[red]Owl[/red] :smile:" in run("rules duel --set roster=cards.csv")


def test_a_template_does_not_replace_an_edited_file(run, attempt):
    Path("cards.xlsx").write_text("edited")
    assert "--force" in attempt("rules duel --out cards.xlsx").err
    assert Path("cards.xlsx").read_text() == "edited"
    run("rules duel --out cards.xlsx --force")
    assert "also uses that file" in attempt("simulate duel --set roster=cards.xlsx --out ./cards.xlsx").err
    assert "also uses that file" in attempt("sweep duel roster=cards.xlsx,other.csv --out cards.xlsx").err
    assert vs.duel.load_roster("cards.xlsx") == vs.Duel().roster


@pytest.mark.parametrize("dice", ["1,3,5,6", "6 5 3 1", "'1 3 5 6'", "1356"])
def test_advice_in_trolley(run, dice):
    best = vs.trolley.advise(vs.Trolley(), offense=(1, 3, 5, 6), defense=(2, 5), score=(20, 3)).iloc[0]
    shown = run(f"advise trolley --offense {dice} --defense 2,5 --score 20-3")
    assert shown.splitlines()[4].split() == [
        *map(str, best.keep),
        f"{best.expected_points:.4f}",
        f"{best.win_chance:.2%}",
    ]


def test_advice_in_the_championship(run):
    position = {"roll": "attack", "value": 3, "hand": ("power_spike",), "other_hand": (), "score": (2, 3)}
    advice = vs.championship.advise(vs.Championship(), **position)
    command = "advise championship --roll attack --value 3 --hand 'Power Spike' --score 2,3"
    assert [row["win_chance"] for row in json.loads(run(f"{command} --json"))["options"]] == list(advice.win_chance)
    second = vs.championship.advise(vs.Championship(), roll="pick", serves_first=False).win_chance[0]
    assert f"{second:.2%}" in run("advise championship --roll pick --serves-second").splitlines()[4]
    assert re.search(r"power_spike.*%\nhold .*%", run(command))


def test_tune_writes_the_best_rules(run):
    run("tune trolley target=2..6 --goal mean_length=5 --out best.toml")
    assert vs.load_rules("best.toml") == SHORT


def test_a_checkpoint_brings_its_seed(run):
    command = "simulate trolley -a stay -b stay -n 1000 --checkpoint run.ckpt"
    assert run(command) == run(command)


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
    assert 'pip install "volleysim[cluster]"' in attempt("simulate trolley --scheduler anywhere").err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulat trolley", 'Did you mean "simulate"'),
        ("simulate", "GAME"),
        ("simulate troley", 'Did you mean "trolley"'),
        ("simulate house.toml", "cannot read house.toml"),
        ("simulate cards.xlsx", "duel --set roster=cards.xlsx"),
        ("simulate trolley --matchs 3", "Did you mean --matches"),
        ("simulate trolley --matches 0", "matches must be at least 1"),
        ("simulate trolley --matches -5", "matches must be at least 1"),
        ("simulate trolley --matches 1.5", "--matches must be a whole number"),
        ("simulate trolley --matches 1e40", "the limit"),
        ("simulate trolley --exact --seed 1", "--exact plays no matches"),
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
        ("simulate trolley -n 1e12 --out missing/run.json", "there is no folder"),
        ("simulate trolley -n 1e12 --out run.docx", "must end in .json"),
        ("simulate trolley -n 1e12 --out run.json --checkpoint run.json", "also uses that file"),
        ("simulate trolley --scheduler bad://x", "unknown address scheme"),
        ("solve duel", "simulate"),
        ("advise duel", "simulate"),
        ("advise trolley --offense 1,2,3,4", "give --defense"),
        ("advise trolley --offense 1234 --defense 12 --hand x", "--hand is not for Trolley Volley"),
        ("advise trolley --offense one --defense 12", "--offense must be whole numbers"),
        ("sweep trolley", "at least one field"),
        ("sweep trolley target=9..5", "empty range"),
        ("sweep trolley target=1..999999999999", "the limit"),
        ("sweep trolley start=[0..999,0..999]", "the limit"),
        ("sweep trolley target=5 target=6", "given twice"),
        ("compare trolley", "the rules to change"),
        ("tune trolley target=5..6", "--goal"),
        ("tune trolley target=5..6 --goal first_seat=half", "must be a number"),
        ("report --set target=5", "Name the game"),
        ("report --out missing/report.html", "there is no folder"),
        ("rules trolley --out cards.csv", "has no roster"),
    ],
)
def test_bad_input_exits_2_with_the_cause(attempt, command, cause):
    Path("mine.py").write_text(POLICY.replace('print("loading")', ""))
    Path("broken.py").write_text("\n1 / 0")
    status, out, err = attempt(command)
    assert (status, out) == (2, "")
    assert cause in err
    assert len(err.splitlines()) <= 2


def test_a_chart_is_saved_as_a_picture(run):
    run("sweep trolley target=2..4 --out chart.png")
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


def test_compare_writes_a_page(run):
    run("rules trolley --set target=5 --out house.toml")
    assert "target=4" in run("compare house.toml target=4 --out change.html")
    assert "Trolley Volley" in Path("change.html").read_text(encoding="utf-8")


def test_report_covers_every_game_unless_one_is_named(run, monkeypatch):
    calls = []
    monkeypatch.setattr(vs, "report", lambda games, path, matches, rng: calls.append((games, path, matches, rng)))
    shown = run("report")
    run("report trolley --set target=5 --seed 3 -n 2k --out short.html")
    seed = int(re.search(r"seed (\d+)", shown)[1])
    assert calls == [
        ([game_class(name)() for name in GAMES], "volleysim-report.html", None, seed),
        (SHORT, "short.html", 2000, 3),
    ]
    assert vs.Duel().caveat() in shown


def test_a_wide_table_keeps_its_rows_on_a_narrow_terminal(run, monkeypatch):
    wide = run("tournament trolley --set target=5")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = re.sub(r"\x1b\[[01]m", "", run("tournament trolley --set target=5"))  # Headings are bold.
    rows = [[line.split() for line in text.splitlines() if line.count("%") > 2] for text in (wide, narrow)]
    assert rows[0] == rows[1] != []
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, wide.splitlines()))
