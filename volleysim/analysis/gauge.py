"""Goes as soon as the studio imports `checked_pace` from metric_set."""

from volleysim.analysis.metric_set import checked_pace

__all__ = ["checked_pace"]
