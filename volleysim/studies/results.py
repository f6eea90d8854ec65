"""Every kind of result that a study saves, for `load_result`."""

from volleysim.core.study import Study
from volleysim.studies.duel.rebalanced import Rebalanced

__all__ = ["Rebalanced", "Study"]
