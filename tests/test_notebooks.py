"""Every notebook runs, and what its prose says is true of what it works out."""

import inspect
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import volleysim as vs

FOLDER = Path(__file__).parents[1] / "notebooks"
FIGURE = re.compile(r"\d+\.\d+%?|\d+%")

# Each of these runs in its notebook's kernel after the last cell, and is given the notebook's variables.


def five_minute_start(game, result, shorter, **_):
    exact = vs.evaluate(game, "optimal", "rulebook").win_rate.value
    assert result.win_rate.value == pytest.approx(exact, abs=0.002)
    assert (
        vs.round_points(game, "optimal", "optimal").mean.value > vs.round_points(game, "rulebook", "optimal").mean.value
    )
    worth = vs.championship.skill_values(vs.Championship())["in_hand"]
    assert set(worth.nlargest(2).index) == {"setter_dump", "lucky_shot"}
    assert worth.max() > 3 * worth.min()
    before, after = shorter.before.metrics, shorter.after.metrics
    assert after["mean_length"].value < 0.6 * before["mean_length"].value
    assert 0 < after["first_seat"].value - before["first_seat"].value < 0.02


def what_to_reroll(game, advice, keep_distinct, two_habits, sheet, leaky, mended, ladder, **_):
    points = advice.set_index(advice["keep"].map(str))["expected_points"]
    assert points.idxmax() == "(3,)"
    assert points.max() > 2 * points["(5, 6)"]
    assert (points > points["(5, 6)"]).mean() >= 0.75
    best, most = (vs.trolley.volley(game, name, "expected_points") for name in ("optimal", "expected_points"))
    assert best @ best.index < most @ most.index
    assert best[0] < most[0]
    assert vs.evaluate(game, keep_distinct, "rulebook", swap_seats=True).win_rate.value < 0.1
    assert leaky.mean.value - mended.mean.value > 0.5
    assert 0.5 < ladder.win_rates["two_habits"]["rulebook"].value < ladder.win_rates[sheet.name]["rulebook"].value


def championship_skills(game, studies, early, late, timing, **_):
    (hand,) = vs.solve(game).picks
    assert set(hand.split(", ")) == {"setter_dump", "lucky_shot", "power_spike", "back_row_attack"}
    endings = studies["rally"].title
    assert endings.endswith("end in a failed attack")
    assert int(endings.split("%")[1].split()[-1]) > 50
    assert early["option"][0] is None
    assert late["option"][0].skill == "power_spike"
    assert timing.win_rates["clutch"]["threshold"].value < 0.5


def strong_cards(studies, evened, **_):
    assert studies["best_players"].table.index[0] == "Sniper Cobra"
    assert studies["best_cards"].table.index[0] == "Ouch"
    assert studies["first_pick"].title.startswith("Picking first adds")
    assert evened.steps == 8
    assert evened.after["card_spread"].high < evened.before["card_spread"].low
    best, second, *_ = sorted((worth.value for worth in evened.values_after.values()), reverse=True)
    assert best == evened.values_after["Sniper Cobra"].value > 2 * second
    assert evened.after["first_seat"].low > evened.before["first_seat"].high


def shorter_and_fairer(short, change, verdict, targets, fixes, casual, explore, **_):
    before, after = change.before.metrics, change.after.metrics
    assert after["mean_length"].value / before["mean_length"].value == pytest.approx(0.5, abs=0.05)
    assert after["blowout"].value > before["blowout"].value
    assert verdict.by_goal == {"first_seat": False, "minutes": False, "skill": True}
    assert targets.to_frame()["win_rate"].is_monotonic_decreasing
    assert targets.to_frame()["mean_length"].is_monotonic_increasing
    assert fixes.met
    assert fixes.best == short
    assert casual.by_goal == {"first_seat": True, "minutes": False, "skill": True}
    explore.widget.children[1].value = 3  # The slider of the head start.
    assert explore.widget.result.after.game.start == (0, 3)


def second_edition(studies, match, time_out, change, page, **_):
    hands = studies["draft_matrix"].table.iloc[:, 0]
    assert "Time Out" in hands.index[0]
    assert "Libero" not in hands.index[0]
    assert "Back Row Attack" not in hands.index[0]
    assert hands.iloc[0] - hands.iloc[1] > 0.02
    assert "plays Libero" in str(match)
    assert "Time Out brings back" in str(match)
    assert round(100 * time_out.value) == 15
    before, after = change.before.metrics, change.after.metrics
    assert all(after[name].low > before[name].high for name in ("skill", "comeback", "mean_length"))
    assert after["first_seat"].low > 0.55
    assert "Libero re-rolls a pass" in page.read_text("utf-8")


CLAIMS = {
    "1-five-minute-start": five_minute_start,
    "2-trolley-what-to-reroll": what_to_reroll,
    "3-championship-skills": championship_skills,
    "4-duel-strong-cards": strong_cards,
    "5-shorter-and-fairer": shorter_and_fairer,
    "6-second-edition": second_edition,
}
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def unshown_figures(notebook):
    """Those that the prose quotes, and that no output has."""
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    views = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    return set(FIGURE.findall(prose)) - set(FIGURE.findall(re.sub("<[^>]*>", " ", " ".join(views))))


@each_notebook
def test_a_notebook_is_kept_with_its_question_its_answer_and_clean_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert re.match(r"# .*\?\n\n\*\*", notebook.cells[0].source)
    assert "<img" in notebook.cells[1].outputs[-1].data["text/html"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not [cell.source for cell in code if re.search(r"\bassert\b|\bf[\"']|\.format\b", cell.source)]
    assert not unshown_figures(notebook)


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_its_claims_hold(path, tmp_path):
    shutil.copy(FOLDER / "second_edition.py", tmp_path)
    notebook, claims = nbformat.read(path, as_version=4), CLAIMS[path.stem]
    check = f"import pytest\n{inspect.getsource(claims)}\n{claims.__name__}(**globals())"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert not unshown_figures(notebook)
