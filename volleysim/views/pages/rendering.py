"""The HTML templates, and the tables that notebook views and the report share."""

from __future__ import annotations

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from volleysim.core.game import Game
from volleysim.edits.leaves import data_of, fields_of
from volleysim.views.drawing.chart import Table

_TEMPLATES = Environment(
    loader=PackageLoader("volleysim.views.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_LONGEST_VALUE = 240


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def rules_table(game: Game) -> Table:
    data, changes = data_of(game), game.changes()
    rows = [
        [name + " (changed)" * (name in changes), _worded(data[name]), field.description or ""]
        for name, field in fields_of(game).items()
    ]
    return Table(["rule", "value", "meaning"], rows)


def policies_table(game: Game) -> Table:
    return Table(["policy", "how it plays"], list(game.policies().items()))


def _worded(value: Any) -> str:
    """A field's JSON value for a reader. Cards and the like are listed by name."""
    if isinstance(value, dict):
        return (
            str(value["name"])
            if "name" in value
            else ", ".join(f"{key}: {_worded(entry)}" for key, entry in value.items()) or "none"
        )
    if isinstance(value, list):
        entries = [f"({_worded(entry)})" if isinstance(entry, list) else _worded(entry) for entry in value]
        whole = ", ".join(entries) or "none"
        return (
            whole
            if len(whole) <= _LONGEST_VALUE or len(entries) < 6
            else f"{', '.join(entries[:4])} and {len(entries) - 4} more"
        )
    return "not set" if value is None else str(value)
