"""Trolley Volley: a dice game of runs and re-rolls."""

from volleysim.trolley.rules import Trolley

__all__ = ["Trolley"]
