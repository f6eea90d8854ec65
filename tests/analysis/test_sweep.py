import itertools

import numpy as np
import pandas as pd
import pytest

import volleysim as vs
from examples.pig import Pig
from tests.analysis.games import PartlySolvable
from tests.analysis.tug import Tug

GAME = vs.Trolley(target=8)


def test_a_row_for_each_combination_in_the_order_given():
    frame = vs.sweep(GAME, {"target": range(5, 8), "link": ["shown", "needed"]}, "greedy", "stay").to_frame()
    assert list(zip(frame["target"], frame["link"], strict=True)) == [
        *itertools.product([5, 6, 7], ["shown", "needed"])
    ]
    for row in frame.itertuples():
        alone = vs.evaluate(GAME.replace(target=row.target, link=row.link), "greedy", "stay")
        assert row.low == row.win_rate == row.high == pytest.approx(alone.win_rate.value)
        assert (row.mean_length, row.p95_length) == pytest.approx(
            (alone.length.mean.value, alone.length.quantile(0.95))
        )


def test_simulate_repeats_any_row_from_the_seed():
    found = vs.sweep(GAME, {"target": [5, 9]}, "greedy", swap_seats=True, method="simulate", matches=999)
    alone = vs.simulate(GAME.replace(target=9), "greedy", swap_seats=True, matches=999, rng=found.seed)
    assert found.variants[1].figures["win_rate"] == alone.win_rate


def test_an_invalid_or_endless_variant_says_why_and_the_rest_go_on():
    frame = vs.sweep(GAME, {"derail_count": [1, 3, 2.5]}).to_frame()
    assert "never end" in frame["problem"][0]
    assert "whole number" in frame["problem"][2]
    assert list(frame["win_rate"].notna()) == [False, True, False]


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_pairing_that_is_refused_is_a_row_too(method):
    found = vs.sweep(PartlySolvable(target=10), {"sides": [7, 6]}, method=method, matches=10)
    assert [variant.problem for variant in found.variants] == ["these policies never finish a match.", ""]


def test_each_variant_is_exact_if_it_can_be():
    found = vs.sweep(PartlySolvable(), {"target": [20, 21]}, matches=10)
    assert (found.method, list(found.to_frame()["method"])) == ("mixed", ["exact", "simulate"])
    assert "past the limit" in vs.sweep(PartlySolvable(), {"target": [21]}, method="exact").variants[0].problem


def test_target_and_start_change_together():
    found = vs.sweep(vs.Trolley(start=(0, 10)), {"target": [5, 30], "start": [(0, 0), (0, 27)]}, "stay", "stay")
    assert [bool(variant.problem) for variant in found.variants] == [False, True, False, False]


def test_a_dotted_name_varies_one_entry_of_a_table():
    found = vs.sweep(GAME, {"points.3": [0, 2], "points.2": [1]}, "stay", "stay")
    alone = vs.evaluate(GAME.replace(points={2: 1, 3: 2, 4: 3, 5: 5, 6: 7}), "stay", "stay")
    assert found.variants[1].label == "points.3=2, points.2=1"
    assert found.variants[1].figures["win_rate"] == alone.win_rate


def test_awkward_values_survive_saving(tmp_path):
    fields = {
        "target": np.arange(5, 7),
        "start": np.array([[0, 0], [0, 1]]),
        "points": [{np.int64(3): np.int64(1)}, vs.Trolley().points],
        "sides": [np.float32(6), float("nan"), object()],
    }
    found = vs.sweep(GAME, fields, "stay", "stay")
    found.save(tmp_path / "sweep.json")
    found.save(tmp_path / "sweep.csv")
    found.save(tmp_path / "sweep.xlsx")
    assert vs.load_result(tmp_path / "sweep.json") == found
    for table in pd.read_csv(tmp_path / "sweep.csv"), pd.read_excel(tmp_path / "sweep.xlsx", engine="openpyxl"):
        assert table["start"][0] == "(0, 0)"
        assert np.allclose(table["win_rate"], found.to_frame()["win_rate"], equal_nan=True)
    assert found.variants[0].changes == {"target": 5, "start": (0, 0), "points": {3: 1}, "sides": 6}
    assert sum(not variant.problem for variant in found.variants) == 8


def test_a_function_is_tabulated_once_for_the_variants_that_its_table_fits():
    calls = []

    def keep_all(view):
        calls.append(view.role)
        return view.dice

    vs.tabulate(GAME, keep_all)
    once = len(calls)
    vs.sweep(GAME, {"target": [5, 6, 7]}, keep_all, keep_all)
    assert len(calls) == 2 * once
    found = vs.sweep(GAME, {"sides": [5, 6]}, keep_all, keep_all).to_frame()
    assert found.equals(vs.sweep(GAME, {"sides": [5, 6]}, "stay", "stay").to_frame())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"targte": [5]}, 'Did you mean "target"'),
        ({"target.low": [5]}, "not a table"),
        ({"points.3": [2], "points": [{3: 1}]}, "one or the other"),
        ({}, "fields to vary"),
        (["target"], "fields to vary"),
        ({"target": 5}, r"such as \[5\]"),
        ({"link": "shown"}, "list of values"),
        ({"target": []}, "no values"),
        ({"target": itertools.count(1)}, "10,000 values"),
        ({"target": range(10**30)}, "10,000 values"),
        ({"target": range(1000), "sides": range(1000)}, "1,000,000 variants, and the limit is 10,000"),
    ],
)
def test_a_bad_grid_is_refused(fields, message):
    with pytest.raises(vs.VolleysimError, match=message):
        vs.sweep(GAME, fields)


def test_an_unknown_policy_is_an_error_and_not_a_row():
    with pytest.raises(vs.PolicyError, match="unknown"):
        vs.sweep(Pig(), {"target": [5]}, "greedy")


def test_a_headline_gives_one_figure_where_all_agree():
    assert "optimal 62.9% of the time" in vs.sweep(Tug(), {"colour": ["red", "blue"]}).headline
