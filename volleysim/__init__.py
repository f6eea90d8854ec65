"""Simulate, solve and balance three tabletop volleyball games."""

from importlib import import_module
from typing import TYPE_CHECKING

from volleysim import _moved  # noqa: F401
from volleysim._version import __version__

if TYPE_CHECKING:
    from volleysim import championship, duel, policies, trolley
    from volleysim.analysis import balance, compare, sweep, tournament, tune
    from volleysim.championship import Championship, Effect, Play, Skill
    from volleysim.core.errors import InputError, NotSolvableError, PolicyError, RulesError, VolleysimError
    from volleysim.core.estimates import Distribution, Estimate
    from volleysim.core.policy import with_mistakes
    from volleysim.core.results import Result
    from volleysim.duel import Duel
    from volleysim.running.exact import best_response, evaluate, exploitability, solve, tabulate
    from volleysim.running.simulation import replay, sample, simulate
    from volleysim.storage import load_result, load_rules, save_rules
    from volleysim.trolley import Trolley
    from volleysim.views import report

# Each name is imported on first use, so that `import volleysim` and `volleysim --help` do not wait for Numba.
_SUBMODULES = ("championship", "duel", "policies", "trolley")
_HOMES = {
    "analysis": ("balance", "compare", "sweep", "tournament", "tune"),
    "championship": ("Championship", "Effect", "Play", "Skill"),
    "core.errors": ("InputError", "NotSolvableError", "PolicyError", "RulesError", "VolleysimError"),
    "core.estimates": ("Distribution", "Estimate"),
    "core.exact": ("best_response", "evaluate", "exploitability", "solve", "tabulate"),
    "core.policy": ("with_mistakes",),
    "core.results": ("Result",),
    "core.simulation": ("replay", "sample", "simulate"),
    "duel": ("Duel",),
    "storage": ("load_result", "load_rules", "save_rules"),
    "trolley": ("Trolley",),
    "views": ("report",),
}

__all__ = [
    "Championship",
    "Distribution",
    "Duel",
    "Effect",
    "Estimate",
    "InputError",
    "NotSolvableError",
    "Play",
    "PolicyError",
    "Result",
    "RulesError",
    "Skill",
    "Trolley",
    "VolleysimError",
    "__version__",
    "balance",
    "best_response",
    "championship",
    "compare",
    "duel",
    "evaluate",
    "exploitability",
    "load_result",
    "load_rules",
    "policies",
    "replay",
    "report",
    "sample",
    "save_rules",
    "simulate",
    "solve",
    "sweep",
    "tabulate",
    "tournament",
    "trolley",
    "tune",
    "with_mistakes",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"volleysim.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"volleysim.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'volleysim' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
