"""The answer that the page leads with, and the table of every figure."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from volleysim.analysis import ALL_METRICS, METRICS, Comparison
from volleysim.analysis.metrics import NO_FIGURE
from volleysim.core.estimates import counted, interval
from volleysim.edits.changes import from_published, told
from volleysim.studio.page import parts
from volleysim.studio.page.parts import box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import State
from volleysim.studio.work.questions import Figures
from volleysim.studio.work.tasks import FIGURES

#: The letters that fit on one line of a small laptop, and the changes that do.
_HEADLINE, _TOLD = 80, 4
_METHODS = {"exact": "Exact", "simulate": "Simulated", "mixed": "Partly simulated"}


def _shown(view: LivePage) -> object:
    return view.workspace.current(FIGURES), view.answer(FIGURES) is None


def policies_of(view: LivePage, usual: str) -> dict[str, str]:
    return {"": usual} | {name: name.replace("_", " ") for name in view.state.game.policies()}


def lead(view: LivePage) -> None:
    def moved() -> bool:
        return view.state.game != view.state.baseline.game

    def forward(state: State) -> State:
        return replace(state, baseline=state.form, opened=state.form)

    def back(state: State) -> State:
        return replace(state, form=state.baseline, opened=state.baseline, refused={})

    with box("answer"):
        view.outcome(FIGURES, _headline)
    with box("changes"):
        view.watch(lambda: view.state, lambda: _changes(view.state), "spring")
        view.enable(button("Make this the baseline", partial(view.do, "the new baseline", forward)), moved)
        view.enable(button("Back to the baseline", partial(view.do, "the return to the baseline", back)), moved)


def _headline(found: Figures) -> None:
    said = found.now.sentences["first_seat"]
    words(said, "long" if len(said) > _HEADLINE else "", "h1")


def _changes(state: State) -> None:
    if changed := told(state.changes, _TOLD):
        words(f"{changed}.", "told")
    else:
        words("These rules are the baseline. Change one, and see what it does.", "told quiet")
    parts.notes([state.form.labels.reword(state.game.caveat())])
    if labels := [leaf.label for name in state.refused if (leaf := state.form.leaf(name))]:
        words(f"The figures leave out {counted(len(labels), 'values')} marked in red: {'; '.join(labels)}.", "problem")


def tiles(view: LivePage) -> None:
    def draw() -> None:
        found, length = view.answer(FIGURES), "minutes" if view.state.brief.pace else "mean_length"
        for name in "first_seat", length, "skill", "blowout":
            with box("tile").props(f"data-metric={name}") as tile:
                tile.props["title"] = ALL_METRICS[name].meaning
                words(ALL_METRICS[name].label, "caption")
                _tile(name, found, view.state.game.length_unit) if found else words("…", "figure waiting")

    def choose(policy: str) -> None:
        if (policy or None) != view.state.policy:
            view.do("the choice of player", lambda state: replace(state, policy=policy or None))

    with box("strip"):
        view.watch(partial(_shown, view), draw, "tiles")
        with box("basis"):
            who = parts.chooser("Both sides are played by", policies_of(view, "the best quick player"))
            view.follow(who, lambda: view.state.policy or "", who.set_value)
            who.on_value_change(lambda event: choose(event.value))
            view.watch(partial(_shown, view), partial(_basis, view))


def _basis(view: LivePage) -> None:
    if found := view.answer(FIGURES):
        method = (found.change or found.now).method
        words(_METHODS[method], f"badge {method}", "span")
        words(f" with {found.now.policy.replace('_', ' ')} play", tag="span")


def _tile(name: str, found: Figures, unit: str) -> None:
    metric, now = ALL_METRICS[name], found.now.metrics[name]
    if now is NO_FIGURE:
        words(metric.bare(now), "spread")
        return
    with box("reading"):
        words(metric.bare(now), "figure", "span")
        if name == "mean_length":
            words(unit, tag="small")
    if now.low < now.high:
        words("likely " + interval(now, f".{metric.decimals}{'%' if metric.percent else 'f'}"), "spread")
    if found.change and (before := found.change.before.metrics[name]) is not NO_FIGURE:
        gap = found.change.differences[name]
        if found.change.within_noise[name]:
            words(f"too close to tell from {metric.bare(before)}", "shift")
        elif gap.value:
            finer = metric.finer_for(gap) if metric.bare(before) == metric.bare(now) else 0
            words(f"{'▲' if gap.value > 0 else '▼'} from {metric.bare(before, finer)}", "shift moved")
        else:
            words("same as the baseline", "shift")


def balance_panel(view: LivePage) -> None:
    view.watch(lambda: (_shown(view), view.state.form), partial(_balance, view))


def _balance(view: LivePage) -> None:
    if not (found := view.answer(FIGURES)):
        parts.table(["", "Now", "In words"], ([metric.label, "…", ""] for metric in METRICS.values()), "blank")
        return
    state, now, change, rows = view.state, found.now, found.change, []
    for name, said in now.sentences.items():
        metric = ALL_METRICS[name]
        figures = _beside(change, name) if change else [metric.format(now.metrics[name])]
        rows.append([metric.label, *figures, view.reword(said)])
    parts.table(["", *(["Baseline", "Now", "Change"] if change else ["Now"]), "In words"], rows, "worded")
    if found.problem:
        parts.problem(f"The baseline cannot be measured. {view.explain(found.problem)}")
    edits, about = told(from_published(state.baseline.game)), state.game.policies().get(now.policy)
    parts.notes([f"The baseline is the published rules{f', except: {edits}' if edits else ''}."])
    play = f"Both sides play {now.policy}{f': {about}' if about else '.'}"
    parts.notes(map(view.reword, [play, (change or now).note, now.notice]))
    with box("bar"):
        view.download_button("balance", change or now)
    if len(state.changes) > _TOLD:
        words("Changes from the baseline", tag="h2")
        with box(tag="ul"):
            for said in dict.fromkeys(each.sentence for each in state.changes):
                words(f"{said}.", tag="li")


def _beside(change: Comparison, name: str) -> list[str]:
    _, _, _, gap, noise = next((row for row in change.rows if row[0] == name), ("",) * 5)
    before, after = (
        ALL_METRICS[name].format(side.metrics.get(name, NO_FIGURE)) for side in (change.before, change.after)
    )
    if name in change.differences and not change.differences[name].value and not noise:
        gap = "none"
    return [before, after, f"{gap}, {noise}" if noise else gap]
