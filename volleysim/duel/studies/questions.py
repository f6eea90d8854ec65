"""What a player card or a bonus card is worth: pairs of matches that differ in that alone, on the same dice."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import InputError
from volleysim.core.estimates import Estimate, jackknife, student, wilson
from volleysim.core.game import checked_game
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.progress import Progress, hushable
from volleysim.duel.cards import card_table
from volleysim.duel.engine.state import Gift
from volleysim.duel.roster import MAX_NAME, Player
from volleysim.duel.rules import Duel

if TYPE_CHECKING:
    import pandas as pd

#: The pick order comes from at most this many drafts, which are played on the readable engine.
_DRAFTS = 400


@hushable
def player_values(
    game: Duel,
    policy: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """The win chance that each player card adds, best first.

    Each match is played as drafted, and again on the same dice with a copy of the card in place of one team's last
    pick. The seats take turns to get it. Fixed `teams` are set aside, since there would be no last pick.

    Args:
        game: The rules.
        policy: Both teams' policy. None is `tactician`.
        matches: How many for each card. None is 20,000 on the kernel, 200 with a function and 40 with `search`.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy.
        threads: None uses every core that the process may use. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.

    Returns:
        By player: `value`, `low`, `high`; `role`; and `pick_order`, `pick_low`, `pick_high`, the mean number of the
        pick that takes the card when it is dealt face up. A card that nobody takes counts as one past the last pick.
        `frame.attrs` has the `seed`, `matches`, `policy` and `caveat`.
    """
    game = _drafted(_checked_duel(game))
    trial = _Trial(game, policy, matches, rng, threads)
    gifts = {card.name: Gift(0, guest=_copy_of(card, game)) for card in game.roster}
    frame = trial.values(gifts, "player", progress)
    orders, roles = trial.pick_orders(progress), {card.name: card.role for card in game.roster}
    frame["role"] = [roles[name] for name in frame.index]
    frame[["pick_order", "pick_low", "pick_high"]] = [_cells(orders[name]) for name in frame.index]
    return frame


@hushable
def card_values(
    game: Duel,
    policy: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """The win chance that one more copy of each bonus card in the opening hand adds, best first.

    Each match is played as dealt, and again on the same dice with the extra card, which comes from outside the deck.
    The arguments are those of `player_values`, and the columns are `value`, `low`, `high`.
    """
    trial = _Trial(_checked_duel(game), policy, matches, rng, threads)
    return trial.values({card: Gift(0, card=card) for card in card_table(game.deck, game.cards)}, "card", progress)


class _Trial:
    """The matches of one seed, to be played with each gift and without."""

    def __init__(self, game: Duel, policy: PolicyLike, matches: int | None, rng: Rng, threads: int | None) -> None:
        # Imported here, so that the rules can be read without loading Numba.
        from volleysim.duel.matchup import DuelMatchup
        from volleysim.running.engine import MAX_MATCHES, thread_count

        self.game, self.policy, self.threads = game, resolve(game, policy), thread_count(threads)
        self._matchup: Callable[[Gift | None], DuelMatchup] = lambda gift: DuelMatchup(
            game, self.policy, self.policy, gift
        )
        self.matches = (
            self._matchup(None).default_matches // 5 if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        )
        self.seed = seed_of(rng)

    def values(self, gifts: dict[str, Gift], label: str, progress: bool | None) -> pd.DataFrame:
        import pandas as pd

        with Progress(progress, (len(gifts) + 1) * self.matches, f"Duel's {label} values", "matches") as bar:
            without = self._wins(None, bar)
            rows = {name: _cells(self._gain(self._wins(gift, bar), without)) for name, gift in gifts.items()}
        frame = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=label), ["value", "low", "high"])
        frame = frame.sort_values("value", ascending=False, kind="stable")
        frame.attrs = {
            "seed": self.seed,
            "matches": self.matches,
            "policy": self.policy.name,
            "caveat": self.game.caveat(),
        }
        return frame

    def _wins(self, gift: Gift | None, bar: Progress) -> NDArray[np.int64]:
        """By batch, the wins of the seat that gets the gift, and the matches. The seats take turns."""
        from volleysim.core.tally import MATCHES, WINS
        from volleysim.running.engine import Job, slices
        from volleysim.running.pairing import Pairing

        seatings = tuple(self._matchup(gift and gift._replace(seat=seat)) for seat in (0, 1))
        pairing = Pairing(self.game, (self.policy, self.policy), seatings)
        tally = pairing.empty_tally()
        with closing(slices(Job(pairing, self.seed), range(self.matches), self.threads)) as parts:
            for part in parts:
                tally += part
                bar.advance(part.matches)
        return tally.batches[:, [WINS, MATCHES]]

    def _gain(self, wins: NDArray[np.int64], without: NDArray[np.int64]) -> Estimate:
        paired = np.column_stack([wins[:, 0] - without[:, 0], wins[:, 1]])
        gain = jackknife(paired, lambda totals: totals[:, 0] / totals[:, 1])
        # When hardly any match turns, the spread is next to nothing, but a rare effect could have been missed.
        unseen = wilson(0, self.matches).high
        low, high = min(gain.low, gain.value - unseen), max(gain.high, gain.value + unseen)
        return Estimate(gain.value, max(low, -1.0), min(high, 1.0))

    def pick_orders(self, progress: bool | None) -> dict[str, Estimate]:
        from volleysim.core.replay import Log
        from volleysim.duel.engine.match import draft, pick_order

        matchup, last, drafts = self._matchup(None), 2 * self.game.team_size, min(self.matches, _DRAFTS)
        picks: dict[str, list[int]] = {card.name: [] for card in self.game.roster}
        with Progress(progress, drafts, "Duel's pick order", "drafts") as bar:
            for index in range(drafts):
                match = matchup.seated(keys_of(self.seed), index, Log(self.game, index, narrated=False))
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


def _checked_duel(game: Any) -> Duel:
    if not isinstance(checked_game(game), Duel):
        raise InputError(f"game must be Volleyball Duel, such as vs.Duel(), not {game.title}.")
    return game  # type: ignore[no-any-return]


def _drafted(game: Duel) -> Duel:
    if game.teams is None:
        return game
    return game.replace(teams=None, team_size=min(map(len, game.teams)), face_up=min(game.face_up, len(game.roster)))


def _copy_of(card: Player, game: Duel) -> Player:
    """The card under a name that the roster does not use."""
    names = (f"{card.name[: MAX_NAME - 12]} (copy {number})" for number in count(1))
    taken = {other.name for other in game.roster}
    return next(copy for name in names if (copy := card.replace(name=name)).name not in taken)
