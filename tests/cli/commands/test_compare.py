from pathlib import Path

import pytest

import volleysim as vs


def test_compare_writes_a_page(run):
    run("rules trolley --set target=5 --out house.toml")
    assert "It takes 4 points to win, not 5" in run("compare house.toml target=4 --out change.html")
    assert "Trolley Volley" in Path("change.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "cause"), [("compare trolley", "the rules to change")])
def test_bad_input_exits_2_with_the_cause(refusal, command, cause):
    assert cause in refusal(command)


@pytest.mark.usefixtures("tactician_by_default")
def test_an_owner_compares_two_versions_of_their_own_roster(attempt, run):
    cards = [card.replace(name=f"Card {at}", block=9) for at, card in enumerate(vs.Duel().roster)]
    vs.duel.save_roster(cards, "mine.csv")
    ours = " ".join(run("compare duel --base roster=mine.csv 'roster.Card 3.hit=1' -n 10").split())
    assert "Card 3's hit is 1" in ours
    assert "mine.csv" in ours.partition("Before is the published rules, except: The roster is")[2]
    assert "invented:" not in ours
    mixed = attempt("compare duel --set roster=mine.csv --set target=11 -n 10")
    assert "Before only: The roster is invented" in " ".join(mixed.out.split())
    assert "--base" in mixed.err
