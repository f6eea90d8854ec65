"""Rules files and saved results. Loading never runs code."""

from __future__ import annotations

import json
import os
import textwrap
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, RulesError, VolleysimError, unknown
from volleysim.core.game import Game, checked_game
from volleysim.core.saved import RESULT_FORMAT, Data, Saved
from volleysim.edits.leaves import data_of, fields_of
from volleysim.edits.paths import SETS
from volleysim.files import toml
from volleysim.files.atomic import write_text
from volleysim.files.paths import PathLike, as_path
from volleysim.files.text import MEGABYTE, assumed_encoding, read_text
from volleysim.registry import built_in_name, game_class, subclasses
from volleysim.series.rules import BestOf

RULES_FORMAT = 1
MAX_RULES_FILE = 1 * MEGABYTE
MAX_RESULT_FILE = 50 * MEGABYTE

#: An empty list takes twenty times more memory than it does in the file.
_MAX_LISTS = 2_000_000


def load_rules(path: PathLike, *, encoding: str | None = None) -> Game:
    """The game in a TOML rules file. A field that the file leaves out has its published value.

    `encoding`, such as "cp1251", holds for the file and for any roster that it names, where they are not Unicode.
    """
    with assumed_encoding(encoding):
        return rules_from_text(read_text(path, MAX_RULES_FILE), path, as_path(path).parent)


def rules_from_text(text: str, name: PathLike, folder: Path | None = None) -> Game:
    """The game in a rules file's text. With no `folder` for its paths, it may not name another file."""
    document = toml.parse(text, name)
    try:
        fields = _by_plain_name(document)
        _check_format(fields.pop("format", RULES_FORMAT), RULES_FORMAT)
        return _game(fields, folder)
    except VolleysimError as error:
        raise type(error)(f"{name}: {error.cause}", advice=error.advice, usage=error.usage) from None


def save_rules(game: Game, path: PathLike) -> None:
    """Write a commented rules file that `load_rules` opens."""
    write_text(path, rules_text(game))


def rules_text(game: Game, files: Mapping[str, str] | None = None) -> str:
    """A rules file. `files` gives a path to stand in for a field's value.

    Every field is written, so the file means the same even if a later release changes a default.
    """
    data = checked_game(game).to_data() | data_of(game) | dict(files or {})
    heading = f"{game.title}. {game.caveat()}".rstrip()
    if built_in_name(data["game"]) is None:
        heading += f" These rules are for the class {game._rules_class().__name__}, which must be imported first."
    blocks = [f"{_comment(heading)}{toml.assignment('game', data['game'])}\nformat = {RULES_FORMAT}"]
    if data["target"] is None:
        data["target"] = "none"
    for name, field in fields_of(game).items():
        if data[name] is None and field.default is not None:
            raise RulesError(f"{name} is None, which a rules file cannot say.")
        setting = f"# {name} is not set." if data[name] is None else toml.assignment(name, data[name])
        blocks.append(_comment(field.description or "") + "".join(dict.fromkeys(_legend(field.annotation))) + setting)
    return "\n\n".join(blocks) + "\n"


def _legend(annotation: Any, seen: tuple[Any, ...] = ()) -> Iterator[str]:
    """A comment for each field of the cards that a field holds, indented by its depth."""
    for name, field in getattr(annotation, "model_fields", {}).items() if annotation not in seen else ():
        if field.description:
            yield _comment(f"{name}: {field.description}", "  " * (len(seen) + 1))
        yield from _legend(field.annotation, (*seen, annotation))
    for argument in get_args(annotation):
        yield from _legend(argument, seen)


def _comment(text: str, indent: str = "") -> str:
    lines = textwrap.wrap(text, toml.WIDTH - 2, initial_indent=indent, subsequent_indent=indent and f"{indent}    ")
    return "".join(f"# {line}\n" for line in lines)


def load_result(path: PathLike, *, encoding: str | None = None) -> Any:
    """What `.save(path)` wrote: a result, a solution, or an answer from the workbench."""
    with assumed_encoding(encoding):
        data = _json(path)
    try:
        _check_format(data["format"], RESULT_FORMAT)
        result = _kind(data["kind"]).from_data(data, partial(_game, folder=as_path(path).parent))
        # Damage must show now, and not when a figure is first asked for.
        repr(result), result.to_json()
    except VolleysimError as error:
        raise InputError(f"{path}: {error.cause}", advice=error.advice) from None
    except KeyError as error:
        raise InputError(f"{path} is damaged: {error} is missing.") from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    return result


def _json(path: PathLike) -> Data:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    text = read_text(path, MAX_RESULT_FILE)
    stranger = InputError(f"{path} is not a saved result. Only the JSON that .save() or --json writes can be loaded.")
    if not text.lstrip().startswith("{"):
        raise stranger
    if text.count("[") + text.count("{") > _MAX_LISTS:
        raise InputError(f"{path} has more than {_MAX_LISTS:,} lists and tables (the limit).")
    try:
        data: Data = json.loads(text, parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: the JSON is damaged or cut short ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is damaged: it holds a number or a list that no result has.") from None
    if "format" not in data:
        raise stranger
    return data


def _kind(name: object) -> type[Saved]:
    # Importing a kind of result is what makes it known. Rules files do not wait for these.
    from volleysim import analysis, playtesting  # noqa: F401
    from volleysim.studies import results  # noqa: F401

    kinds = {kind.kind: kind for kind in subclasses(Saved) if "kind" in vars(kind)}  # type: ignore[type-abstract]
    if isinstance(name, str) and name in kinds:
        return kinds[name]
    if name == "checkpoint":
        raise InputError("this is a checkpoint, not a result. Run the same job with it to finish the work.")
    raise InputError(unknown("kind of result", name, kinds))


def _check_format(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"format must be a whole number such as {newest}, not {version!r:.40}.")
    if version > newest:
        raise InputError(
            f"format {version} is newer than format {newest}, which this release reads. Upgrade volleysim."
        )


def _by_plain_name(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under their names in the package's spelling, so that "Win By" is `win_by`."""
    plain: dict[str, Any] = {}
    for name, value in fields.items():
        if plain_name(name) in plain:
            raise RulesError(f"{plain_name(name)} is set twice.")
        plain[plain_name(name)] = value
    return plain


def _game(data: Data, folder: Path | None) -> Game:
    """The inverse of `Game.to_data`. Paths are relative to `folder`."""
    fields = dict(data)
    if "game" not in fields:
        raise RulesError("it does not name its game.", advice='Add a first line such as game = "trolley".')
    rules = game_class(fields.pop("game"))
    for name in rules.path_fields:
        if isinstance(fields.get(name), str):
            if folder is None:
                raise RulesError(f"{name} names another file.", advice="Leave that line out, and give the file itself.")
            fields[name] = _beside(folder, fields[name])
    sets = 1 if SETS in rules.model_fields else fields.pop(SETS, 1)
    if strangers := [name for name in fields if name not in rules.model_fields]:
        raise rules._no_such_field(strangers[0], [*rules.model_fields, SETS])
    game: Game = BestOf(rules(**fields), sets)
    return game


def _beside(folder: Path, path: str) -> Path:
    as_written = folder / as_path(path)
    # A rules file from Windows separates folders with backslashes.
    return as_written if os.path.exists(as_written) else folder / as_path(path.replace("\\", "/"))
