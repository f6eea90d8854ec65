import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import volleysim as vs
from tests.files.strategies import altered, damaged, odd_values
from tests.formats.test_samples import RESULTS
from volleysim.core.study import Study


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "run.json"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return vs.load_result(path)

    return load


@pytest.fixture(scope="module")
def run():
    return vs.simulate(vs.Trolley(target=5), "greedy", "stay", matches=500, rng=3)


def test_a_saved_result_loads_as_the_same_result(tmp_path, run):
    run.save(tmp_path / "run.json")
    assert vs.load_result(tmp_path / "run.json") == run


def test_json_that_a_windows_shell_redirected_loads(load, run):
    assert load(run.to_json().replace("\n", "\r\n").encode("utf-16")) == run


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "kind": "novel"}, "format 2 is newer than format 1"),
        ({"kind": "reslt"}, 'Did you mean "result"'),
        ({"kind": "checkpoint"}, "a checkpoint, not a result"),
        ({"figures": {}}, "is damaged: 'target' is missing"),
        ({"rules": {"game": "os.system"}}, "unknown game"),
        ({"rules": {"game": "duel"}}, "is damaged"),
        ({"seed": float("nan")}, "is damaged"),
        ({"events": {"derail": {"value": None, "low": 1, "high": 2}}}, "a figure has an interval and no value"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_refused(load, run, change, message):
    with pytest.raises(vs.InputError, match=rf"run\.json.*{message}"):
        load(json.loads(run.to_json()) | change)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"figure,value\n", "is not a saved result"),
        (b'{"name": "other"}', "is not a saved result"),
        (b'{\n"format": 1,\n"kind": "res', "line 3: the JSON is damaged or cut short"),
        (b'{"a":' * 100_000, "is damaged"),
        (b'{"a": [' + b"[]," * 2_000_000, r"lists and tables \(the limit\)"),
    ],
    ids=["table", "other JSON", "cut short", "deep", "wide"],
)
def test_another_kind_of_file_is_refused(load, content, message):
    with pytest.raises(vs.InputError, match=message):
        load(content)


@pytest.mark.parametrize("sample", RESULTS, ids=lambda path: path.stem)
@given(data=st.data())
def test_a_damaged_result_is_usable_or_an_input_error(load, sample, data):
    content = sample.read_bytes()
    try:
        result = load(data.draw(altered(json.loads(content), odd_values | st.none()) | damaged(content)))
    except vs.InputError as error:
        outcome = "run.json" in str(error)
    else:
        heading = result.title if isinstance(result, Study) else result.game.title
        outcome = heading in repr(result) and result.to_frame().ndim == 2
    assert outcome


@pytest.mark.parametrize(("index", "row"), [(["Ace"], "Ace,1.5"), (None, "1.5")])
def test_a_table_keeps_the_names_of_its_rows_though_they_have_no_heading(index, row, tmp_path):
    Study(title="Mine", table=pd.DataFrame({"value": [1.5]}, index), chart="bars").save(tmp_path / "mine.csv")
    assert (tmp_path / "mine.csv").read_text("utf-8-sig").splitlines()[1] == row
