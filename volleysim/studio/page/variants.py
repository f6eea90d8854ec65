"""Saved variants: keeping them, going back to them, and setting them side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, replace
from functools import partial

from nicegui import ui

from volleysim.analysis import ALL_METRICS, Balance
from volleysim.analysis.metrics import NO_FIGURE
from volleysim.core.game import Game
from volleysim.edits.changes import from_published, told
from volleysim.storage import rules_text
from volleysim.studio.form import Form
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import State
from volleysim.studio.transfers import slug
from volleysim.studio.variants import SavedVariant
from volleysim.studio.work.tasks import SIDE_BY_SIDE

#: How often to look whether an editor has changed a variant's files.
_LOOK_SECONDS = 2


def ask_to_save(view: LivePage) -> None:
    def save() -> None:
        with view.refusals(complaint.set_text):
            kept = view.workspace.store.save(view.state.game, name.value or "", notes.value or "")
            dialog.close()
            parts.tell(f'Saved "{kept}".')
            view.workspace.refresh()

    with parts.dialog("Save these rules as a variant") as dialog:
        name, notes = parts.entry("Name").props("autofocus"), parts.entry("Notes, if any")
        complaint = view.complaint()
        for each in name, notes:
            each.on_value_change(lambda: complaint.set_text("")).on("keydown.enter", save)
        parts.notes(["The values marked in red are left out."] if view.state.refused else [])
        with box("bar"):
            button("Save", save, main=True).classes("once")
            button("Not now", dialog.close)


def download_rules(view: LivePage, game: Game, name: str) -> None:
    with view.refusals():
        ui.download.content(rules_text(game).encode(), f"{slug(name) or 'rules'}.toml")


def variants_panel(view: LivePage) -> None:
    store = view.workspace.store

    def chosen() -> dict[str, Game]:
        return {each.name: each.game for each in store.variants() if each.game and _is_ticked(view, each)}

    def listing() -> None:
        if not (variants := store.variants()):
            words('No variants yet. "Save variant" keeps the rules as they are now, under a name.', "stale")
        for variant in variants:
            _variant(view, variant)

    def removed() -> None:
        for variant in reversed(store.variants(removed=True)):
            with box("bar"):
                words(variant.name)
                bring_back = partial(_move, view, variant, f'the return of "{variant.name}"')
                button("Bring back", bring_back, label=f"Bring back {variant.name}").classes("once")

    ui.timer(_LOOK_SECONDS, view.workspace.refresh, immediate=False)
    view.watch(store.variants, listing)
    with box("bar"):
        view.enable(button("Compare side by side", lambda: view.start(SIDE_BY_SIDE, chosen()), main=True), chosen)
        words(f"They are ordinary rules files, in {store.folder}", "note")
    view.outcome(SIDE_BY_SIDE, partial(_side_by_side, view), lambda: (chosen(),))
    with box(tag="details") as drawer:
        words("Removed variants", tag="summary")
        view.watch(partial(store.variants, removed=True), removed)
    view.follow(drawer, lambda: bool(store.variants(removed=True)), drawer.set_visibility)


def _is_ticked(view: LivePage, variant: SavedVariant) -> bool:
    return bool(view.workspace.settings.get(f"compare {variant.path.name}", True))


def _move(view: LivePage, variant: SavedVariant, what: str) -> None:
    if variant.path.exists():  # Another tab may have moved it.
        view.do(what, lambda state: replace(state, moved=(*state.moved, variant.path)))


def _variant(view: LivePage, variant: SavedVariant) -> None:
    name, notes, path, game, problem = variant

    def use(change: Callable[[State, Game], State], what: str) -> None:
        """With the rules as their files now have them."""
        if now := next((each.game for each in view.workspace.store.variants() if each.path == path), None):
            view.do(what, lambda state: change(state, now))
        view.workspace.refresh()

    def as_baseline(state: State, rules: Game) -> State:
        return replace(state, baseline=Form(rules, state.form))

    with box("variant"):
        with box("spring"):
            if game is None:
                words(name, tag="h3")
                parts.problem(problem)
            else:
                tick = ui.checkbox(name).props("dense")
                view.follow(tick, partial(_is_ticked, view, variant), tick.set_value)
                tick.on_value_change(lambda event: view.remember(f"compare {path.name}", event.value))
                parts.notes([f"{told(from_published(game)) or 'The published rules'}."])
            if notes:
                words(notes, "remark")
        if game is not None:
            button("Open", partial(use, State.with_rules, f'opening "{name}"'), label=f"Open {name}")
            button("As baseline", partial(use, as_baseline, "the new baseline"), label=f"Use {name} as the baseline")
            button("Download", partial(download_rules, view, game, name), label=f"Download {name}")
        remove = partial(_move, view, variant, f'the removal of "{name}"')
        button("Remove", remove, label=f"Remove {name}").classes("once")


def _side_by_side(view: LivePage, found: list[tuple[str, Balance]]) -> None:
    balances = [each for _, each in found]
    rows = [
        [metric.label, *(metric.format(each.metrics.get(name, NO_FIGURE)) for each in balances)]
        for name, metric in ALL_METRICS.items()
        if any(name in each.metrics for each in balances)
    ]
    parts.table(["", *(name for name, _ in found)], [*rows, ["Both sides play", *(each.policy for each in balances)]])
    parts.notes(dict.fromkeys(view.reword(caveat) for each in balances for caveat in each.caveats))
    data = [
        [variant, each.policy, name, *astuple(figure)]
        for variant, each in found
        for name, figure in each.metrics.items()
        if figure is not NO_FIGURE
    ]
    header = ["variant", "policy", "metric", "value", "low", "high"]
    button("Download table", partial(parts.download_table, view.file_name("variants"), header, data))
