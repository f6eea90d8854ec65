"""What was found for each set of rules on a sheet, and how those differ."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

from volleysim.core.claims import FALSE_ALARMS, beyond_noise, p_value
from volleysim.core.estimates import Z95, Estimate, counted, difference
from volleysim.core.game import Game

PACE = "seconds_per_round"
_COMPARED = ("first_seat", "draws", "mean_length", "close_finish", "blowout", PACE)
#: More matches than this are not worth quoting.
_OUT_OF_REACH = 1_000_000


@dataclass(frozen=True, kw_only=True, repr=False)
class VariantFindings:
    """The matches of a sheet that were played under one set of rules."""

    #: As in the `variant` column. Empty where that is.
    name: str
    game: Game
    matches: int
    #: By figure, how many of the matches give it, where not all do.
    noted: dict[str, int]
    #: By figure. One that no row gives is left out.
    seen: dict[str, Estimate]
    #: By figure, with the policy on both sides.
    expected: dict[str, Estimate]
    #: By figure, the least and the most that the model gives with equal players, from the policy down to random.
    ranges: dict[str, tuple[float, float]]
    seconds_per_round: Estimate | None
    #: The model's players whose matches are most like these.
    closest: str
    #: How often those players would give a sheet at least this far from their own figures.
    p_value: float
    #: Whether equally matched players explain the matches.
    equal_players: bool
    #: The figures that no players explain, the worst first.
    off: tuple[str, ...]

    @property
    def consistent(self) -> bool:
        return not self.off

    def __repr__(self) -> str:
        verdict = "consistent" if self.consistent else "inconsistent"
        return f"<Variant {self.name!r}: {counted(self.matches, 'matches')}, {verdict}>"


class Difference(NamedTuple):
    """What was seen in a variant, less what was seen in the first."""

    variant: str
    figure: str
    gap: Estimate
    #: Whether it is beyond the noise, allowing for how many differences were looked at.
    clear: bool
    #: How many more matches of the two would show it, if it is real and as large as it looks. It may be neither.
    more_matches: int | None


def differences_among(variants: Sequence[VariantFindings]) -> list[Difference]:
    first, *later = variants
    gaps, p_values, matches = {}, {}, {}
    for variant in later:
        for name in _COMPARED:
            after, before = (own.seconds_per_round if name == PACE else own.seen.get(name) for own in (variant, first))
            if after and before:
                claim, samples = (variant.name, name), [own.noted.get(name, own.matches) for own in (variant, first)]
                gaps[claim], matches[claim] = difference(after, before), variant.matches + first.matches
                p_values[claim] = p_value(gaps[claim], min(samples))
    clear = beyond_noise(p_values)

    def needed(gap: Estimate, played: int) -> int | None:
        more = to_show(played, abs(gap.value), (gap.high - gap.low) / 2 / Z95, FALSE_ALARMS / len(gaps))
        return None if more is None else max(more, 1)

    return [
        Difference(*claim, gap, claim in clear, 0 if claim in clear else needed(gap, matches[claim]))
        for claim, gap in gaps.items()
    ]


def to_show(matches: int, gap: float, error: float, level: float = FALSE_ALARMS) -> int | None:
    """How many more matches would show a true `gap`, four times in five. `error` is its standard error now."""
    return to_narrow(matches, error * (NormalDist().inv_cdf(1 - level / 2) + NormalDist().inv_cdf(0.8)), gap)


def to_narrow(matches: int, reach: float, wanted: float) -> int | None:
    """How many more matches narrow an interval's `reach` to `wanted`, to two significant digits."""
    if not wanted or not (needed := matches * ((reach / wanted) ** 2 - 1)) < _OUT_OF_REACH:
        return None
    return int(float(f"{math.ceil(max(needed, 0)):.2g}"))
