"""The two errors that the ground floor needs. The rest of the family is in `volleysim.core.errors`."""

from typing import Self


class VolleysimError(ValueError):
    """The base of every error that volleysim raises for bad input.

    Its message is worded for Python and the command line. A page words it afresh from the parts.
    """

    def __init__(self, problem: object = "", *, field: str = "", place: str = "", advice: str = "", usage: str = ""):
        #: What is wrong, such as "must be at least 1, not 0."
        self.problem = str(problem)
        #: What it is wrong with: a dotted path into the rules, or the name of an argument or a metric. Or nothing.
        self.field = field
        #: The file that it is in, or nothing.
        self.place = place
        #: What to do about it.
        self.advice = advice
        #: Further advice that names an argument or an option, which a page does not have.
        self.usage = usage
        super().__init__(" ".join(filter(None, [self.cause, advice, usage])))

    @property
    def cause(self) -> str:
        """What went wrong, without the advice."""
        return self.about(self.field)

    def about(self, subject: str) -> str:
        """The cause, with other words for the field."""
        joint = " " if self.problem.startswith(("must ", "is ")) else ": "
        said = f"{subject}{joint}{self.problem}" if subject else self.problem
        return f"{self.place}: {said}" if self.place else said

    def within(self, place: object) -> Self:
        """The same error, as found in this file."""
        places = f"{place}: {self.place}" if self.place else str(place)
        return type(self)(self.problem, field=self.field, place=places, advice=self.advice, usage=self.usage)


class InputError(VolleysimError):
    """An argument or a file cannot be used."""
