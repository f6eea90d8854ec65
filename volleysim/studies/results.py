"""Every kind of result that a study saves, for `load_result`."""

from volleysim.core.study import Study
from volleysim.studies.cheat_sheets import CheatSheet
from volleysim.studies.choices import Choices
from volleysim.studies.duel.rebalanced import Rebalanced
from volleysim.studies.rounds import RoundPoints

__all__ = ["CheatSheet", "Choices", "Rebalanced", "RoundPoints", "Study"]
