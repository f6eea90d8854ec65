"""What a user asked of release 0.2.0, in documented names only."""

import re
from functools import partial
from pathlib import Path

import volleysim as vs
from tests.release.figures import plain
from tests.release.v0_2.games import Bank, Hog, PairPays, Penalties, favours_left

HERE = Path(__file__).parent
STORED = HERE / "stored"
SEED = 2025

SMALL = vs.Trolley(target=6, sides=4, offense_dice=3)
DERIVED = SMALL.replace(win_by=2, defense_points={"derail": 1})
HOUSE = PairPays(target=6, sides=4, offense_dice=3, pair_points=2)
HANDS = (("power_spike",), ("double_block",))
#: Release 0.2.0 counted no close finish in it.
TO_FOUR = vs.Championship(target=4, hands=HANDS)
SIDE_OUT = vs.Championship(target=3, sides=4, hands=HANDS, scoring="side_out")
DUEL = vs.Duel(target=5)
QUICK_COACH = vs.policies.Coach(effort=0.02)

RULES = {
    "trolley": vs.Trolley(
        target=6,
        offense_dice=3,
        win_by=2,
        start=(0, 1),
        rerolls=2,
        defense_points={"derail": 2, "no_trolley": 1},
        next_offense="trailer",
        declares_first="defense",
        offense_faces=(1, 2, 2, 3),
        defense_faces=(2, 3, 4),
        catch_up=3,
    ),
    "championship": vs.Championship(target=3, sides=4, scoring="side_out", pick="shared", hand_size=1),
    "championship-costs": vs.Championship(target=3, sides=4, hand_size=2, skills=vs.Championship().skills[:2]).replace(
        **{"skills.power_spike.cost": 2, "skills.setter_dump.uses": 2}
    ),
    "duel": DUEL.replace(
        draft="snake",
        first_serve="first",
        side_out_draw=2,
        cards=[vs.duel.BonusCard("jinx", ["pass"], -2, side="other", draw=1)],
        deck={**DUEL.deck, "jinx": 3, "hit_boost_3": 2},
    ),
    "best-of": vs.BestOf(DERIVED, sets=3),
    "house-rule": HOUSE,
    "best-of-house-rule": vs.BestOf(HOUSE, sets=5),
    "own-phased-game": Penalties(corner_scores_from=3),
    "own-game": Hog(target=20),
}

GOALS = {"first_seat": "48%..52%", "minutes": "<=4", "mean_length": 9, "skill": "at least 60%"}
PACE = 20
VARIANT = DERIVED.replace(start=(0, 1))
#: The score, rounds, minutes, players and variant of each match on the score sheets.
MATCHES = [
    ((6, 2), 9, 3.5, ("Zoë", "Blue"), "target=6"),
    ((4, 7), 14, 5.25, ("Blue", "Zoë"), "target=6"),
    ((6, 5), 17, None, ("Zoë", "Blue"), "target=6"),
    ((0, 6), None, 2, ("", ""), "target=6"),
    ((7, 3), 7, 2.5, ("Blue", "Zoë"), "target=6"),
    ((4, 1), 6, 2, ("Zoë", "Blue"), "target=4"),
    ((3, 4), 11, 4, ("Blue", "Zoë"), "target=4"),
    ((5, 0), 3, 1, ("Zoë", "Blue"), "target=4"),
]
LOGGED = {"trolley": SMALL, "championship": TO_FOUR, "house-rule": HOUSE}


def read_sheet(path):
    return vs.playtests(SMALL, path, matches=200)


played = partial(vs.simulate, matches=200, rng=SEED)
SIMULATED = {"method": "simulate", "matches": 200}
FAIR = {"first_seat": "48%..52%"}

#: Seeded and exact answers that a later release must give again.
QUESTIONS = {
    "derived-pure": partial(played, DERIVED, "optimal", "greedy", swap_seats=True),
    "derived-pure-championship": partial(played, SIDE_OUT, "optimal", "never"),
    "derived-pure-house-rule": partial(played, HOUSE, "optimal", "rulebook"),
    "derived-pure-best-of": partial(played, RULES["best-of"], "greedy", "stay"),
    "derived-coins": partial(played, DERIVED, vs.with_mistakes("optimal", 0.2), "random", swap_seats=True),
    "derived-coins-championship": partial(played, SIDE_OUT, "random", vs.with_mistakes("optimal", 0.2)),
    "derived-coins-secret-choice": partial(played, Penalties(), "optimal", favours_left),
    "derived-sample": partial(vs.sample, HOUSE, "optimal", "greedy", matches=12, rng=SEED),
    "own-game": partial(played, Hog(), Bank(8), "random"),
    "tactician": partial(played, DUEL, "tactician", "greedy", swap_seats=True),
    "tactician-second-edition": partial(played, RULES["duel"], "tactician", "tactician"),
    "exact-trolley": partial(vs.evaluate, RULES["trolley"], "optimal", "greedy"),
    "exact-championship": partial(vs.evaluate, RULES["championship"], "optimal", "random"),
    "exact-championship-costs": partial(vs.evaluate, RULES["championship-costs"], "optimal", "random"),
    "exact-best-of": partial(vs.balance, RULES["best-of"]),
    "exact-house-rule": partial(vs.compare, SMALL, HOUSE),
    "exact-own-phased-game": partial(vs.exploitability, Penalties(), favours_left),
}

#: What was saved with `.save()`.
RESULTS = {
    "result": QUESTIONS["derived-coins"],
    "result-exact": partial(vs.evaluate, HOUSE, "optimal", "greedy"),
    "result-best-of": QUESTIONS["derived-pure-best-of"],
    "result-own-game": QUESTIONS["own-game"],
    "result-coach": partial(played, DUEL, "coach", "tactician"),
    "solution": partial(vs.solve, HOUSE),
    "solution-secret-choice": partial(vs.solve, Penalties()),
    "balance": partial(vs.balance, TO_FOUR, metrics=["margin", "decisions"], seconds_per_round=PACE, rng=SEED),
    "balance-coach": partial(vs.balance, DUEL, "coach", matches=200, rng=SEED),
    "comparison": partial(vs.compare, SMALL, HOUSE, rng=SEED, **SIMULATED),
    "sweep": partial(vs.sweep, DERIVED, {"target": [0, 4, 5]}, metrics=["blowout"]),
    "tuning": partial(vs.tune, DERIVED, {"target": [4, 5, 6]}, goals=FAIR, rng=SEED, **SIMULATED),
    "tournament": partial(vs.tournament, DERIVED, ["stay", "greedy", "optimal"], rng=SEED, **SIMULATED),
    "verdict": partial(vs.check, DERIVED, GOALS, seconds_per_round=PACE),
    "verdict-default-brief": partial(vs.check, TO_FOUR),
    "suggestions": partial(vs.suggest, DERIVED, FAIR, only=["start", "target"], answers=2, budget=12),
    "playtests": partial(read_sheet, STORED / "sheet.csv"),
    "grade": partial(vs.grade, HOUSE, a="rulebook", b="random", rng=SEED),
}

#: Jobs that were stopped half-way. Each takes `rng` and `checkpoint`, and a run takes `matches` too.
run = partial(vs.simulate, matches=200, threads=1)
RUNS = {
    "derived-pure": partial(run, DERIVED, "optimal", "greedy"),
    "derived-coins": partial(run, DERIVED, vs.with_mistakes("optimal", 0.2), "random", swap_seats=True),
    "best-of": partial(run, RULES["best-of"], "greedy", "stay"),
    "own-house-rule": partial(run, HOUSE, "optimal", "greedy"),
    "own-phased-game": partial(run, Penalties(), "optimal", favours_left),
    "own-game": partial(run, Hog(), Bank(8), "random"),
    "duel-no-policy": partial(run, DUEL),
}
COACHED = {
    "coach": partial(run, DUEL, "coach", "tactician"),
    "coach-quick": partial(run, DUEL, QUICK_COACH, QUICK_COACH),
}
studied = {"threads": 1, **SIMULATED}
#: These hold close finishes and blowouts as 0.2.0 counted them.
DRAMAS = {
    "drama-balance": partial(vs.balance, TO_FOUR, **studied),
    "drama-compare": partial(vs.compare, TO_FOUR, TO_FOUR.replace(start=(0, 2)), **studied),
    "drama-best-of": partial(vs.balance, RULES["best-of"], "greedy", **studied),
}
STUDIES = {
    "duel-no-policy-balance": partial(vs.balance, DUEL, **studied),
    "suggest": partial(vs.suggest, DERIVED, FAIR, "greedy", only=["start", "target"], answers=1, budget=8, **studied),
}
#: This one ran to its end.
EXACT_DRAMA = partial(vs.balance, TO_FOUR.replace(start=(0, 2)))

WORDING = "caveat|sentences|reason|problem|notices?|within_noise"
_FREE = f"{WORDING}|words|change|goal|verdict|streams|close_finish|blowout|frame|rules"


def without(keys, data):
    if isinstance(data, dict):
        return {key: without(keys, value) for key, value in data.items() if not re.fullmatch(keys, str(key))}
    return [without(keys, item) for item in data] if isinstance(data, list) else data


def steady(answer):
    """An answer's figures, less those that a later release works out differently: close finishes and blowouts."""
    return without(_FREE, plain(answer))


def tabled(answer):
    """The numbers in an answer's table."""
    return plain(answer.to_frame().select_dtypes("number").reset_index(drop=True))


def counts(result):
    """How many of a result's matches had each final score, and each length."""
    scores = {f"{row.a}-{row.b}": row.chance for row in result.scores.itertuples()}
    lengths = {f"length {length}": chance for length, chance in result.length.to_series().items()}
    return {name: round(chance * result.matches) for name, chance in (scores | lengths).items() if chance}


def seen(found):
    """What was read from a score sheet."""
    variants = {name: [own.matches, own.seen] for name, own in found.variants.items()}
    return steady({"variants": variants, "pace": found.seconds_per_round})


def graded(grade):
    return plain([grade.start, grade.luck, grade.mistakes, grade.result, tabled(grade)])


def first_look(**options):
    """The figures that a search starts from. It is stopped at once, or it would measure them again on fresh dice."""

    def stop(share, best):
        raise KeyboardInterrupt

    return steady(STUDIES["suggest"](on_progress=stop, **options).now)
