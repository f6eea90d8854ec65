"""What every stored result shares: one versioned JSON envelope, and export as a table."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from volleysim._version import __version__
from volleysim.core.dice import STREAM_VERSION
from volleysim.core.upward import Shown

if TYPE_CHECKING:
    import pandas as pd

RESULT_FORMAT = 1
#: Values of many types by name: an object in JSON, or the fields of a result.
Data: TypeAlias = dict[str, Any]
#: Turns `game.to_data()` back into a game. Only the registry knows every game, so it is handed in.
GameLoader: TypeAlias = Callable[[Data], Any]


def envelope(kind: str, data: Data) -> Data:
    """`data` under the header that says what wrote it."""
    versions = {"volleysim": __version__, "streams": STREAM_VERSION}
    return {"format": RESULT_FORMAT, "kind": kind, "versions": versions, **data}


class Saved(Shown, ABC):
    """A result that `save` writes and `volleysim.load_result` opens."""

    kind: ClassVar[str]

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The main figures as a table."""

    @abstractmethod
    def to_data(self) -> Data:
        """Everything that it holds, as JSON types."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        """The inverse of `to_data`. It may raise KeyError, TypeError or ValueError on damaged data."""

    def to_json(self) -> str:
        """What `save` writes: a line for each top-level key."""
        data = envelope(self.kind, self.to_data())
        lines = (f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in data.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `load_result` opens. A path that ends in .csv or .xlsx gets `to_frame()` instead."""
        from volleysim.files.atomic import write_text
        from volleysim.files.tables import write_table

        if Path(path).suffix.lower() in (".csv", ".xlsx"):
            frame = self.to_frame()
            only_numbered = frame.index.dtype.kind == "i" and not frame.index.name
            frame = frame.reset_index(drop=only_numbered, allow_duplicates=True)
            write_table(path, [str(column) for column in frame.columns], frame.astype(object).values.tolist())
        else:
            write_text(path, self.to_json())
