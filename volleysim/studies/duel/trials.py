"""What a player card or a bonus card is worth: pairs of matches that differ in that alone, on the same dice."""

from __future__ import annotations

from contextlib import closing
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import RulesError
from volleysim.core.estimates import Estimate, jackknife, student, wilson
from volleysim.core.executors import thread_count
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.progress import Progress
from volleysim.core.replay import Log
from volleysim.core.tally import MATCHES, WINS
from volleysim.duel.cards import card_table
from volleysim.duel.coach.practice import Seat
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.readable.match import draft, pick_order
from volleysim.duel.readable.state import Gift
from volleysim.duel.roster import MAX_NAME, Player
from volleysim.duel.rules import Duel, overridden
from volleysim.engines import engine_of, resolve
from volleysim.running.jobs import MAX_MATCHES, Job, slices
from volleysim.running.pairing import Pairing

INTERVAL = ["value", "low", "high"]
#: The pick order comes from at most this many drafts, which are played on the readable engine.
_DRAFTS = 400


class Trial:
    """The matches of one seed, to be played with each gift and without.

    A `mirrored` trial plays each match with the gift in one seat and then in the other, and halves the difference.
    That measures the same gain, and against the coach it needs under half as many matches.
    """

    def __init__(
        self,
        game: Duel,
        policy: PolicyLike,
        matches: int | None,
        rng: Rng,
        threads: int | None,
        progress: bool | None,
        mirrored: bool = False,
    ) -> None:
        if parts := overridden(game):
            raise RulesError(
                f"{type(game).__name__} overrides {parts[0]}, so a study cannot slip one more card into its matches.",
                advice="Make the change with Duel's fields, or compare two versions of the game with vs.compare.",
            )
        self.game, self.threads, self.progress, self.mirrored = game, thread_count(threads), progress, mirrored
        matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self.seed = seed_of(rng)
        self.policy = engine_of(game).prepare(resolve(game, policy), progress)
        self._bots: dict[Policy, Seat] = {}
        self._plain = DuelMatchup(game, self.policy, self.policy, None, self._bots)
        self.matches = matches or self._plain.default_matches // 5

    def players(self) -> pd.DataFrame:
        gifts = {card.name: Gift(0, guest=_copy_of(card, self.game)) for card in self.game.roster}
        return self._values(gifts, "player")

    def cards(self) -> pd.DataFrame:
        return self._values({card: Gift(0, card) for card in card_table(self.game.deck, self.game.cards)}, "card")

    def with_picks(self, players: pd.DataFrame) -> pd.DataFrame:
        """Add each player's role, and when it is taken."""
        orders, roles = self._pick_orders(), {card.name: card.role for card in self.game.roster}
        players["role"] = [roles[name] for name in players.index]
        players[["pick_order", "pick_low", "pick_high"]] = [_cells(orders[name]) for name in players.index]
        return players

    def _values(self, gifts: dict[str, Gift], label: str) -> pd.DataFrame:
        seatings = map(self._in_each_seat, gifts.values())
        runs = 2 * len(gifts) if self.mirrored else len(gifts) + 1
        with Progress(self.progress, runs * self.matches, f"Duel's {label} values", "matches") as bar:
            if self.mirrored:
                gains = [self._gain(self._wins(bar, first), self._wins(bar, second)) for first, second in seatings]
            else:
                without = self._wins(bar, self._plain, self._plain)
                gains = [self._gain(self._wins(bar, *both), without) for both in seatings]
        frame = pd.DataFrame([*map(_cells, gains)], pd.Index(list(gifts), name=label), INTERVAL)
        frame = frame.sort_values("value", ascending=False, kind="stable")
        frame.attrs = {
            "seed": self.seed,
            "matches": self.matches,
            "policy": self.policy.name,
            "caveat": self.game.caveat(),
            "notice": self._plain.notice,
        }
        return frame

    def _in_each_seat(self, gift: Gift) -> list[DuelMatchup]:
        bots = {} if gift.guest else self._bots
        return [DuelMatchup(self.game, self.policy, self.policy, gift._replace(seat=seat), bots) for seat in (0, 1)]

    def _wins(self, bar: Progress, *seatings: DuelMatchup) -> NDArray[np.int64]:
        """By batch, the wins and the matches. With two seatings, the seats take turns to be counted."""
        pairing = Pairing(self.game, (self.policy, self.policy), seatings)
        tally = pairing.empty_tally()
        with closing(slices(Job(pairing, self.seed), range(self.matches), self.threads)) as parts:
            for part in parts:
                tally += part
                bar.advance(part.matches)
        return tally.batches[:, [WINS, MATCHES]]

    def _gain(self, wins: NDArray[np.int64], without: NDArray[np.int64]) -> Estimate:
        paired = np.column_stack([wins[:, 0] - without[:, 0], wins[:, 1]])
        gain = jackknife(paired, lambda totals: totals[:, 0] / totals[:, 1] / (1 + self.mirrored))
        # When hardly any match turns, the spread is next to nothing, but a rare effect could have been missed.
        unseen = wilson(0, self.matches).high
        low, high = min(gain.low, gain.value - unseen), max(gain.high, gain.value + unseen)
        return Estimate(gain.value, max(low, -1.0), min(high, 1.0))

    def _pick_orders(self) -> dict[str, Estimate]:
        last, drafts = 2 * self.game.team_size, min(self.matches, _DRAFTS)
        picks: dict[str, list[int]] = {card.name: [] for card in self.game.roster}
        with Progress(self.progress, drafts, "Duel's pick order", "drafts") as bar:
            for index in range(drafts):
                match = self._plain.seated(keys_of(self.seed), index, Log(self.game, index, narrated=False))
                face_up = draft(match)
                picked = [iter(side.bench) for side in match.sides]
                number = {next(picked[seat]): pick for pick, seat in enumerate(pick_order(self.game), 1)}
                for name in face_up:
                    picks[name].append(number.get(name, last + 1))
                bar.advance()
        return {name: _mean_pick(numbers, last + 1) for name, numbers in picks.items()}


def _mean_pick(numbers: list[int], latest: int) -> Estimate:
    if not numbers:
        return Estimate(np.nan, np.nan, np.nan)
    mean = student(float(np.mean(numbers)), float(np.std(numbers) / np.sqrt(max(len(numbers) - 1, 1))), len(numbers))
    return Estimate(mean.value, max(mean.low, 1.0), min(mean.high, float(latest)))


def _cells(estimate: Estimate) -> list[float]:
    return [estimate.value, estimate.low, estimate.high]


def _copy_of(card: Player, game: Duel) -> Player:
    """The card under a name that the roster does not use."""
    names = (f"{card.name[: MAX_NAME - 12]} (copy {number})" for number in count(1))
    taken = {other.name for other in game.roster}
    return next(copy for name in names if (copy := card.replace(name=name)).name not in taken)
