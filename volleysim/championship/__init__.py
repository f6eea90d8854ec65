"""Volleyball World Championship: a dice game of rallies and skill cards."""

from volleysim.championship.rules import Championship
from volleysim.championship.skills import Effect, Play, Skill

__all__ = ["Championship", "Effect", "Play", "Skill"]
