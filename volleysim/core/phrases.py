"""How a game words one of its fields. `volleysim.edits.words` fills the phrases in."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Phrase(NamedTuple):
    """Its texts may hold `{card}`, `{key}` (the path's last word) and, in `says`, `{old}` and `{new}`.

    `{new:points}` counts, as in "1 point" and "3 points", and `{old:d}` takes a missing entry as 0.
    """

    label: str = ""
    #: A text, one for each new value, or a function of the old value, the new, and the card or game that has it.
    says: str | Mapping[Any, str] | Callable[[Any, Any, Any], str] = ""
    help: str = ""
