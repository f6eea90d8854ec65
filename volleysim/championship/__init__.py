"""Volleyball World Championship: a dice game of rallies and skill cards."""

from typing import TYPE_CHECKING

from volleysim._lazy import front_door
from volleysim.championship.rules import Championship
from volleysim.championship.skills import Effect, Play, Skill

if TYPE_CHECKING:
    from volleysim.studies.championship.advice import advise
    from volleysim.studies.championship.cards import skill_values
    from volleysim.studies.championship.questions import draft_matrix, rally
else:
    __getattr__, __dir__ = front_door(
        globals(),
        {
            "studies.championship.advice": ("advise",),
            "studies.championship.cards": ("skill_values",),
            "studies.championship.questions": ("draft_matrix", "rally"),
        },
    )

__all__ = ["Championship", "Effect", "Play", "Skill", "advise", "draft_matrix", "rally", "skill_values"]
