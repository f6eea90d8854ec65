"""The designer's workbench. It knows games only through the protocol in `volleysim.core`."""

from volleysim.analysis.balancing import Balance, balance
from volleysim.analysis.comparison import Comparison, compare
from volleysim.analysis.metrics import METRICS, Metric
from volleysim.analysis.sweeps import Sweep, sweep
from volleysim.analysis.tournaments import Tournament, tournament
from volleysim.analysis.tuning import Tuning, tune
from volleysim.analysis.variants import Variant

__all__ = [
    "METRICS",
    "Balance",
    "Comparison",
    "Metric",
    "Sweep",
    "Tournament",
    "Tuning",
    "Variant",
    "balance",
    "compare",
    "sweep",
    "tournament",
    "tune",
]
