"""How the findings of a score sheet read."""

from __future__ import annotations

import math
from typing import Any

from volleysim.analysis.findings import Row
from volleysim.core.estimates import Z95, Estimate, counted, figure, interval
from volleysim.core.game import Game
from volleysim.playtesting.figures import FIGURES

#: A gap of this many standard errors comes out beyond the noise four times in five.
_POWER = Z95 + 0.8416
#: More matches than this are not worth quoting.
_OUT_OF_REACH = 1_000_000
#: What to look into when a figure is off.
_SUSPECTS = {
    "first_seat": "who starts, and any head start",
    "first_losing_score": "any head start, and how points are scored",
    "second_losing_score": "any head start, and how points are scored",
    "winning_score": "what each play scores, and when a match ends",
    "mean_length": "how easily points are scored, and what is counted as a round",
}


def more(matches: int, reach: float, wanted: float) -> int | None:
    """How many more matches narrow an interval's `reach` to `wanted`, to two significant digits."""
    if not wanted or not (needed := matches * ((reach / wanted) ** 2 - 1)) < _OUT_OF_REACH:
        return None
    return int(float(f"{math.ceil(max(needed, 0)):.2g}"))


def to_settle(matches: int, gap: Estimate) -> int | None:
    """How many more matches would show, four times in five, a gap of the size that was seen. 0 if it is shown."""
    if gap.low > 0 or gap.high < 0:
        return 0
    return more(matches, (gap.high - gap.low) / 2 * _POWER / Z95, abs(gap.value))


def label(name: str, game: Game) -> str:
    return FIGURES[name].label.format(unit=game.length_unit) if name in FIGURES else "seconds a round"


def named(variant: str) -> str:
    return variant or "(no name)"


def headline(found: Any) -> str:
    one = found.matches == 1
    played = f"{'this' if one else 'these'} {counted(found.matches, 'matches').removeprefix('1 ')}"
    if found.consistent:
        return f"{played} could have come from the rules, allowing for imperfect players."
    odd = [f'"{named(name)}"' for name, variant in found.variants.items() if variant.off and len(found.variants) > 1]
    which = f"the matches of {' and '.join(odd)} do" if odd else f"{played} {'does' if one else 'do'}"
    return f"{which} not fit the rules, whoever played. Most off: {label(found.off[0], found.game)}."


def rows(found: Any) -> list[Row]:
    table: list[Row] = []
    for variant in found.variants.values():
        first = (f"{named(variant.name)} ({variant.matches})",) * (len(found.variants) > 1)
        for name in shown(variant):
            spec, (low, high) = FIGURES[name].spec, variant.ranges[name]
            span = " to ".join(dict.fromkeys([figure(low, spec), figure(high, spec)]))
            title = label(name, variant.game) + " (off)" * (name in variant.off)
            table.append((*first, title, format(variant.seen[name], spec), format(variant.expected[name], spec), span))
            first = ("",) * len(first)
    return table


def shown(variant: Any) -> list[str]:
    """The figures worth a row. Where the winner always ends on the target, that is not one."""
    fixed = abs(variant.expected["winning_score"].value - variant.game.target) < 1e-9
    dull = "winning_score" if fixed and "winning_score" not in variant.off else None
    return [name for name in variant.seen if name in variant.expected and name != dull]


def sentences(found: Any) -> dict[str, str]:
    told = {
        "fit": " ".join(_fit(variant, len(found.variants) > 1) for variant in found.variants.values()).strip(),
        "first_seat": _first_seat(found),
        "seconds_per_round": _pace(found),
        "mistake_rate": _mistakes(found),
        "variants": " ".join(_differences(found)),
    }
    return {topic: " ".join(sentence.split()) for topic, sentence in told.items() if sentence}


def _fit(variant: Any, among_others: bool) -> str:
    where = f'Variant "{named(variant.name)}". ' * among_others
    if variant.off:
        off = "; ".join(
            label(name, variant.game) + ", given the scores" * (name == "mean_length") for name in variant.off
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


def _first_seat(found: Any) -> str:
    seen, model = found.seen["first_seat"], found.expected["first_seat"].value
    won = f"The first seat won {round(seen.value * found.matches):,} of {found.matches:,}"
    if seen.value == 1 and seen.low > 0.5:
        return f'{won}. Check that "first score" is that of the seat that started, and not that of the winner.'
    if not seen.low <= 0.5 <= seen.high:
        return f"{won}, which shows an edge for the {'first' if seen.value > 0.5 else 'second'} seat."
    needed = more(found.matches, _POWER * 0.5 / math.sqrt(found.matches), abs(model - 0.5))
    if needed is None:
        return f"{won}, which even seats could give. The model's seats are as good as even."
    after = f"would take about {_more(needed)} to tell" if needed else "should by now have been told"
    return f"{won}, which even seats could give. The model's {figure(model, '.1%')} {after} from even."


def _more(matches: int) -> str:
    return counted(matches, "more matches")


def _pace(found: Any) -> str:
    if (pace := found.seconds_per_round) is None:
        return "No match was timed. Add a column of minutes to measure the pace."
    spec = ".0f" if pace.low >= 20 and pace.high - pace.low > 4 else ".1f"
    unit = counted(1, found.game.length_unit).removeprefix("1 ")
    return f"One {unit} takes {pace.value:{spec}} seconds ({interval(pace, spec)})."


def _mistakes(found: Any) -> str:
    rate, base = found.mistake_rate, found.base_name
    ends = f"{rate.low:.0%} to {rate.high:.0%}"
    if found.pinned_down:
        return f"These people play like {base} with {rate.value:.0%} of decisions made at random ({ends})."
    if not all(variant.equal_players for variant in found.variants.values()):
        return f"No one mistake rate describes these matches, so the nearest, {rate.value:.0%}, means little."
    needed = found.more_matches("mistake_rate")
    if needed is None or needed > 100 * max(found.matches, 50):
        remedy = "It barely shows in these figures"
        remedy += ": grade single matches instead." if found.game.solvable else "."
    else:
        remedy = f"About {_more(max(needed, 1))} would give it to within 10 points."
    rounds = " Noting the rounds may help." * ("mean_length" not in found.seen)
    return f"This sheet cannot pin down the mistake rate: it could be {ends}. {remedy}{rounds}"


def _differences(found: Any) -> list[str]:
    first, *later = found.variants
    comparisons, told = found.comparisons(), []
    for name in later:
        gaps = {figure: (gap, needed) for variant, figure, gap, needed in comparisons if variant == name}
        clear = [f"{label(own, found.game)} {gap:+{_spec(own)}}" for own, (gap, needed) in gaps.items() if needed == 0]
        sentence = f'"{named(name)}" against "{named(first)}": {"; ".join(clear) or "no clear difference"}.'
        if open_ := [(needed, own) for own, (_, needed) in gaps.items() if needed]:
            needed, own = min(open_)
            gap = f"{gaps[own][0].value:+{_spec(own)}}"
            sentence += f" About {_more(needed)} would settle the {gap} in {label(own, found.game)}."
        told.append(sentence)
    return told


def _spec(name: str) -> str:
    return FIGURES[name].spec if name in FIGURES else ".1f"
