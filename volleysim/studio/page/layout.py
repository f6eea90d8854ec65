"""The page: the rules on the left, and on the right the answer above the panels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.resources import files
from urllib.parse import urlencode

from nicegui import ui

from volleysim.studio.page import exploring, figures, goals, parts, report, rules, variants
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import State
from volleysim.studio.transfers import Upload, rules_in
from volleysim.studio.work.tasks import FIGURES
from volleysim.studio.workspace import Workspace


def show(workspace: Workspace, tab: str) -> None:
    view, own = LivePage(workspace), files(__package__)
    view.answer(FIGURES)  # They come before any other job.
    ui.page_title(f"{workspace.title} · volleysim studio")
    style, script = (own.joinpath(name).read_text("utf-8") for name in ("studio.css", "studio.js"))
    ui.add_head_html(f"<style>{style}</style><script>{script}</script>")
    ui.colors(primary="#00659f")
    with box("studio"):
        with box(tag="header"):
            _header(view)
        with box(tag="aside").props("aria-label=Rules"):
            with box("changes"):
                words("Rules", "spring", "h2")
                button("Start afresh", partial(view.do, "the fresh start", partial(_afresh, workspace)))
            rules.rules_form(view)
        with box("answers"):
            notice = ui.label().classes("problem notice").props("role=alert")
            view.follow(notice, lambda: workspace.notice, notice.set_text)
            report.status_line(view)
            figures.lead(view)
            _panels(view, tab)


def _afresh(workspace: Workspace, state: State) -> State:
    """With the rules that the command was given, and nothing else."""
    return replace(State.of(workspace.start_rules), moved=state.moved)


def _header(view: LivePage) -> None:
    workspace, studio = view.workspace, view.workspace.studio

    def go_to(kind: str) -> None:
        view.leave()
        ui.navigate.to(f"/?{urlencode({'game': kind})}")

    async def open_rules(upload: Upload) -> None:
        with view.refusals():
            game, warnings = await view.read(partial(rules_in, upload))
            home = studio.workspace_for(game)
            home.do(f"opening {upload.name}", lambda state: state.with_rules(game))
            if warnings:
                home.announce(" ".join(warnings))
            if home is not workspace:
                go_to(home.kind)

    def travel(go: Callable[[], str], done: str) -> None:
        with view.refusals():
            if what := go():
                parts.tell(f"{done} {what}.")

    words("volleysim studio", "brand", "span")
    titles = {kind: each.title for kind, each in studio.workspaces.items()}
    games = ui.select(titles, value=workspace.kind, on_change=lambda event: go_to(event.value))
    games.props("dense dark borderless options-dense :options-dark=false aria-label=Game").classes("game")
    box("spring")
    view.enable(button("Undo", partial(travel, workspace.undo, "Undid")).classes("undo"), lambda: workspace.past)
    view.enable(button("Redo", partial(travel, workspace.redo, "Redid")).classes("redo"), lambda: workspace.future)
    box("gap")
    parts.uploader("Open rules…", ".toml, .txt", open_rules, workspace.announce)
    button("Download rules", lambda: variants.download_rules(view, view.state.game, workspace.kind))
    button("Download report", partial(report.ask, view)).classes("once")
    button("Save variant", partial(variants.ask_to_save, view), main=True).classes("once")


def _panels(view: LivePage, first: str) -> None:
    tables = view.state.form.tables
    panels: dict[str, tuple[str, Callable[[LivePage], object]]] = {
        "balance": ("Balance", figures.balance_panel),
        **{f"cards-{name}": (parts.heading(name), partial(rules.CardsPanel, field=name)) for name in tables},
        "goals": ("Goals", goals.GoalsPanel),
        "sweep": ("Sweep", exploring.sweep_panel),
        "studies": ("Card values" if tables else "Strategy", exploring.studies_panel),
        "playtests": ("Playtests", exploring.playtests_panel),
        "match": ("A match", exploring.match_panel),
        "variants": ("Variants", variants.variants_panel),
    }

    def open_panel(name: str) -> None:
        ui.navigate.history.replace(f"/?{urlencode({'game': view.workspace.kind, 'tab': name})}")
        panel.clear()
        with panel:
            panels[name][1](view)

    with box("pinned"):
        figures.tiles(view)
        with ui.tabs().props("dense no-caps align=left outside-arrows mobile-arrows") as tabs:
            for name, (label, _) in panels.items():
                ui.tab(name, label).props(":ripple=false")
    panel = box("panel", "section").props("role=tabpanel")
    tabs.on_value_change(lambda event: open_panel(event.value)).set_value(first if first in panels else "balance")
