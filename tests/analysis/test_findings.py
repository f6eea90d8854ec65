import json
import pickle
import pydoc

import pandas as pd
import pytest

import volleysim as vs
from tests.analysis.calls import CALLS
from tests.analysis.games import Untabulated

GAME = vs.Trolley(target=10)


@pytest.mark.parametrize("kind", CALLS)
@pytest.mark.parametrize("options", [{}, {"method": "simulate", "matches": 500}, {"method": "simulate", "matches": 1}])
def test_a_result_saves_loads_exports_and_pickles(kind, options, tmp_path):
    found = CALLS[kind](GAME, "greedy", rng=0, **options)
    found.save(tmp_path / "found.json")
    found.save(tmp_path / "found.csv")
    loaded = vs.load_result(tmp_path / "found.json")
    assert found.kind == kind
    assert loaded == found == pickle.loads(pickle.dumps(found))
    assert repr(loaded) == repr(found)
    assert set(pd.read_csv(tmp_path / "found.csv").columns) >= set(found.to_frame().columns)


@pytest.mark.parametrize("kind", CALLS)
def test_a_result_with_a_part_missing_is_refused(kind, tmp_path):
    data = json.loads(CALLS[kind](GAME, "greedy").to_json())
    derived = {"versions", "caveat", "sentences", "within_noise", "policies" if kind == "tournament" else ""}
    added = {"notice", "unsure_pace", "samples", "viable_hands", "words", "metrics" if kind == "sweep" else ""}
    for key in data.keys() - derived - added:
        (tmp_path / "damaged.json").write_text(json.dumps({name: data[name] for name in data if name != key}))
        with pytest.raises(vs.InputError, match=r"damaged\.json"):
            vs.load_result(tmp_path / "damaged.json")


@pytest.mark.parametrize("kind", CALLS)
def test_the_caveat_and_the_seed_stand_beside_the_figures(kind):
    found = CALLS[kind](Untabulated(target=10), "random", matches=10, rng=12345)
    assert "A made-up game." in repr(found)
    assert "seed 12345" in repr(found)
    assert json.loads(found.to_json())["caveat"] == "A made-up game."


@pytest.mark.parametrize("kind", CALLS)
def test_progress_goes_to_stderr_only_when_asked(kind, capsys):
    CALLS[kind](GAME, "greedy")
    assert capsys.readouterr() == ("", "")
    CALLS[kind](GAME, "greedy", progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "pairings" in err


@pytest.mark.parametrize("kind", CALLS)
def test_what_is_printed_is_all_there_as_data(kind):
    found = CALLS[kind](Untabulated(target=10), "random", matches=10, rng=0)
    parts = [f"{found.game.title}:", found.headline, *found.columns, *sum(found.rows, ()), *found.caveats]
    assert repr(found).split() == " ".join(parts).split()


@pytest.mark.parametrize("function", [vs.balance, vs.compare, vs.sweep, vs.tournament, vs.tune])
def test_help_shows_the_run_options_and_no_others_are_taken(function):
    shown = " ".join(pydoc.render_doc(function).replace("'", "").split())  # Before Python 3.14, types are quoted.
    assert "method: Method = auto, matches: int | None = None" in shown
    with pytest.raises(TypeError, match=rf"{function.__name__}\(\) got an unexpected keyword argument 'seed'"):
        function(GAME, seed=1)


@pytest.mark.parametrize("kind", CALLS)
def test_a_precision_that_was_not_reached_is_said_and_stored(kind, tmp_path):
    found = CALLS[kind](GAME, "greedy", method="simulate", precision=0.001, matches=100, rng=0)
    found.save(tmp_path / "found.json")
    assert "short of a precision of 0.001" in repr(vs.load_result(tmp_path / "found.json"))
