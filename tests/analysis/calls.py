"""One small call of each workbench function, for the tests that hold for them all."""

import volleysim as vs

CALLS = {
    "balance": lambda game, policy, **options: vs.balance(game, policy, **options),
    "comparison": lambda game, policy, **options: vs.compare(game, game.replace(target=11), policy, **options),
    "sweep": lambda game, policy, **options: vs.sweep(game, {"target": [0, 8, 9, 10]}, policy, "random", **options),
    "tournament": lambda game, policy, **options: vs.tournament(game, [policy, "random", "optimal"], **options),
    "tuning": lambda game, policy, **options: vs.tune(game, {"target": [0, 8, 9, 10]}, {"skill": 1}, policy, **options),
}
