"""`tournament`: every policy against every other, from both seats."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, islice
from typing import TYPE_CHECKING, ClassVar, Unpack

from volleysim.analysis.findings import Finding, Row, basis_of
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metrics import rescaled
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.ratings import ratings
from volleysim.analysis.trials import Trial
from volleysim.core.claims import beyond_noise, p_value
from volleysim.core.errors import InputError
from volleysim.core.estimates import Estimate, figure
from volleysim.core.game import Game
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.results import estimates_frame
from volleysim.core.tally import BATCHES
from volleysim.engines import resolve
from volleysim.running.checkpoint import stored_policies

if TYPE_CHECKING:
    import pandas as pd

MAX_POLICIES = 100


@dataclass(frozen=True, kw_only=True, repr=False)
class Tournament(Finding):
    """A round robin."""

    kind: ClassVar[str] = "tournament"
    _also_saved = ("policies",)

    #: By policy and opponent, in the order given: the chance to win over both seats. Against itself it is 1/2.
    win_rates: dict[str, dict[str, Estimate]]
    #: By policy, strongest first. They average 1500.
    elo: dict[str, Estimate]

    @property
    def policies(self) -> tuple[str, ...]:
        return tuple(self.win_rates)

    @property
    def matrix(self) -> pd.DataFrame:
        """The chance that the row's policy beats the column's. `to_frame()` has the intervals."""
        import pandas as pd

        rows = [[rate.value for rate in rates.values()] for rates in self.win_rates.values()]
        names = list(self.policies)
        return pd.DataFrame(rows, index=pd.Index(names, name="policy"), columns=pd.Index(names, name="opponent"))

    @property
    def ratings(self) -> pd.DataFrame:
        """By policy, strongest first, its Elo rating: `value`, `low`, `high`."""
        return estimates_frame(self.elo, "policy")

    @property
    def headline(self) -> str:
        best, second, *_ = self.elo
        rate = self.win_rates[best][second]
        if rate.low == rate.high and abs(rate.value - 0.5) <= 1e-10:
            return f"{best} and {second} rate highest, and are level head to head."
        # The top two were picked out of all the pairs, so each of those was a chance to be fooled.
        gaps = {pair: rescaled(self.win_rates[pair[0]][pair[1]], -0.5, 1) for pair in combinations(self.elo, 2)}
        doubts = {pair: p_value(gap, self.samples or BATCHES) for pair, gap in gaps.items() if gap.low < gap.high}
        if (best, second) in doubts.keys() - beyond_noise(doubts):
            return f"{best} and {second} rate highest, and are too close to call head to head."
        return f"{best} rates highest, and beats {second} in {figure(rate, '.1%')} of matches."

    def to_frame(self) -> pd.DataFrame:
        """By `policy` and `opponent`: `win_rate`, `low`, `high`, and the policy's `elo`, `elo_low`, `elo_high`."""
        import pandas as pd

        rows = [
            (policy, opponent, *vars(rate).values(), *vars(self.elo[policy]).values())
            for policy, rates in self.win_rates.items()
            for opponent, rate in rates.items()
            if opponent != policy
        ]
        columns = ["policy", "opponent", "win_rate", "low", "high", "elo", "elo_low", "elo_high"]
        return pd.DataFrame(rows, columns=columns).set_index(["policy", "opponent"])

    @property
    def columns(self) -> Row:
        return "policy", "Elo", *(f"v {name}" for name in self.elo)

    @property
    def rows(self) -> list[Row]:
        def cell(name: str, other: str) -> str:
            return "-" if other == name else figure(self.win_rates[name][other], ".1%")

        return [(name, f"{elo:.0f}", *(cell(name, other) for other in self.elo)) for name, elo in self.elo.items()]

    @property
    def caveats(self) -> tuple[str, ...]:
        every = [rate for rates in self.win_rates.values() for rate in rates.values()]
        reach = max(max(rate.high - rate.value, rate.value - rate.low) for rate in every)
        margin = f"Each win rate's interval reaches at most {100 * reach:.2g} points either way."
        return (margin, *super().caveats) if reach else super().caveats


@takes_run_options
def tournament(
    game: Game, policies: Iterable[PolicyLike] | Mapping[str, PolicyLike] | None = None, **options: Unpack[RunOptions]
) -> Tournament:
    """Play every pair of `policies` from both seats, and rate them.

    `policies` is a list, a mapping from the names to show to policies, or None for the game's built-ins.
    `matches` is for each pair, over both seats.
    """
    measurer = Measurer(game, options)
    if policies is None:  # A stored checkpoint goes on with those that it began with.
        stored = stored_policies(game, options.get("checkpoint"))
        policies = stored if stored and all(stored) else list(game.policies())
    entrants = _entrants(game, policies)
    names, players = list(entrants), list(entrants.values())
    pairs = {f"{a} v {b}": (a, b) for a, b in combinations(range(len(names)), 2)}
    trials = {role: Trial(role, game, players[a], players[b], swap_seats=True) for role, (a, b) in pairs.items()}
    with measurer.session("tournament", players, len(trials)):
        (readings,) = measurer.measure([trials], paired=True)
    win_rates = {name: dict.fromkeys(names, Estimate.exactly(0.5)) for name in names}
    for role, (a, b) in pairs.items():
        win_rates[names[a]][names[b]] = rate = readings[role].figures["win_rate"]
        win_rates[names[b]][names[a]] = rescaled(rate, 1, -1)
    rated = zip(names, ratings(len(names), list(readings.values())), strict=True)
    elo = dict(sorted(rated, key=lambda each: -round(each[1].value, 6)))
    return Tournament(game=game, win_rates=win_rates, elo=elo, **basis_of(readings.values(), measurer.seed))


def _entrants(game: Game, policies: Iterable[PolicyLike] | Mapping[str, PolicyLike]) -> dict[str, Policy]:
    """Each policy under a name of its own. Two lambdas, say, share a name."""
    if isinstance(policies, str) or not isinstance(policies, Iterable):
        raise InputError(f'policies must be a list, such as ["random", "{game.default_policy}"], not {policies!r}.')
    given = list(islice(policies.values() if isinstance(policies, Mapping) else policies, MAX_POLICIES + 1))
    if len(given) < 2:
        raise InputError(f"a tournament needs at least 2 policies. Choose from: {', '.join(game.policies())}.")
    if len(given) > MAX_POLICIES:
        raise InputError(f"a tournament takes at most {MAX_POLICIES} policies (the limit).")
    players = [resolve(game, policy) for policy in given]
    names = list(map(str, policies)) if isinstance(policies, Mapping) else [player.name for player in players]
    entrants: dict[str, Policy] = {}
    for name, player in zip(names, players, strict=True):
        numbered = (f"{name} {number}" for number in range(2, MAX_POLICIES + 2))
        entrants[next(free for free in (name, *numbered) if free not in entrants)] = player
    return entrants
