"""The page: the rules on the left, and on the right the answer above the panels."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from urllib.parse import urlencode

from nicegui import ui

from volleysim.core.errors import VolleysimError
from volleysim.studio.desk import Desk
from volleysim.studio.form import form_of
from volleysim.studio.page import exploring, figures, goals, parts, rules, variants
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.transfers import Upload, rules_in
from volleysim.studio.work import questions
from volleysim.studio.work.workers import Job

REPORT = "report"
#: Ctrl-Z undoes a change of rules, except where something is being typed.
_SHORTCUTS = """<script>
addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase(), typing = event.target.matches?.("input:not(.box), .typing");
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || typing) return;
  event.preventDefault();
  document.querySelector(key === "y" || event.shiftKey ? ".redo" : ".undo").click();
});
</script>"""


def show(desk: Desk) -> None:
    desk.tell()
    view = View(desk)
    ui.page_title(f"{desk.title} · volleysim studio")
    ui.add_head_html(f"<style>{files(__package__).joinpath('studio.css').read_text('utf-8')}</style>{_SHORTCUTS}")
    ui.colors(primary="#00659f")
    with box("studio"):
        with box(tag="header"):
            _header(view)
        with box(tag="aside").props("aria-label=Rules"):
            words("Rules", tag="h2")
            rules.rules_form(view)
        with box("answers"):
            _report_line(view)
            figures.lead(view)
            _panels(view)


def _header(view: View) -> None:
    desk = view.desk

    async def open_rules(upload: Upload) -> None:
        try:
            game, warnings = await asyncio.to_thread(rules_in, upload)
        except VolleysimError as error:
            return parts.tell(str(error), trouble=True)
        for warning in warnings:
            parts.tell(warning, trouble=True)
        (home := desk.studio.desk_for(game)).take(game)
        if home is not desk:
            _go_to(home.kind)

    words("volleysim studio", "brand", "span")
    titles = {kind: each.title for kind, each in desk.studio.desks.items()}
    games = ui.select(titles, value=desk.kind, on_change=lambda event: _go_to(event.value))
    games.props("dense dark borderless options-dense :options-dark=false aria-label=Game").classes("game")
    box("spring")
    view.enable(button("Undo", desk.undo).classes("undo"), lambda: desk.past or desk.refused)
    view.enable(button("Redo", desk.redo).classes("redo"), lambda: desk.future)
    box("gap")
    parts.uploader("Open rules…", ".toml, .txt", open_rules)
    button("Download rules", lambda: variants.download_rules(desk.game, desk.kind))
    button("Download report", partial(_order_report, view))
    button("Save variant", variants.saver(view), main=True)


def _go_to(kind: str) -> None:
    ui.navigate.to(f"/?{urlencode({'game': kind})}")


def _order_report(view: View) -> None:
    desk = view.desk
    question = partial(questions.report, desk.game, desk.baseline, dict(desk.goals) or None, desk.pace)
    desk.start(REPORT, question, view)
    desk.tell()


def _report_line(view: View) -> None:
    """The tab that asked for the report gets it."""

    def ended() -> Job | None:
        job = view.desk.jobs.get(REPORT)
        return job if job and not job.busy and job.basis is view else None

    def deliver(job: Job | None) -> None:
        with line:
            if job and job.state == "done":
                ui.download.content(job.answer, f"{view.file_name(REPORT)}.html")
            elif job and job.problem:
                parts.tell(f"There is no report: {job.problem}", trouble=True)

    with box("report") as line:
        view.progress(REPORT, "Writing the report")
    view.follow(line, ended, deliver)


def _panels(view: View) -> None:
    tables = form_of(view.desk.game).tables
    panels: dict[str, tuple[str, Callable[[View], object]]] = {
        "balance": ("Balance", figures.balance_panel),
        **{f"cards-{name}": (parts.heading(name), partial(rules.CardsPanel, field=name)) for name in tables},
        "goals": ("Goals", goals.goals_panel),
        "sweep": ("Sweep", exploring.sweep_panel),
        "studies": ("Card values" if tables else "Strategy", exploring.studies_panel),
        "playtests": ("Playtests", exploring.playtests_panel),
        "match": ("A match", exploring.match_panel),
        "variants": ("Variants", variants.variants_panel),
    }

    def open_panel(name: str) -> None:
        panel.clear()
        with panel:
            panels[name][1](view)

    with box("pinned"):
        figures.tiles(view)
        with ui.tabs().props("dense no-caps align=left outside-arrows") as tabs:
            for name, (label, _) in panels.items():
                ui.tab(name, label).props(":ripple=false")
    panel = box("panel", "section").props("role=tabpanel")
    tabs.on_value_change(lambda event: open_panel(event.value)).set_value("balance")
