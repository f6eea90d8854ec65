"""The designer's workbench. It knows games only through the protocol in `volleysim.core`."""

from volleysim.analysis.balancing import Balance, balance
from volleysim.analysis.checking import Verdict, check
from volleysim.analysis.comparison import Comparison, compare
from volleysim.analysis.fixes.answers import Answer, Suggestions
from volleysim.analysis.fixes.suggesting import suggest
from volleysim.analysis.goals import Goal
from volleysim.analysis.metric_set import metrics_of
from volleysim.analysis.metrics import ALL_METRICS, METRICS, Metric
from volleysim.analysis.sweeps import Sweep, sweep
from volleysim.analysis.tournaments import Tournament, tournament
from volleysim.analysis.tuning import Tuning, tune
from volleysim.analysis.variants import Variant

__all__ = [
    "ALL_METRICS",
    "METRICS",
    "Answer",
    "Balance",
    "Comparison",
    "Goal",
    "Metric",
    "Suggestions",
    "Sweep",
    "Tournament",
    "Tuning",
    "Variant",
    "Verdict",
    "balance",
    "check",
    "compare",
    "metrics_of",
    "suggest",
    "sweep",
    "tournament",
    "tune",
]
