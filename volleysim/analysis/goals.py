"""Goals: what a designer wants of a metric, as they type it in Python, in a TOML file or on the command line."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from volleysim.analysis.metrics import ALL_METRICS, NO_FIGURE, metric_named
from volleysim.core.checks import plain_name, real
from volleysim.core.errors import InputError
from volleysim.core.estimates import Estimate
from volleysim.core.records import MAX_STEPS
from volleysim.files import toml
from volleysim.files.paths import PathLike
from volleysim.files.text import MEGABYTE, read_text

#: By metric: a number, a text such as "<=25%" or "48%..52%", or a pair. Or the path of a TOML file of them.
Goals: TypeAlias = Mapping[str, Any] | PathLike
#: The seconds that a round takes. An estimate, as from playtests, passes its doubt on to `minutes`.
Pace: TypeAlias = float | Estimate | None

PACE = "seconds_per_round"
#: The default brief takes its limits for these from the rules before a change.
KEPT = ("blowout", "skill", "mean_length")
#: A number is met this near to it: for a chance, and as a share of any other.
_NEAR_CHANCE, _NEAR_SHARE = 0.01, 0.05
_ROUNDING = 1e-9
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?%?"
_THOUSANDS = r"(?<![0-9,])(?<![0-9]\.)[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9,])"
_DECIMAL_COMMA = r"(?<=[0-9]),(?=[0-9])"
_FORMS = 'Write a number, a bound such as "<=25%" or ">=5", or a range such as "48%..52%".'


@dataclass(frozen=True)
class Goal:
    """The values of a metric that will do, from `low` to `high`. An open end is infinite."""

    metric: str
    low: float
    high: float
    #: The number to aim for, if it was one. `low` and `high` are then just either side of it.
    aim: float | None = None

    @classmethod
    def of(cls, metric: str, wanted: object) -> Goal:
        percent = ALL_METRICS[metric].percent
        ends = _ends(metric, wanted) if isinstance(wanted, str) else wanted
        if not isinstance(ends, tuple | list):
            aim = _checked(metric, ends)
            near = _NEAR_CHANCE if percent else _NEAR_SHARE * aim
            return cls(metric, aim - near, aim + near, aim)
        if len(ends) != 2 or ends[0] is ends[1] is None:
            raise InputError(f"cannot read the goal {wanted!r:.60}.", field=metric, advice=_FORMS)
        low, high = (
            way * math.inf if end is None else _checked(metric, end) for end, way in zip(ends, (-1, 1), strict=True)
        )
        if low > high or (not ALL_METRICS[metric].decimals and 0 <= low < math.ceil(low) > high):
            raise InputError(f"the goal {wanted} is an empty range.", field=metric, advice="Write low..high.")
        return cls(metric, low, high)

    def met_by(self, figure: Estimate) -> bool | None:
        """None while the figure's interval is partly inside and partly outside, and where there is no figure."""
        low, high = self.low - _ROUNDING, self.high + _ROUNDING
        if figure.high < low or figure.low > high:
            return False
        return True if low <= figure.low and figure.high <= high else None

    @property
    def scale(self) -> float:
        """What a miss is divided by, to be set beside another metric's."""
        if ALL_METRICS[self.metric].percent:
            return 0.5
        ends = [end for end in (self.low, self.high) if math.isfinite(end)]
        return max(sum(ends) / len(ends) if self.aim is None else self.aim, 1)

    def miss(self, value: float) -> float:
        """How far `value` is above the aim or the range, or if negative below it, over `scale`."""
        low, high = (self.low, self.high) if self.aim is None else (self.aim, self.aim)
        return (value - high if value > high else value - low if value < low else 0) / self.scale

    def to_data(self) -> float | str:
        """As `of` takes it."""
        if self.aim is not None:
            return self.aim
        low, high = self._spelt(self.low), self._spelt(self.high)
        return f"<={high}" if math.isinf(self.low) else f">={low}" if math.isinf(self.high) else f"{low}..{high}"

    def __str__(self) -> str:
        if self.aim is not None:
            return f"about {self._spelt(self.aim)}"
        low, high = self._spelt(self.low), self._spelt(self.high)
        if math.isinf(self.low) or math.isinf(self.high):
            return f"at most {high}" if math.isinf(self.low) else f"at least {low}"
        return f"exactly {low}" if low == high else f"{low} to {high}"

    def _spelt(self, number: float) -> str:
        return f"{100 * number:.12g}%" if ALL_METRICS[self.metric].percent else f"{number:.12g}"


def read_brief(goals: Goals | None, seconds_per_round: Pace) -> tuple[dict[str, Goal], Estimate | None]:
    """The goals by metric, and the pace: the one given, or else the one among the goals."""
    if isinstance(goals, str | os.PathLike):
        listed = load_goals(goals)
        try:
            return read_brief(listed, seconds_per_round)
        except InputError as error:
            raise error.within(goals) from None
    if goals is None:
        return {}, checked_pace(seconds_per_round)
    if not isinstance(goals, Mapping) or not goals:
        raise InputError(f'goals must give a value for some metrics, as in {{"first_seat": 0.5}}, not {goals!r}.')
    found: dict[str, Goal] = {}
    for name, wanted in goals.items():
        if plain_name(str(name)) == PACE:
            seconds_per_round = wanted if seconds_per_round is None else seconds_per_round
        elif (metric := metric_named(name)) in found:
            raise InputError(f"{metric} has two goals.", advice="Give one, such as a range.")
        else:
            found[metric] = wanted if isinstance(wanted, Goal) and wanted.metric == metric else Goal.of(metric, wanted)
    if not found:
        raise InputError("goals must give a value for some metrics, and these give only the pace.")
    return found, checked_pace(seconds_per_round)


def checked_pace(seconds_per_round: Pace) -> Estimate | None:
    if seconds_per_round is None:
        return None
    is_estimate = isinstance(seconds_per_round, Estimate)
    seconds = real("seconds_per_round", float(seconds_per_round) if is_estimate else seconds_per_round, 0.01, 86_400)
    return seconds_per_round if isinstance(seconds_per_round, Estimate) else Estimate.exactly(seconds)


def load_goals(path: PathLike) -> dict[str, Any]:
    """What a TOML file says: a line for each goal, which may stand under [goals]."""
    listed = toml.parse(read_text(path, MEGABYTE), path)
    table = listed.pop("goals") if isinstance(listed.get("goals"), dict) else {}
    if twice := sorted(listed.keys() & table.keys()):
        raise InputError(f"{path}: {twice[0]} has two goals.", advice="Give one, such as a range.")
    return listed | table


def default_brief(now: Mapping[str, Estimate], hands: int) -> dict[str, Goal]:
    """Fair seats, no more blowouts than `now`, its skill and length kept, and three viable picks among `hands`."""
    length, blowout = now["mean_length"], now["blowout"]
    wanted: dict[str, tuple[float | None, float | None]] = {"first_seat": (0.48, 0.52)}
    if blowout is not NO_FIGURE:
        wanted["blowout"] = None, min(math.ceil(1000 * blowout.high) / 1000, 1)
    wanted["skill"] = max(math.floor(100 * now["skill"].low) - 2, 0) / 100, None
    wanted["mean_length"] = math.floor(8.5 * length.value) / 10, math.ceil(11.5 * length.value) / 10
    if hands > 1:
        wanted["viable_picks"] = min(hands, 3), None
    return {metric: Goal.of(metric, ends) for metric, ends in wanted.items()}


def goals_to_data(goals: Mapping[str, Goal]) -> dict[str, float | str]:
    return {metric: goal.to_data() for metric, goal in goals.items()}


def verdicts(
    goals: Mapping[str, Goal], metrics: Mapping[str, Estimate], guards: Collection[str] = ()
) -> dict[str, bool | None]:
    """For each goal that can be judged. Not `guards`, which came from these very figures, or one that has no figure."""
    judged = [name for name in goals if name not in guards and metrics[name] is not NO_FIGURE]
    return {name: goals[name].met_by(metrics[name]) for name in judged}


def all_met(goals: Mapping[str, Goal], metrics: Mapping[str, Estimate], guards: Collection[str] = ()) -> bool | None:
    """False if any goal is missed, and otherwise None if any is within the noise, or none can be judged."""
    found = verdicts(goals, metrics, guards).values()
    return False if False in found else None if None in found or not found else True


def distance(metrics: Mapping[str, Estimate], goals: Mapping[str, Goal]) -> Estimate:
    """The root of the summed squares of the misses: a chance's as a share of 1/2, any other's as a share of its goal.

    The interval runs from the nearest to the farthest that the metrics' own intervals allow.
    """
    misses: list[Sequence[float]] = []
    for name, goal in goals.items():
        value, low, high = map(goal.miss, vars(metrics[name]).values())
        misses.append((value, max(low, -high, 0), max(-low, high)))
    return Estimate(*(math.hypot(*column) for column in zip(*misses, strict=True)))


def may_be_matched(distances: Sequence[Estimate]) -> bool:
    """Whether the first may really be no nearer than one of the others."""
    first, *others = distances or [NO_FIGURE]
    return any(other.low <= first.high and (other.low < other.high or first.low < first.high) for other in others)


def _ends(metric: str, typed: str) -> float | tuple[float | None, float | None]:
    text = re.sub(r"(?<![0-9])\s+|\s+(?![0-9])", "", typed.casefold())
    text = re.sub("^about", "", re.sub("^(atmost|≤)", "<=", re.sub("^(atleast|≥)", ">=", text)))
    if "%" in text and not ALL_METRICS[metric].percent:
        raise InputError(f'is not a chance, so its goal cannot be "{typed}".', field=metric, advice="Leave out the %.")
    if (pair := re.fullmatch(r"([0-9]+),([0-9]{2})%?", text)) and 0 < int(pair[1]) < int(pair[2]):
        advice = f"Write {pair[1]}.{pair[2]} for a number, or {pair[1]} to {pair[2]} for a range."
        raise InputError(f'the goal "{typed}" is ambiguous.', field=metric, advice=advice)
    text = re.sub(_THOUSANDS, lambda digits: digits[0].replace(",", ""), text)
    text = re.sub(_DECIMAL_COMMA, ".", text)
    numbers = [float(digits.removesuffix("%")) for digits in re.findall(_NUMBER, text.replace("..", " "))]
    # No chance is above 1, so "49 to 51" can only be percentages.
    in_percent = "%" in text or (ALL_METRICS[metric].percent and max(numbers, default=0) > 1)

    def number(digits: str) -> float:
        if in_percent and "%" not in digits and 0 < float(digits) < 1:
            raise InputError(f'the goal "{typed}" is ambiguous.', field=metric, advice="Put a % on both ends.")
        return round(float(digits.removesuffix("%")) / (100 if in_percent else 1), 14)

    if re.fullmatch(_NUMBER, text):
        return number(text)
    if found := re.fullmatch(rf"([<>])(=?)({_NUMBER})", text):
        end, below = number(found[3]), found[1] == "<"
        # Only whole numbers can be on a bound.
        if not found[2] and not ALL_METRICS[metric].decimals and math.isfinite(end):
            end = math.ceil(end) - 1 if below else math.floor(end) + 1
        return (None, end) if below else (end, None)
    if found := re.fullmatch(rf"exactly({_NUMBER})", text):
        return number(found[1]), number(found[1])
    if found := re.fullmatch(rf"({_NUMBER})-({_NUMBER})", text):
        return number(found[1]), number(found[2])
    if "..." not in text and (found := re.fullmatch(rf"({_NUMBER})?(?:\.\.|to|–)({_NUMBER})?", text)):
        return number(found[1]) if found[1] else None, number(found[2]) if found[2] else None
    raise InputError(f'must be a number, a bound or a range, not "{typed:.60}".', field=metric, advice=_FORMS)


def _checked(metric: str, number: object) -> float:
    percent = ALL_METRICS[metric].percent
    try:
        return real("the goal", number, 0, 1 if percent else MAX_STEPS)
    except InputError as error:
        raise InputError(
            error.cause, field=metric, advice='A percentage is written "50%".' if percent else ""
        ) from None
