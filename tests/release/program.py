"""A user's program, written against release 0.1.0 (commit b85cc24). Like the files beside it, it is never edited."""

from functools import partial

import volleysim as vs
from volleysim.duel import Move

NAMES = [card.name for card in vs.duel.invented_roster()]
QUICK_SET = vs.Skill(name="Quick Set", effects=[vs.Effect(roll="pass", black_dice=0, bonus=2, skips=["block"])])

TROLLEY, CHAMPIONSHIP, DUEL = vs.Trolley(), vs.Championship(), vs.Duel()
SHORT = vs.Trolley(target=6)
TINY = vs.Trolley(target=4, sides=4, offense_dice=3, points={3: 1, 4: 3})
FEW_CARDS = vs.Championship(target=3, skills=["power_spike", "double_block", QUICK_SET], hand_size=2)
RULES = {
    "trolley": TROLLEY,
    "championship": CHAMPIONSHIP,
    "duel": DUEL,
    "house-trolley": vs.Trolley(
        target=9, start=(0, 2), offense_dice=3, defense_dice=3, sides=5, points={2: 1, 4: 4}, derail_count=4
    ).replace(link="needed"),
    "house-championship": FEW_CARDS.replace(
        win_by=2, start=(1, 0), sides=5, reception_dice=4, black_die=(-1, 2, 5), block="point"
    ),
    "dealt-championship": vs.Championship(target=4, hands=(("lucky_shot", "jump_float_serve"), ("setter_dump",))),
    "house-duel": vs.Duel(
        target=7, win_by=2, start=(2, 0), deck={**DUEL.deck, "ouch": 5}, face_up=9, team_size=8, hand_size=3
    ).replace(turn_roll="action"),
    "fixed-duel": vs.Duel(target=6, teams=(NAMES[::3], NAMES[1::3]), reroll_after=2),
}


def keep_distinct(view):
    return tuple(sorted(set(view.dice)))


def stay_when_ahead(view):
    return {view.dice: 3, (): 1} if view.score > view.other_score else view.options[-1]


def spike_when_weak(view):
    if view.roll == "pick":
        return {view.options[0]: 1, view.options[-1]: 2}
    return view.options[1] if view.roll in ("pass", "attack") and view.value <= 6 else None


def bully(view):
    if view.decision == "draft" and view.face_up:
        return max(view.face_up, key=lambda name: view.players[name].serve)
    if view.decision == "contest" and view.ball.losing and Move("roll_again") in view.options:
        return Move("roll_again")
    return vs.policies.Tactician()


FALLIBLE = vs.with_mistakes(None, 0.2)
SIMULATED = {"method": "simulate", "matches": 300, "rng": 3, "threads": 1, "progress": False}


def _seeded():
    """Each built-in against the default, and then with coin flips on both sides, under each set of rules."""
    for name, game in RULES.items():
        matches = 200 if game.name == "duel" else 2000
        for policy in BUILT_INS[game.name] if name == game.name else [None]:
            yield f"{name} {policy}", partial(vs.simulate, game, policy, matches=matches, rng=1)
        yield f"{name} coins", partial(vs.simulate, game, FALLIBLE, "random", matches=matches, rng=2, swap_seats=True)
        yield f"{name} sample", partial(vs.sample, game, "random", matches=4, rng=2**70, swap_seats=True)
        told = str if name == game.name else lambda replay: [step.score for step in replay.steps]
        yield f"{name} replay", lambda game=game, told=told: told(vs.replay(game, rng=0, match=17))
        yield f"{name} replay coins", lambda game=game, told=told: told(vs.replay(game, FALLIBLE, "random", rng=4))


BUILT_INS = {
    "trolley": ["random", "stay", "rulebook", "greedy", "safe", "expected_points", "optimal"],
    "championship": ["never", "random", "eager", "clutch", "threshold", "optimal"],
    "duel": ["random", "greedy", "tactician"],
}

#: Calls whose answers are recorded.
QUESTIONS = dict(_seeded()) | {
    "trolley function": lambda: vs.simulate(SHORT, keep_distinct, "rulebook", matches=2000, rng=5),
    "trolley mix": lambda: vs.simulate(TINY, stay_when_ahead, matches=2000, rng=5),
    "championship function": lambda: vs.simulate(FEW_CARDS, spike_when_weak, "eager", matches=2000, rng=5),
    "duel function": lambda: vs.simulate(DUEL.replace(target=4), bully, "greedy", matches=4, rng=5),
    "duel search": lambda: vs.simulate(RULES["fixed-duel"], vs.policies.Search(budget=20), matches=1, rng=5),
    "trolley exact": lambda: vs.evaluate(RULES["house-trolley"], FALLIBLE, "greedy", swap_seats=True),
    "championship exact": lambda: vs.evaluate(RULES["house-championship"], "clutch", FALLIBLE),
    "values": lambda: {name: vs.solve(game).value for name, game in RULES.items() if game.name != "duel"},
    "equilibrium": lambda: vs.solve(RULES["house-championship"]).equilibrium,
    "leaks": lambda: [vs.exploitability(SHORT, "greedy"), vs.exploitability(FEW_CARDS, "eager")],
    "trolley advice": lambda: vs.trolley.advise(SHORT, offense=(1, 3, 5, 6), defense=(2, 5), score=(2, 3)),
    "defense advice": lambda: vs.trolley.advise(SHORT, kept=(3,), defense=(2, 5)),
    "volley": lambda: vs.trolley.volley(SHORT, "stay", "rulebook"),
    "championship advice": lambda: vs.championship.advise(FEW_CARDS, roll="attack", value=3, hand=["power_spike"]),
    "skill values": lambda: vs.championship.skill_values(FEW_CARDS),
    "draft matrix": lambda: vs.championship.draft_matrix(FEW_CARDS),
    "rally": lambda: vs.championship.rally(FEW_CARDS, "never", "eager"),
    "card values": lambda: vs.duel.card_values(DUEL.replace(target=4), matches=40, rng=0, threads=1),
    "player values": lambda: vs.duel.player_values(DUEL.replace(target=4), "greedy", matches=10, rng=0),
}

#: Calls whose answers are also kept in their own format, where they have one.
KEPT = {
    "result": lambda: vs.simulate(SHORT, FALLIBLE, "greedy", matches=500, rng=6, swap_seats=True),
    "result-exact": lambda: vs.evaluate(FEW_CARDS, "threshold", "random"),
    "result-duel": lambda: vs.simulate(RULES["fixed-duel"], matches=50, rng=6),
    "solution-trolley": lambda: vs.solve(TINY),
    "solution-championship": lambda: vs.solve(FEW_CARDS),
    "replay-trolley": lambda: vs.replay(SHORT, rng=7),
    "replay-championship": lambda: vs.replay(FEW_CARDS, rng=7),
    "replay-duel": lambda: vs.replay(DUEL.replace(target=2), rng=7),
    "balance": lambda: vs.balance(SHORT, "rulebook"),
    "balance-duel": lambda: vs.balance(DUEL.replace(target=4), **SIMULATED),
    "comparison": lambda: vs.compare(FEW_CARDS, FEW_CARDS.replace(win_by=2), **SIMULATED),
    "sweep": lambda: vs.sweep(TINY, {"target": [0, 3], "points.3": [1, 2]}, "greedy", "stay", swap_seats=True),
    "tournament": lambda: vs.tournament(SHORT, {"mine": keep_distinct, "book": "rulebook", "best": None}, **SIMULATED),
    "tuning": lambda: vs.tune(TINY, {"target": range(2, 7)}, {"mean_length": 9, "first_seat": 0.5}, "greedy"),
}

#: Policies, each with its game.
POLICIES = {
    "table-trolley": (TINY, lambda: vs.tabulate(TINY, stay_when_ahead)),
    "table-championship": (FEW_CARDS, lambda: vs.tabulate(FEW_CARDS, spike_when_weak)),
    "optimal-trolley": (TINY, lambda: vs.solve(TINY).policy),
    "optimal-championship": (FEW_CARDS, lambda: vs.solve(FEW_CARDS).policy),
    "response-trolley": (TINY, lambda: vs.best_response(TINY, "greedy")),
    "response-championship": (FEW_CARDS, lambda: vs.best_response(FEW_CARDS, "eager")),
    "cheat-sheet": (TINY, lambda: vs.trolley.cheat_sheet(TINY)),
    "mistakes": (TINY, lambda: vs.with_mistakes(keep_distinct, 0.3)),
    "rulebook": (TINY, lambda: vs.with_mistakes(vs.policies.Rulebook(), 0.1)),
    "threshold": (FEW_CARDS, lambda: vs.policies.Threshold(margin=0.05)),
    "clutch": (FEW_CARDS, lambda: vs.policies.Clutch(within=1)),
    "tactician": (DUEL.replace(target=4), lambda: vs.policies.Tactician(thrift=2, injury=0.5)),
}

#: Jobs that were stopped half-way. Each takes `rng` and `checkpoint`.
JOBS = {
    "simulate": partial(vs.simulate, SHORT, FALLIBLE, "greedy", matches=1000, swap_seats=True, threads=1),
    "simulate-duel": partial(vs.simulate, DUEL.replace(target=4), matches=1000, threads=1),
    "balance": partial(vs.balance, FEW_CARDS, method="simulate", matches=400, threads=1),
    "sweep": partial(vs.sweep, TINY, {"points.3": [1, 2, 3]}, method="simulate", matches=400, threads=1),
    "table": lambda **run: vs.simulate(TINY, vs.tabulate(TINY, stay_when_ahead), matches=1000, threads=1, **run),
    "function-trolley": partial(vs.simulate, TINY, stay_when_ahead, matches=1000, threads=1),
    "function-championship": partial(vs.simulate, FEW_CARDS, spike_when_weak, matches=1000, threads=1),
    "function-duel": partial(vs.simulate, RULES["fixed-duel"].replace(target=1), bully, matches=20),
}

#: Command lines that print JSON. They run in this folder.
COMMANDS = [
    "simulate trolley --set target=6 -a optimal -b greedy --matches 2k --seed 0 --swap-seats --threads 1",
    "simulate stored/house-championship.toml -a eager --exact",
    "simulate trolley --set target=6 -a program.py:keep_distinct -b rulebook -n 500 --seed 1",
    "simulate duel --set roster=stored/roster.xlsx --set deck.ouch=0 -n 50 --seed 0",
    "replay trolley -a optimal -b greedy --seed 0 --match 17",
    "solve trolley --set target=4 --set points={3:1,4:4}",
    "advise trolley --set target=6 --offense 1,3,5,6 --defense 2,5 --score 2,3",
    "advise championship --roll attack --value 3 --hand power_spike --score 2,3",
    "tournament trolley rulebook greedy optimal --set target=6",
    "sweep trolley start=[0,0..2] link=shown,needed --set target=6 -a stay -b rulebook",
    "balance trolley --set target=6 --policy rulebook --method simulate -n 300 --seed 2",
    "compare championship --set win_by=2 --policy never",
    "tune trolley target=3..6 --goal mean_length=4 --goal first_seat=50%",
]
#: Matches at the terminal, in which the person always takes the first choice.
PLAYS = [
    "play trolley --set target=5 --seed 1",
    "play championship --against clutch --seat second --seed 2",
    "play duel --set target=3 --against greedy --seed 3",
]
