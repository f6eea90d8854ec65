"""Simulate, solve and balance three tabletop volleyball games."""

from typing import TYPE_CHECKING

from volleysim._lazy import front_door
from volleysim._version import __version__

if TYPE_CHECKING:
    from volleysim import championship, duel, playtesting, policies, testing, trolley
    from volleysim.analysis import balance, check, compare, suggest, sweep, tournament, tune
    from volleysim.championship import Championship, Effect, Play, Skill
    from volleysim.core.errors import InputError, NotSolvableError, PolicyError, RulesError, VolleysimError
    from volleysim.core.estimates import Distribution, Estimate
    from volleysim.core.policy import restrict, with_mistakes
    from volleysim.core.results import Result
    from volleysim.duel import Duel
    from volleysim.phases.game import PhasedGame
    from volleysim.phases.table import phase
    from volleysim.playtesting import grade, playtests
    from volleysim.running.exact import best_response, evaluate, exploitability, solve, tabulate
    from volleysim.running.simulation import replay, sample, simulate
    from volleysim.series.rules import BestOf
    from volleysim.storage import load_result, load_rules, save_rules
    from volleysim.studies.cheat_sheets import cheat_sheet
    from volleysim.studies.choices import choices
    from volleysim.studies.rounds import round_points
    from volleysim.studies.worth import worth
    from volleysim.trolley import Trolley
    from volleysim.views import report

# Each name is imported on first use, so that `import volleysim` and `volleysim --help` do not wait for Numba.
_SUBMODULES = ("championship", "duel", "playtesting", "policies", "testing", "trolley")
_HOMES = {
    "analysis": ("balance", "check", "compare", "suggest", "sweep", "tournament", "tune"),
    "championship": ("Championship", "Effect", "Play", "Skill"),
    "core.errors": ("InputError", "NotSolvableError", "PolicyError", "RulesError", "VolleysimError"),
    "core.estimates": ("Distribution", "Estimate"),
    "running.exact": ("best_response", "evaluate", "exploitability", "solve", "tabulate"),
    "core.policy": ("restrict", "with_mistakes"),
    "core.results": ("Result",),
    "running.simulation": ("replay", "sample", "simulate"),
    "duel": ("Duel",),
    "phases.game": ("PhasedGame",),
    "phases.table": ("phase",),
    "playtesting": ("grade", "playtests"),
    "series.rules": ("BestOf",),
    "storage": ("load_result", "load_rules", "save_rules"),
    "studies.cheat_sheets": ("cheat_sheet",),
    "studies.choices": ("choices",),
    "studies.rounds": ("round_points",),
    "studies.worth": ("worth",),
    "trolley": ("Trolley",),
    "views": ("report",),
}

__all__ = [
    "BestOf",
    "Championship",
    "Distribution",
    "Duel",
    "Effect",
    "Estimate",
    "InputError",
    "NotSolvableError",
    "PhasedGame",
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
    "cheat_sheet",
    "check",
    "choices",
    "compare",
    "duel",
    "evaluate",
    "exploitability",
    "grade",
    "load_result",
    "load_rules",
    "phase",
    "playtesting",
    "playtests",
    "policies",
    "replay",
    "report",
    "restrict",
    "round_points",
    "sample",
    "save_rules",
    "simulate",
    "solve",
    "suggest",
    "sweep",
    "tabulate",
    "testing",
    "tournament",
    "trolley",
    "tune",
    "with_mistakes",
    "worth",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = front_door(globals(), _HOMES, _SUBMODULES)
