"""What happened at the table, beside the model: score sheets, and the grading of single matches."""

from volleysim.playtesting.findings import Playtests
from volleysim.playtesting.grading import Grade, grade
from volleysim.playtesting.judging import playtests
from volleysim.playtesting.writing import add_match, blank_sheet

__all__ = ["Grade", "Playtests", "add_match", "blank_sheet", "grade", "playtests"]
