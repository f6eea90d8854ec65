"""Trolley Volley: a dice game of runs and re-rolls."""

from typing import TYPE_CHECKING

from volleysim._lazy import front_door
from volleysim.trolley.rules import Trolley

if TYPE_CHECKING:
    from volleysim.studies.cheat_sheets import cheat_sheet
    from volleysim.studies.trolley.questions import advise, volley
else:
    __getattr__, __dir__ = front_door(
        globals(), {"studies.cheat_sheets": ("cheat_sheet",), "studies.trolley.questions": ("advise", "volley")}
    )

__all__ = ["Trolley", "advise", "cheat_sheet", "volley"]
