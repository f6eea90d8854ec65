"""What a player card or a bonus card is worth: pairs of matches that differ in that alone, on the same dice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import RulesError
from volleysim.core.estimates import counted
from volleysim.core.executors import thread_count
from volleysim.core.game import Matchup
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.progress import Progress
from volleysim.core.replay import Log
from volleysim.core.tally import training_of
from volleysim.duel.cards import card_table
from volleysim.duel.coach.practice import Seat
from volleysim.duel.engine import DuelEngine, DuelMatchup
from volleysim.duel.readable.match import draft, pick_order
from volleysim.duel.readable.state import Gift
from volleysim.duel.rules import Duel, overridden
from volleysim.engines import resolve
from volleysim.running.jobs import MAX_MATCHES
from volleysim.studies.card_spread import Gain, SameDice, usual_pairs
from volleysim.studies.duel.draft_matches import mean_pick
from volleysim.studies.frames import NotedFrame

INTERVAL = ["value", "low", "high"]
#: The pick order comes from at most this many drafts, which are played on the readable engine.
_DRAFTS = 400


class Valuation:
    """The matches of one seed, to be played with each gift and without.

    Under a coach, or if `mirrored`, each match is played with the gift in one seat and then in the other, and the
    difference is halved. That measures the same gain, and against the coach it needs under half as many matches.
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
        matches = None if matches is None else whole("matches", matches, 1, MAX_MATCHES)
        self._game, self._engine, self._progress = game, DuelEngine(game), progress
        seed, threads = seed_of(rng), thread_count(threads)
        player = self._engine.prepare(resolve(game, policy), progress)
        self._bots: dict[Policy, list[Seat]] = {}
        self._plain = DuelMatchup(game, player, player, None, self._bots)
        self._mirrored = mirrored or self._plain.trainings > 1
        usual = usual_pairs(self._plain) if self._mirrored else self._plain.default_matches // 5
        self._dice = SameDice(player, seed, matches or usual, threads)

    def players(self, names: Sequence[str] = ()) -> pd.DataFrame:
        """All of them, unless some are named."""
        names = names or self._engine.draft_cards()
        return self._values("player", names, lambda name: self._engine.pair_with_card(self._dice.policy, name))

    def cards(self) -> pd.DataFrame:
        names, policy = list(card_table(self._game.deck, self._game.cards)), self._dice.policy
        return self._values("card", names, lambda name: self._engine.pair_with_gift(policy, Gift(0, name), self._bots))

    def _values(self, label: str, names: Sequence[str], seated: Callable[[str], tuple[Matchup, Matchup]]) -> NotedFrame:
        dice, runs = self._dice, 2 * len(names) if self._mirrored else len(names) + 1
        with dice.pool(f"Duel's {label} values", runs, self._plain, self._progress) as pool:
            if self._mirrored:
                gains = [dice.mirrored_gain(pool, *seated(name)) for name in names]
            else:
                wins_without = dice.wins(pool, self._plain, self._plain) * [1, 0]
                gains = [Gain(dice.wins(pool, *seated(name)) - wins_without, 1) for name in names]
        frame = NotedFrame([astuple(gain.estimate) for gain in gains], pd.Index(names, name=label), INTERVAL)
        pairs = f"{counted(dice.matches, 'pairs')} of matches a card (seed {dice.seed})"
        frame.attrs = {
            "seed": dice.seed,
            "matches": dice.matches,
            "policy": dice.policy.name,
            "note": f"Both sides played as {dice.policy.name}, in {pairs}.",
            "caveat": self._game.caveat(),
            "notice": self._plain.notice,
        }
        return frame.sort_values("value", ascending=False, kind="stable")

    def pick_orders(self) -> pd.DataFrame:
        game, drafts, trainings = self._game, min(self._dice.matches, _DRAFTS), self._plain.trainings
        taken = {card.name: np.zeros((trainings, 2 * game.team_size + 1), np.int64) for card in game.roster}
        with Progress(self._progress, drafts, "Duel's pick order", "drafts") as bar:
            for index in range(drafts):
                match = self._plain.seated(keys_of(self._dice.seed), index, Log(game, index, narrated=False))
                face_up = draft(match)
                picked = [iter(side.bench) for side in match.sides]
                number = {next(picked[seat]): pick for pick, seat in enumerate(pick_order(game), 1)}
                for name in face_up:
                    taken[name][training_of(index, trainings), number.get(name, 0)] += 1
                bar.advance()
        rows = [astuple(mean_pick(counts)) for counts in taken.values()]
        return pd.DataFrame(rows, list(taken), ["pick_order", "pick_low", "pick_high"])
