"""Trolley Volley: a dice game of runs and re-rolls."""

from volleysim.trolley.rules import Trolley
from volleysim.trolley.studies.cheat_sheets import cheat_sheet
from volleysim.trolley.studies.questions import advise, volley

__all__ = ["Trolley", "advise", "cheat_sheet", "volley"]
