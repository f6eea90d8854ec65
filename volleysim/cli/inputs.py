"""From the words on a command line to games, policies and the fields to vary."""

from __future__ import annotations

import os
import sys
import traceback
import zlib
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import volleysim as vs
from volleysim.cli import values
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, PolicyError, VolleysimError, unknown
from volleysim.files.paths import as_path
from volleysim.files.text import read_bytes
from volleysim.registry import GAMES, built_in_name, game_class

if TYPE_CHECKING:
    from volleysim.core.game import Game
    from volleysim.core.policy import PolicyLike

#: The files that the command in hand reads. What it finds must not replace one.
files_in_use: list[str | None] = []


def game_of(name: str, settings: Iterable[str] | None = None) -> Game:
    """A built-in game, a rules file, `file.py:Class` or `file.py:rules.toml`, with each `path=value` applied."""
    if built_in_name(name):
        game = game_class(name)()  # type: ignore[call-arg]
    elif ".py:" in name or name.endswith(".py"):
        game = _own_game(name)
    elif as_path(name).suffix.lower() in (".csv", ".xlsx", ".ods", ".xls"):
        raise InputError(f"{name} is not a rules file. If it is a roster, write: duel --set roster={name}")
    elif os.path.exists(name) or as_path(name).suffix or "/" in name:
        game = _stored_game(name)
    else:
        raise InputError(f"{unknown('game', name, GAMES)} GAME may also be a rules file.")
    return changed(game, settings or ())


def _stored_game(path: str) -> Game:
    files_in_use.append(path)
    return vs.load_rules(path)


def _own_game(reference: str) -> Game:
    from volleysim.core.game import Game

    def is_game_class(value: object) -> bool:
        return isinstance(value, type) and issubclass(value, Game)

    file, _, name = reference.partition(".py:")
    if not name:
        file = reference.removesuffix(":")
        defined = vars(_module(file, InputError))
        own = [
            key for key, value in defined.items() if is_game_class(value) and value.__module__ == defined["__name__"]
        ]
        raise InputError(f"name the class too, as in {file}:{own[-1] if own else 'MyGame'}.")
    if not name.lower().endswith(".toml"):
        found = _defined_in(reference, InputError)
        if not isinstance(game := found() if is_game_class(found) else found, Game):
            raise InputError(f"{reference} is not a game.")
        return game
    _module(f"{file}.py", InputError)
    if built_in_name(stored := (game := _stored_game(name)).to_data()["game"]):
        raise InputError(
            f"{name} holds the stock {game._rules_class().title}, not a class of {file}.py.",
            advice=f'Name the class in it, as in game = "{stored}:MyGame", or leave out {file}.py.',
        )
    return game


def changed(game: Game, settings: Iterable[str]) -> Game:
    """`game` with each `path=value` applied."""
    from volleysim.edits.paths import value_at

    files_in_use.extend(getattr(value_at(game, field), "source", None) for field in game.path_fields)
    changes: dict[str, object] = {}
    for setting in settings:
        path, text = values.named(setting, "--set target=21")
        if names_a_file := plain_name(path) in game.path_fields:
            files_in_use.append(text)
        changes[path] = text if names_a_file else values.value(text)
    return game.replace(**changes) if changes else game


def grid_of(game: Game, arguments: Sequence[str]) -> dict[str, Sequence[Any]]:
    """The values to try at each path, from arguments such as `target=5..40` and `link=shown,needed`."""
    from volleysim.edits.paths import checked_paths, value_at

    if not arguments:
        raise InputError("name at least one field and its values, as in target=5..40 or win_by=1,2.")
    typed, texts = zip(*(values.named(argument, "target=5..40") for argument in arguments), strict=True)
    grid: dict[str, Sequence[Any]] = {}
    for path, text in zip(checked_paths(game, typed), texts, strict=True):
        if path in game.path_fields:
            grid[path] = text.split(",")
            files_in_use.extend(grid[path])
            continue
        tried = values.choices(text)
        if text[0] in "[(" and isinstance(value_at(game, path), int | float | str):
            # For a field that takes one number or word, target=[5,7] can only mean target=5,7.
            tried = [value for entry in tried for value in (entry if isinstance(entry, list) else [entry])]
        grid[path] = tried
    return grid


def policy_of(name: str | None) -> PolicyLike:
    """A built-in's name as it is, or what `file.py:function` stands for."""
    if name is not None and name.endswith(".py"):
        raise PolicyError(f"name the function too, as in {name}:my_policy.")
    return _defined_in(name, PolicyError) if name is not None and ".py:" in name else name


def _defined_in(reference: str, error: type[VolleysimError]) -> Any:
    file, _, name = reference.rpartition(":")
    defined = vars(_module(file, error))
    if name not in defined:
        public = [name for name, value in defined.items() if callable(value) and not name.startswith("_")]
        raise error(f"{file}: {unknown('name', name, public)}")
    return defined[name]


def _module(file: str, error: type[VolleysimError]) -> ModuleType:
    """Run a user's Python file as `python file.py` would, except that it is not `__main__`."""
    import cloudpickle

    source, path = read_bytes(file), Path(os.path.abspath(as_path(file)))
    name = f"_volleysim_script_{zlib.crc32(source):x}"
    if getattr(sys.modules.get(name), "__file__", None) == str(path):  # A second run would make its classes anew.
        return sys.modules[name]
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path))))
    module.__file__ = str(path)
    sys.modules[name] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except BaseException as problem:
        del sys.modules[name]
        if isinstance(problem, KeyboardInterrupt):
            raise
        if isinstance(problem, SyntaxError):
            raise error(f"{file}, line {problem.lineno}: {problem.msg}.") from None
        lines = [frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == str(path)]
        raise error(f"{file}, line {lines[-1] if lines else 1}: {type(problem).__name__}: {problem}") from None
    cloudpickle.register_pickle_by_value(module)  # The workers of a cluster do not have the file.
    return module
