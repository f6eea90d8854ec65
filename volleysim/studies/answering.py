"""A game's studies, each of which follows the rules or says why it cannot."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.study import Study


def answered(
    game: Any, wanted: Mapping[str, tuple[str, Callable[[Any, str], Study]]], progress: bool | None
) -> dict[str, Study]:
    """`wanted` has, by name, a question and what answers it."""
    import pandas as pd

    found = {}
    with Progress(progress, len(wanted), game.title, "studies") as bar:
        for name, (question, answer) in wanted.items():
            try:
                found[name] = answer(game, question)
            except NotSolvableError as error:
                why = pd.DataFrame(
                    {"why": [error.cause[:1].upper() + error.cause[1:]]}, index=pd.Index([question], name="question")
                )
                found[name] = Study(
                    question=question, title="This study does not apply to these rules", table=why, chart="table"
                )
            bar.advance()
    return found
