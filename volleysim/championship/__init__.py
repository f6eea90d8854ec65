"""Volleyball World Championship: a dice game of rallies and skill cards."""

from volleysim.championship.rules import Championship
from volleysim.championship.skills import Effect, Play, Skill
from volleysim.championship.studies.advice import advise
from volleysim.championship.studies.questions import draft_matrix, rally, skill_values

__all__ = ["Championship", "Effect", "Play", "Skill", "advise", "draft_matrix", "rally", "skill_values"]
