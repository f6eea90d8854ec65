"""The errors that bad input raises, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches

from volleysim.files.errors import InputError, VolleysimError

__all__ = ["InputError", "NotSolvableError", "PolicyError", "RulesError", "VolleysimError", "under", "unknown"]

_LONGEST_NAME = 80


class RulesError(VolleysimError):
    """The rules are invalid, or a match under them does not end."""


class PolicyError(VolleysimError):
    """A policy is unknown, misbehaves, or leads to a match that cannot end."""


class NotSolvableError(VolleysimError):
    """The question has no exact answer within the limits. `simulate` can estimate it."""


def under(path: str, error: Exception) -> RulesError:
    """What a part of the rules raised, as an error of the rules that have it at `path`."""
    if not isinstance(error, VolleysimError):
        return RulesError(error, field=path)
    field = ".".join(filter(None, [path, error.field]))
    return RulesError(error.problem, field=field, place=error.place, advice=error.advice, usage=error.usage)


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not among `known`, with the likeliest fix."""
    choices, typed = list(known), str(name)
    typed = typed if len(typed) <= _LONGEST_NAME else typed[:_LONGEST_NAME] + "…"
    close = get_close_matches(typed.casefold(), choices, n=1)
    fix = f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(choices) or '(there are none)'}."
    return f'unknown {kind} "{typed}". {fix}'
