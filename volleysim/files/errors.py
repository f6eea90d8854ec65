"""The two errors that the ground floor needs. The rest of the family is in `volleysim.core.errors`."""


class VolleysimError(ValueError):
    """The base of every error that volleysim raises for bad input."""


class InputError(VolleysimError):
    """An argument or a file cannot be used."""
