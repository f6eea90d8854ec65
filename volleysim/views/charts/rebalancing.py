"""The players' values before and after `rebalance`."""

from __future__ import annotations

from volleysim.studies.results import Rebalanced
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.drawing.axes import BLUE, GREY, Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, TextTable

#: The chart shows so many of the players that were best, and of those that were worst.
_EACH_END = 6


def values(found: Rebalanced) -> Chart:
    names, notes = list(found.to_frame().index), [found.shortfall, found.note]
    if len(names) > 2 * _EACH_END:
        names = names[:_EACH_END] + names[-_EACH_END:]
        notes.insert(0, f"These were the best {_EACH_END} players and the worst {_EACH_END}.")
    series = {"before": found.values_before, "after": found.values_after}
    drawing = Bars(
        names,
        {when: [own[name] for name in names] for when, own in series.items()},
        Scale("added to the chance of winning", True, 0.0),
        shades=(GREY, BLUE),
    )
    return Chart(
        question="Is every player worth drafting?",
        title=found.headline.removesuffix("."),
        drawing=drawing,
        note=" ".join(filter(None, notes)),
        caveat=found.game.caveat(),
    )


@kinds.register
def _kinds(found: Rebalanced) -> Kinds:
    return {"values": values}


@beside.register
def _changes(found: Rebalanced) -> TextTable | None:
    return TextTable(found.columns, found.rows) if found.steps else None
