from pathlib import Path

import volleysim as vs
from volleysim.playtesting import playtests


def test_a_new_sheet_is_filled_in_and_judged_as_the_library_does(run, attempt):
    run("playtests trolley tests.csv --new")
    assert "no matches yet" in attempt("playtests trolley tests.csv").err
    with Path("tests.csv").open("a") as sheet:
        sheet.write("5,2,6,2.5,Red,Blue,\n1,7,4,1.5,Blue,Red,\n3,2,2,1,Red,Blue,short\n")
    command = "playtests trolley tests.csv --set target=5 --variant short:target=3 --variant short:start=0,1 -n 500"
    short = vs.Trolley(target=3, start=(0, 1))
    found = playtests(vs.Trolley(target=5), "tests.csv", variants={"short": short}, matches=500)
    assert run(f"{command} --json") == found.to_json()
    assert found.sentences["seconds_per_round"] in run(command)
    for more in "--new", "--out tests.csv":
        assert attempt(f"{command} {more}").status == 2
    assert len(Path("tests.csv").read_text().splitlines()) == 4
