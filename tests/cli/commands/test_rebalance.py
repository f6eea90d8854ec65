import volleysim as vs
from tests.duel.studies.test_rebalancing import GAME


def test_it_tells_the_changes_and_writes_the_roster(run):
    vs.save_rules(GAME, "house.toml")
    shown = run(
        "rebalance house.toml --policy tactician -n 600 --seed 0 --goal 1% --within roster.*.hit=6..6 -o even.csv"
    )
    assert "Star's serve is 6, not 8." in shown
    assert vs.duel.load_roster("even.csv")[0].serve == 6
