"""The charts of a score sheet and of a graded match."""

from __future__ import annotations

from collections.abc import Sequence

from volleysim.core.checks import capital
from volleysim.core.estimates import Estimate, figure, points_of_chance
from volleysim.playtesting import Grade, Playtests, wording
from volleysim.playtesting.figures import FIGURES
from volleysim.playtesting.variants import VariantFindings
from volleysim.views.charts.hooks import Kinds, Section, beside, kinds, section
from volleysim.views.drawing.axes import BLUE, GREY, Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, TextTable


def _title(sentence: str) -> str:
    return capital(sentence.removesuffix("."))


def _side_by_side(found: Playtests, shares: bool, scale: Scale) -> Bars:
    def label(name: str, variant: VariantFindings) -> str:
        words = wording.label(name, variant.game)
        if len(found.variants) > 1:
            words += f", {wording.named(variant.name)}"
        return f"{words} (off)" if name in variant.off else words

    rows = {
        label(name, variant): (variant.seen[name], variant.expected[name])
        for name in FIGURES
        for variant in found.variants.values()
        if FIGURES[name].is_share == shares and name in wording.shown(variant)
    }
    seen, expected = zip(*rows.values(), strict=True)
    series = {"seen at the table": seen, f"{found.base_name} on both sides": expected}
    return Bars(list(rows), series, scale, shades=(BLUE, GREY))


def _chart(found: Playtests, question: str, title: str, drawing: Bars) -> Chart:
    note = f"{found.game.title}. {found.note}"
    return Chart(question=question, title=title, drawing=drawing, note=note, caveat=found.caveat)


def chances(found: Playtests) -> Chart:
    drawing = _side_by_side(found, True, Scale("share of matches", True, 0.5))
    return _chart(found, "Do the playtests fit the rules?", _title(found.headline), drawing)


def scores(found: Playtests) -> Chart:
    name = "mean_length" if "mean_length" in found.seen else "winning_score"
    what = f"Matches lasted {{}} {found.game.length_unit}" if name == "mean_length" else "The winner ended on {}"
    seen, expected = (figure(side[name], ".1f") for side in (found.seen, found.expected))
    title = f"{what.format(seen)} on average, against {expected} with {found.base_name} on both sides"
    drawing = _side_by_side(found, False, Scale(f"{found.game.length_unit} or points, on average"))
    return _chart(found, "How did the matches end?", title, drawing)


@kinds.register
def _playtests_kinds(found: Playtests) -> Kinds:
    return {"chances": chances, "scores": scores}


@beside.register
def _in_words(found: Playtests) -> TextTable:
    topics: Sequence[tuple[str, str]] = [*found.sentences.items(), *(("reading", line) for line in found.notices)]
    return TextTable(["topic", "in words"], [(topic.replace("_", " "), words) for topic, words in topics])


@section.register
def _playtests_section(found: Playtests) -> Section:
    lead = " ".join([*found.sentences.values(), *found.notices])
    charts = [chances(found), scores(found)]
    return Section("playtests", "At the table", charts, lead=lead, table=TextTable(found.columns, found.rows))


def causes(grade: Grade) -> Chart:
    first, second = grade.players
    parts = {f"{first}'s mistakes": -grade.mistakes[0], f"{second}'s mistakes": grade.mistakes[1], "luck": grade.luck}
    scale = Scale(f"change in {first}'s chance to win, from {figure(grade.start, '.1%')}", True, 0)
    drawing = Bars.of({name: Estimate.exactly(part) for name, part in parts.items()}, scale)
    title, note = grade.headline.removesuffix("."), f"{grade.game.title}. {grade.note}"
    return Chart(question="What decided the match?", title=title, drawing=drawing, note=note)


@kinds.register
def _grade_kinds(grade: Grade) -> Kinds:
    return {"causes": causes}


@beside.register
def _costliest(grade: Grade) -> TextTable | None:
    rows = [
        (grade.players[seat], str(slip.round), slip.position, slip.chosen, slip.better, points_of_chance(slip.cost))
        for seat in (0, 1)
        for slip in grade.costliest(seat)
    ]
    return TextTable(["player", "round", "position", "chose", "better", "cost"], rows) if rows else None
