"""The options that say how a workbench function does its work. They are spelt out here, and `Measurer` reads them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec, TypeAlias, TypedDict, TypeVar

from volleysim.core.dice import Rng
from volleysim.core.executors import ExecutorLike
from volleysim.core.progress import hushable
from volleysim.files.paths import PathLike

P = ParamSpec("P")
T = TypeVar("T")
Method: TypeAlias = Literal["auto", "exact", "simulate"]


class RunOptions(TypedDict, total=False):
    """Keyword Args:
    method: "auto" is exact where the game allows it and simulates otherwise. "exact" and "simulate" insist.
    matches: How many to play for each pairing that is simulated. None is the default of `simulate`.
    precision: Play each pairing only until its win rate is known this closely. `matches` is then the most.
    rng: The seed, on which every pairing plays. It and the rest are as for `simulate`.
    """

    method: Method
    matches: int | None
    precision: float | None
    rng: Rng
    threads: int | None
    executor: ExecutorLike
    progress: bool | None
    checkpoint: PathLike | None


def takes_run_options(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that ends in `**options: Unpack[RunOptions]`: `help` lists them, and no others are taken."""
    declared, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    options = [
        inspect.Parameter(name, keyword, default="auto" if name == "method" else None, annotation=kind.__forward_arg__)
        for name, kind in RunOptions.__annotations__.items()
    ]
    signature = declared.replace(parameters=[*list(declared.parameters.values())[:-1], *options])

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if strangers := sorted(keywords.keys() - signature.parameters.keys()):
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {strangers[0]!r}")
        return function(*arguments, **keywords)

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__doc__ = f"{inspect.getdoc(function)}\n\n" + str(inspect.getdoc(RunOptions)).replace("\n", "\n    ")
    return hushable(call)
