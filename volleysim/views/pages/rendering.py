"""The HTML templates, and the tables that notebook views and the report share."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from volleysim.core.game import Game
from volleysim.edits.labels import Labels
from volleysim.edits.leaves import data_of, fields_of
from volleysim.views.drawing.chart import TextTable

_TEMPLATES = Environment(
    loader=PackageLoader("volleysim.views.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_LONGEST_VALUE = 240


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def rules_table(game: Game, labels: Labels | None = None) -> TextTable:
    """With the fields' names, or with `labels` in their place."""
    data, changes, rows = data_of(game), game.changes(), []
    for name, field in fields_of(game).items():
        label, meaning = (
            (labels.of(name), labels.reword(field.description or "")) if labels else (name, field.description)
        )
        value = labels.reword(_worded(data[name])) if labels else _worded(data[name])
        rows.append([f"{label} (changed)" if name in changes else label, value, meaning or ""])
    return TextTable(["rule", "value", "meaning"], rows)


def policies_table(game: Game) -> TextTable:
    return TextTable(["policy", "how it plays"], list(game.policies().items()))


def _worded(value: object) -> str:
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
