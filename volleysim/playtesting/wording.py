"""How the findings of a score sheet read."""

from __future__ import annotations

import math
from collections.abc import Sequence

from volleysim.core.estimates import Estimate, counted, figure, interval
from volleysim.core.game import Game
from volleysim.core.race import Race
from volleysim.playtesting.figures import FIGURES
from volleysim.playtesting.variants import VariantFindings, differences_among, to_show

#: What to look into when a figure is off.
_SUSPECTS = {
    "first_seat": "who starts, and any head start",
    "draws": "when a match ends, and how a tie is settled",
    "first_losing_score": "any head start, and how points are scored",
    "second_losing_score": "any head start, and how points are scored",
    "winning_score": "what each play scores, and when a match ends",
    "mean_length": "how easily points are scored, and what is counted as a round",
}


def label(name: str, game: Game) -> str:
    return FIGURES[name].label.format(unit=game.length_unit) if name in FIGURES else "seconds a round"


def named(variant: str) -> str:
    return variant or "(no name)"


def shown(variant: VariantFindings) -> list[str]:
    """The figures worth a row. Where the winner always ends on the target, that is not one."""
    fixed = abs(variant.expected["winning_score"].value - Race.of(variant.game).target) < 1e-9
    dull = "winning_score" if fixed and "winning_score" not in variant.off else None
    return [name for name in variant.seen if name in variant.expected and name != dull]


def fit(variant: VariantFindings, among_others: bool) -> str:
    where = f'Variant "{named(variant.name)}". ' if among_others else ""
    if variant.off:
        off = "; ".join(
            label(name, variant.game) + (", given the scores" if name == "mean_length" else "") for name in variant.off
        )
        return (
            f"{where}Off: {off}. Even the closest players would give such a sheet {figure(variant.p_value, '.1%')} of "
            f"the time. That often means a rule is being misplayed: check {_SUSPECTS[variant.off[0]]}."
        )
    if variant.equal_players:
        return ""
    return (
        f"{where}The scores fit only if the players were unequally matched, such as {variant.closest}. "
        "If yours were not, a rule may be misplayed."
    )


def first_seat(seen: Estimate, model: Estimate, matches: int, draws: int) -> str:
    won = f"The first seat won {round(seen.value * matches - draws / 2):,} of {matches:,}"
    if draws:
        won += f" and drew {draws:,} (each counts as half a win)"
    if seen.value == 1 and seen.low > 0.5:
        return f"{won}. Check that the first score is that of the seat that started, and not that of the winner."
    if not seen.low <= 0.5 <= seen.high:
        return f"{won}, which shows an edge for the {'first' if seen.value > 0.5 else 'second'} seat."
    needed = to_show(matches, abs(model.value - 0.5), 0.5 / math.sqrt(matches))
    if needed is None or model.low <= 0.5 <= model.high:
        return f"{won}, which even seats could give. The model's seats are as good as even."
    after = f"would take about {counted(needed, 'more matches')} to tell" if needed else "should by now have been told"
    return f"{won}, which even seats could give. The model's {figure(model.value, '.1%')} {after} from even."


def pace(seconds: Estimate | None, minutes: Estimate | None, game: Game) -> str:
    if seconds is None:
        return "No match was timed. Add a column of minutes to measure the pace."
    spec = ".0f" if seconds.low >= 20 and seconds.high - seconds.low > 4 else ".1f"
    unit = counted(1, game.length_unit).removeprefix("1 ")
    whole = f" Minutes a match: {minutes:.1f}." if minutes else ""
    return f"One {unit} takes {seconds.value:{spec}} seconds ({interval(seconds, spec)}).{whole}"


def differences(variants: Sequence[VariantFindings]) -> str:
    (first, *later), found, told = variants, differences_among(variants), []
    for variant in later:
        clear = [
            f"{label(own.figure, first.game)} {own.gap:+{FIGURES[own.figure].spec if own.figure in FIGURES else '.1f'}}"
            for own in found
            if own.clear and own.variant == variant.name
        ]
        told.append(
            f'"{named(variant.name)}" against "{named(first.name)}": {"; ".join(clear) or "no clear difference"}.'
        )
    return " ".join(told)
