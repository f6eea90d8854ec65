"""The answer that the page leads with, and the table of every figure."""

from __future__ import annotations

from functools import partial

from volleysim.analysis import ALL_METRICS, METRICS, Comparison
from volleysim.core.estimates import counted, interval
from volleysim.edits.changes import differences, from_published, told
from volleysim.studio.desk import FIGURES, Desk
from volleysim.studio.form import form_of
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.work.questions import Figures

USUAL = ""
_TILES = ("first_seat", "mean_length", "skill", "blowout")
#: The letters that fit on one line of a small laptop, and the changes that do.
_HEADLINE, _TOLD = 80, 4
_METHODS = {"exact": "Exact", "simulate": "Simulated", "mixed": "Partly simulated"}


def current(desk: Desk) -> Figures | None:
    """Only ever those of the rules as they now are: an edit replaces the job before anything is drawn."""
    job = desk.jobs.get(FIGURES)
    return job.answer if job and job.state == "done" else None


def _shown(desk: Desk) -> object:
    return desk.jobs.get(FIGURES), current(desk) is None


def policies_of(desk: Desk) -> dict[str, str]:
    return {USUAL: "the best quick player"} | {name: name for name in desk.game.policies()}


def lead(view: View) -> None:
    desk = view.desk

    def moved() -> bool:
        return desk.game != desk.baseline

    with box("answer"):
        view.progress(FIGURES, "Measuring")
        view.outcome(FIGURES, None, _headline)
    with box("changes"):
        view.watch(lambda: (desk.game, desk.baseline, list(desk.refused)), partial(_changes, desk), "spring")
        view.enable(button("Make this the baseline", lambda: desk.take_baseline(desk.game)), moved)
        view.enable(button("Back to the baseline", lambda: desk.take(desk.baseline)), moved)


def _headline(found: Figures) -> None:
    said = found.now.sentences["first_seat"]
    words(said, "long" * (len(said) > _HEADLINE), "h1")


def _changes(desk: Desk) -> None:
    if changed := told(differences(desk.baseline, desk.game), _TOLD):
        words(f"{changed}.", "told")
    else:
        words("These rules are the baseline. Change one, and see what it does.", "told quiet")
    parts.notes([desk.game.caveat()])
    editable = form_of(desk.game).editable
    if labels := [editable[path].label for path in desk.refused if path in editable]:
        words(f"The figures leave out {counted(len(labels), 'values')} marked in red: {'; '.join(labels)}.", "problem")


def tiles(view: View) -> None:
    desk = view.desk

    def draw() -> None:
        found = current(desk)
        for name in _TILES:
            name = "minutes" if name == "mean_length" and desk.pace else name
            with box("tile").props(f"data-metric={name}"):
                words(ALL_METRICS[name].label, "caption")
                _tile(name, found, desk.game.length_unit) if found else words("…", "figure waiting")

    def choose(policy: str) -> None:
        desk.policy = policy or None
        desk.tell()

    with box("strip"):
        view.watch(partial(_shown, desk), draw, "tiles")
        with box("basis"):
            who = parts.chooser("Both sides are played by", policies_of(desk), value=desk.policy or USUAL)
            who.on_value_change(lambda event: choose(event.value))
            view.follow(who, lambda: desk.policy or USUAL, who.set_value)
            view.watch(partial(_shown, desk), partial(_basis, desk))


def _basis(desk: Desk) -> None:
    if found := current(desk):
        method = (found.change or found.now).method
        words(_METHODS[method], f"badge {method}", "span")
        words(f" with {found.now.policy} play", tag="span")


def _tile(name: str, found: Figures, unit: str) -> None:
    metric, now = ALL_METRICS[name], found.now.metrics[name]
    with box("reading"):
        words(metric.bare(now), "figure", "span")
        words(unit * (name == "mean_length"), tag="small")
    if now.low < now.high:
        words("likely " + interval(now, f".{metric.decimals}{'%' if metric.percent else 'f'}"), "spread")
    if found.change:
        before, gap = found.change.before.metrics[name], found.change.differences[name]
        noise = found.change.within_noise[name]
        way = (
            "too close to tell from"
            if noise
            else "same as the"
            if not gap.value
            else "▲ from"
            if gap.value > 0
            else "▼ from"
        )
        finer = 0 if noise else metric.finer_for(gap) * (metric.bare(before) == metric.bare(now))
        said = "baseline" if not gap.value and not noise else metric.bare(before, finer)
        words(f"{way} {said}", "shift moved" if gap.value and not noise else "shift")


def balance_panel(view: View) -> None:
    view.watch(partial(_shown, view.desk), partial(_balance, view))


def _balance(view: View) -> None:
    desk = view.desk
    if not (found := current(desk)):
        parts.table(["", "Now", "In words"], ([metric.label, "…", ""] for metric in METRICS.values()), "blank")
        return
    now, change = found.now, found.change
    rows = [
        [ALL_METRICS[name].label, *(_beside(change, name) if change else [ALL_METRICS[name].format(figure)]), said]
        for (name, figure), said in zip(now.metrics.items(), now.sentences.values(), strict=True)
    ]
    parts.table(["", *(["Baseline", "Now", "Change"] if change else ["Now"]), "In words"], rows, "worded")
    if found.problem:
        parts.problem(f"The baseline cannot be measured: {found.problem}")
    edits = told(from_published(desk.baseline))
    about = desk.game.policies().get(now.policy, "")
    parts.notes([f"The baseline is the published rules{f', except: {edits}' * bool(edits)}."])
    parts.notes([f"Both sides play {now.policy}{f': {about}' if about else '.'}", (change or now).note, now.notice])
    with box("bar"):
        button("Download table", partial(parts.download_frame, view.file_name("balance"), change or now))
    if len(changes := differences(desk.baseline, desk.game)) > _TOLD:
        words("Changes from the baseline", tag="h2")
        with box(tag="ul"):
            for said in dict.fromkeys(each.sentence for each in changes):
                words(f"{said}.", tag="li")


def _beside(change: Comparison, name: str) -> list[str]:
    _, _, _, gap, noise = next(row for row in change.rows if row[0] == name)
    before, after = (ALL_METRICS[name].format(side.metrics[name]) for side in (change.before, change.after))
    return [before, after, f"{gap}, {noise}" if noise else gap if change.differences[name].value else "none"]
