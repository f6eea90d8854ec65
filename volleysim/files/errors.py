"""The two errors that the ground floor needs. The rest of the family is in `volleysim.core.errors`."""


class VolleysimError(ValueError):
    """The base of every error that volleysim raises for bad input. Its message is its cause, then any advice."""

    def __init__(self, *cause: object, advice: str = "") -> None:
        super().__init__(*([f"{cause[0]} {advice}"] if advice else cause))
        #: What to do about it.
        self.advice = advice

    @property
    def cause(self) -> str:
        """What went wrong, without the advice."""
        return str(self).removesuffix(self.advice).rstrip()


class InputError(VolleysimError):
    """An argument or a file cannot be used."""
