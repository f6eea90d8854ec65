"""Saved variants: keeping them, going back to them, and setting them side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple
from functools import partial

from nicegui import ui

from volleysim.analysis import ALL_METRICS, Balance
from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game
from volleysim.edits.changes import from_published, told
from volleysim.storage import rules_text
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.shelf import Variant
from volleysim.studio.transfers import slug
from volleysim.studio.work import questions

SIDE_BY_SIDE = "side by side"
#: No variant has this name, since it starts with a space.
_NOW = " The rules now"


def saver(view: View) -> Callable[[], None]:
    """What opens the dialog that saves a variant."""
    dialog = ui.dialog()

    def save(name: ui.input, notes: ui.input) -> None:
        try:
            kept = view.desk.shelf.save(view.desk.game, name.value or "", notes.value or "")
        except VolleysimError as error:
            name.error = str(error)
            return
        dialog.close()
        parts.tell(f'Saved "{kept}".')
        view.desk.tell()

    def ask() -> None:
        dialog.clear()
        with dialog, box("sheet"):
            words("Save these rules as a variant", tag="h2")
            name, notes = parts.entry("Name", validation={}).props("autofocus"), parts.entry("Notes, if any")
            for each in name, notes:
                each.on("keydown.enter", partial(save, name, notes))
            with box("bar"):
                button("Save", partial(save, name, notes), main=True)
                button("Not now", dialog.close)
        dialog.open()

    return ask


def download_rules(game: Game, name: str) -> None:
    try:
        ui.download.content(rules_text(game).encode(), f"{slug(name) or 'rules'}.toml")
    except VolleysimError as error:
        parts.tell(str(error), trouble=True)


def variants_panel(view: View) -> None:
    desk = view.desk
    left_out: set[str] = desk.settings.setdefault("left out", set())

    def chosen() -> dict[str, Game]:
        saved = {each.name: each.game for each in desk.shelf.variants() if each.game and each.name not in left_out}
        return {_NOW: desk.game} | saved

    def basis() -> object:
        return chosen(), desk.policy, desk.pace

    def compare() -> None:
        desk.start(SIDE_BY_SIDE, partial(questions.side_by_side, chosen(), desk.policy, desk.pace), basis())
        desk.tell()

    def listing() -> None:
        variants = desk.shelf.variants()
        if not variants:
            words('No variants yet. "Save variant" keeps the rules as they are now, under a name.', "stale")
        for variant in variants:
            _variant(view, variant, left_out)

    view.watch(desk.shelf.variants, listing)
    with box("bar"):
        view.enable(button("Compare side by side", compare, main=True), lambda: len(chosen()) > 1)
        words(f"They are ordinary rules files, in {desk.shelf.folder}", "note")
    view.progress(SIDE_BY_SIDE, "Comparing")
    view.outcome(SIDE_BY_SIDE, basis, partial(_side_by_side, view))


def _variant(view: View, variant: Variant, left_out: set[str]) -> None:
    desk, (name, notes, _, game, problem) = view.desk, variant

    def include(wanted: bool) -> None:
        left_out.discard(name) if wanted else left_out.add(name)
        desk.tell()

    def remove() -> None:
        try:
            desk.shelf.remove(variant)
        except VolleysimError as error:
            parts.tell(str(error), trouble=True)
        else:
            parts.tell(f'The file of "{name}" is now in the folder "removed".')
        desk.tell()

    with box("variant"):
        with box("spring"):
            if game is None:
                words(name, tag="h3")
                parts.problem(problem)
            else:
                tick = ui.checkbox(name, on_change=lambda event: include(event.value), value=name not in left_out)
                view.follow(tick.props("dense"), lambda: name not in left_out, tick.set_value)
                parts.notes([f"{told(from_published(game)) or 'The published rules'}."])
            if notes:
                words(notes, "remark")
        if game is not None:
            button("Open", partial(desk.take, game), label=f"Open {name}")
            button("As baseline", partial(desk.take_baseline, game), label=f"Use {name} as the baseline")
            button("Download", partial(download_rules, game, name), label=f"Download {name}")
        button("Remove", remove, label=f"Remove {name}")


def _side_by_side(view: View, found: dict[str, Balance]) -> None:
    balances = list(found.values())
    metrics = {name: ALL_METRICS[name] for name in balances[0].metrics}
    rows = [
        [metric.label, *(metric.format(each.metrics[name]) for each in balances)] for name, metric in metrics.items()
    ]
    parts.table(["", *map(str.strip, found)], [*rows, ["Both sides play", *(each.policy for each in balances)]])
    parts.notes(dict.fromkeys(caveat for each in balances for caveat in each.caveats))
    data = [
        [variant.strip(), each.policy, name, *astuple(figure)]
        for variant, each in found.items()
        for name, figure in each.metrics.items()
    ]
    header = ["variant", "policy", "metric", "value", "low", "high"]
    button("Download table", partial(parts.download_table, view.file_name("variants"), header, data))
