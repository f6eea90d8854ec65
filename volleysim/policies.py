"""Every game's heuristics, as classes. An instance can stand wherever a policy's name can."""

from volleysim.championship.policies import Clutch, Eager, Never, Threshold
from volleysim.core.policy import Greedy, Optimal, Policy, Random
from volleysim.duel.policies import Coach, Search, Tactician
from volleysim.trolley.policies import ExpectedPoints, Rulebook, Safe, Stay

__all__ = [
    "Clutch",
    "Coach",
    "Eager",
    "ExpectedPoints",
    "Greedy",
    "Never",
    "Optimal",
    "Policy",
    "Random",
    "Rulebook",
    "Safe",
    "Search",
    "Stay",
    "Tactician",
    "Threshold",
]
