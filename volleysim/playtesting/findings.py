"""What `playtests` returns."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass, fields, replace
from typing import TYPE_CHECKING, ClassVar, Self

from volleysim.analysis.findings import Row, table_lines
from volleysim.analysis.saving import as_data
from volleysim.core.checks import plain_name, real
from volleysim.core.errors import InputError, PolicyError, unknown
from volleysim.core.estimates import Z95, Estimate, counted, figure
from volleysim.core.game import Game
from volleysim.core.policy import Mistakes, Policy
from volleysim.core.saved import Data, GameLoader, Saved
from volleysim.engines import resolve
from volleysim.playtesting import wording
from volleysim.playtesting.figures import FIGURES
from volleysim.playtesting.fitting import PINNED
from volleysim.playtesting.variants import PACE, VariantFindings, differences_among, to_narrow

if TYPE_CHECKING:
    import pandas as pd

_RATE = "mistake_rate"


@dataclass(frozen=True, kw_only=True, repr=False)
class Playtests(Saved):
    """What was seen at the table, beside what the model expects."""

    kind: ClassVar[str] = "playtests"

    game: Game
    #: By name, in the sheet's order. A sheet with no `variant` column has one, named "".
    variants: dict[str, VariantFindings]
    #: By figure, over the whole sheet.
    seen: dict[str, Estimate]
    #: By figure, with the policy on both sides.
    expected: dict[str, Estimate]
    #: The measured pace, which `check` and `suggest` take. None if no match was timed.
    seconds_per_round: Estimate | None
    #: How long a match took, on average. None unless several were timed.
    minutes: Estimate | None
    #: The share of decisions that are random, in the model's players who come closest to these.
    mistake_rate: Estimate
    #: The rate's standard error, were it not held between 0 and 1.
    rate_error: float
    #: The policy that mistakes are measured from. Only its name is saved.
    base: Policy | str
    #: How many matches the model played with each pair of players.
    model_matches: int
    seed: int
    #: What to know about how the sheet was read.
    notices: tuple[str, ...]

    @property
    def matches(self) -> int:
        """How many the sheet holds."""
        return sum(variant.matches for variant in self.variants.values())

    @property
    def consistent(self) -> bool:
        """Whether these scores could have come from these rules, allowing for imperfect and unequal players."""
        return not self.off

    @property
    def off(self) -> tuple[str, ...]:
        """The figures that no players explain, the worst first."""
        return tuple(dict.fromkeys(name for variant in self.variants.values() for name in variant.off))

    @property
    def pinned_down(self) -> bool:
        """Whether one mistake rate describes the sheet, and is known to within an interval of 30 points."""
        described = all(variant.equal_players for variant in self.variants.values())
        return described and self.mistake_rate.high - self.mistake_rate.low <= PINNED

    @property
    def base_name(self) -> str:
        return self.base if isinstance(self.base, str) else self.base.name

    @property
    def policy(self) -> Policy:
        """These players as a policy, for `balance` and `suggest`. It is only a guess unless `pinned_down`."""
        if isinstance(self.base, str):
            advice = f"Use vs.with_mistakes(that policy, {self.mistake_rate.value:g})."
            raise PolicyError(f'a saved result holds only the name of "{self.base}".', advice=advice)
        return Mistakes(self.base, self.mistake_rate.value)

    def more_matches(self, figure: str = "first_seat", within: float | None = None) -> int | None:
        """About how many more matches would give a figure to `within` either way. None if no number is in sight.

        Args:
            figure: One of `seen`, "seconds_per_round" or "mistake_rate".
            within: By default 0.05 for a share, 0.1 for the mistake rate, and a twentieth of any other figure.
        """
        known = self.seen | {_RATE: self.mistake_rate} | ({PACE: pace} if (pace := self.seconds_per_round) else {})
        if (name := plain_name(str(figure))) not in known:
            raise InputError(unknown("figure in this sheet", figure, known))
        estimate, is_share = known[name], name in FIGURES and FIGURES[name].is_share
        usual = 0.1 if name == _RATE else 0.05 if is_share else estimate.value / 20 or 0.05
        wanted = usual if within is None else real("within", within, 1e-9, 1e9)
        reach = Z95 * self.rate_error if name == _RATE else (estimate.high - estimate.low) / 2
        if is_share:  # Wilson's interval is narrower than this while the matches are few.
            share = (estimate.low + estimate.high) / 2
            reach = Z95 * math.sqrt(share * (1 - share) / self.matches)
        return to_narrow(self.matches, reach, wanted)

    @property
    def differences(self) -> pd.DataFrame:
        """By `variant` and `figure`, what was seen less what was seen in the first variant: `value`, `low`, `high`.

        With identical rules, the chance that any row is `clear` is at most 5%. `more_matches` of the two together would
        show a gap only if it is real, and as large as it looks.
        """
        import pandas as pd

        rows = [(variant, name, *astuple(gap), *rest) for variant, name, gap, *rest in differences_among(self._parts)]
        frame = pd.DataFrame(rows, columns=["variant", "figure", "value", "low", "high", "clear", "more_matches"])
        return frame.astype({"more_matches": "Int64"}).set_index(["variant", "figure"])

    @property
    def _parts(self) -> list[VariantFindings]:
        return list(self.variants.values())

    def to_frame(self) -> pd.DataFrame:
        """By `figure`, and by `variant` if there are several: `seen` and `expected` with their intervals, and `off`."""
        import pandas as pd

        rows = [
            (variant.name, name, *astuple(seen), *astuple(variant.expected.get(name, _UNKNOWN)), name in variant.off)
            for variant in self.variants.values()
            for name, seen in variant.seen.items()
        ]
        columns = ["seen", "seen_low", "seen_high", "expected", "expected_low", "expected_high", "off"]
        frame = pd.DataFrame(rows, columns=["variant", "figure", *columns]).set_index(["variant", "figure"])
        return frame if len(self.variants) > 1 else frame.droplevel("variant")

    @property
    def headline(self) -> str:
        """The main finding, in a sentence."""
        played = "this match" if self.matches == 1 else f"these {self.matches:,} matches"
        if not (odd := [variant for variant in self._parts if variant.off]):
            return f"{played} could have come from the rules, allowing for imperfect players."
        which = f"{played} {'does' if self.matches == 1 else 'do'}"
        if len(self.variants) > 1:
            which = "the matches of " + " and ".join(f'"{wording.named(variant.name)}"' for variant in odd) + " do"
        return f"{which} not fit the rules, whoever played. Most off: {wording.label(odd[0].off[0], odd[0].game)}."

    @property
    def columns(self) -> Row:
        """The headings of `rows`."""
        columns = "figure", "seen", self.base_name, "any equal players"
        return ("variant", *columns) if len(self.variants) > 1 else columns

    @property
    def rows(self) -> list[Row]:
        """The printed table, as text."""
        table: list[Row] = []
        for variant in self._parts:
            for at, name in enumerate(wording.shown(variant)):
                spec, (low, high) = FIGURES[name].spec, variant.ranges[name]
                span = " to ".join(dict.fromkeys([figure(low, spec), figure(high, spec)]))
                title = wording.label(name, variant.game) + (" (off)" if name in variant.off else "")
                row = title, format(variant.seen[name], spec), format(variant.expected[name], spec), span
                whose = "" if at else f"{wording.named(variant.name)} ({variant.matches})"
                table.append((whose, *row) if len(self.variants) > 1 else row)
        return table

    @property
    def sentences(self) -> dict[str, str]:
        """What the sheet says, by topic."""
        draws = sum(round(own.seen["draws"].value * own.matches) for own in self._parts if "draws" in own.seen)
        told = {
            "fit": " ".join(wording.fit(variant, len(self.variants) > 1) for variant in self._parts),
            "first_seat": wording.first_seat(self.seen["first_seat"], self.expected["first_seat"], self.matches, draws),
            PACE: wording.pace(self.seconds_per_round, self.minutes, self.game),
            _RATE: self._of_mistakes(),
            "variants": wording.differences(self._parts),
        }
        return {topic: " ".join(sentence.split()) for topic, sentence in told.items() if sentence.strip()}

    def _of_mistakes(self) -> str:
        rate = self.mistake_rate
        ends = f"{rate.low:.0%} to {rate.high:.0%}"
        if self.pinned_down:
            return (
                f"These people play like {self.base_name} with {rate.value:.0%} of decisions made at random ({ends})."
            )
        if not all(variant.equal_players for variant in self._parts):
            return f"No one mistake rate describes these matches, so the nearest, {rate.value:.0%}, means little."
        needed = self.more_matches(_RATE)
        if needed is None or needed > 100 * max(self.matches, 50):
            remedy = "It barely shows in these figures"
            remedy += ": grade single matches instead." if self.game.solvable else "."
        else:
            remedy = f"About {counted(max(needed, 1), 'more matches')} would give it to within 10 points."
        rounds = "" if "mean_length" in self.seen else " Noting the rounds may help."
        return f"This sheet cannot pin down the mistake rate: it could be {ends}. {remedy}{rounds}"

    @property
    def note(self) -> str:
        """How the model's figures were obtained."""
        exact = all(own.low == own.high for own in self.expected.values())
        each = counted(self.model_matches, "matches")
        rest = f"The figures of {self.base_name} are exact, and those of other players" if exact else "The model is"
        return f"Intervals are 95%. {rest} simulated ({each} a pairing, seed {self.seed})."

    @property
    def caveat(self) -> str:
        return self.game.caveat()

    @property
    def caveats(self) -> tuple[str, ...]:
        """The sentences that follow the rows."""
        return tuple(filter(None, [*self.sentences.values(), *self.notices, self.note, self.caveat]))

    def __repr__(self) -> str:
        table = table_lines([self.columns, *self.rows])
        return "\n".join([f"{self.game.title}: {self.headline}", *table, *self.caveats])

    def to_data(self) -> Data:
        told = {"caveat": self.caveat, "matches": self.matches, "consistent": self.consistent}
        own: Data = {"variants": [_fields(variant) for variant in self.variants.values()]}
        own["rate_error"] = None if math.isinf(self.rate_error) else self.rate_error
        return {**_fields(replace(self, base=self.base_name)), **told, **own, "sentences": self.sentences}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        def shared(data: Data) -> Data:
            read: Data = {"game": load_game(data["rules"])}
            read |= {key: {name: Estimate.from_data(own) for name, own in data[key].items()} for key in _BY_FIGURE}
            return read | {PACE: data[PACE] and Estimate.from_data(data[PACE])}

        def variant(data: Data) -> VariantFindings:
            ranges = {name: (float(low), float(high)) for name, (low, high) in data["ranges"].items()}
            plain = {name: data[name] for name in ("name", "matches", "closest", "p_value", "equal_players")}
            return VariantFindings(
                **shared(data), **plain, noted=dict(data.get("noted", {})), ranges=ranges, off=tuple(data["off"])
            )

        common, base = shared(data), str(data["base"])
        return cls(
            **common,
            variants={own["name"]: variant(own) for own in data["variants"]},
            minutes=Estimate.from_data(data["minutes"]) if data.get("minutes") else None,
            mistake_rate=Estimate.from_data(data[_RATE]),
            rate_error=math.inf if data["rate_error"] is None else float(data["rate_error"]),
            base=resolve(common["game"], base) if base in common["game"].policies() else base,
            model_matches=int(data["model_matches"]),
            seed=int(data["seed"]),
            notices=tuple(data["notices"]),
        )


_UNKNOWN = Estimate(math.nan, math.nan, math.nan)
_BY_FIGURE = ("seen", "expected")


def _fields(found: Playtests | VariantFindings) -> Data:
    return {"rules" if own.name == "game" else own.name: as_data(getattr(found, own.name)) for own in fields(found)}
