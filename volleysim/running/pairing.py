"""Two policies at one game, in one seating or both."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from volleysim.core import records as columns
from volleysim.core.checks import flag
from volleysim.core.dice import Keys
from volleysim.core.game import Game, Matchup, is_users
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.race import Race
from volleysim.core.records import Records
from volleysim.core.results import Result
from volleysim.core.tally import Expectation, Tally
from volleysim.engines import engine_of, resolve


@dataclass(frozen=True)
class Pairing:
    game: Game
    #: `a` and `b`, prepared for the game.
    policies: tuple[Policy, Policy]
    #: Indexed by the seat of `a`. With two, `a` has the second seat in odd-numbered matches.
    matchups: tuple[Matchup, ...]
    #: Who took the place of the game's default, for a policy that was not named.
    stand_in: Policy | None = None

    @classmethod
    def of(cls, game: Game, a: PolicyLike, b: PolicyLike, swap_seats: bool, progress: bool | None = None) -> Pairing:
        engine = engine_of(game)
        seatings = (1, -1) if flag("swap_seats", swap_seats) else (1,)
        stand_in = stand_in_for(game) if a is None or b is None else None
        usual = stand_in or game.default_policy
        first, second = (resolve(game, usual if policy is None else policy) for policy in (a, b))
        for policy in first, second:
            engine.check_limits(policy)
        pair = _kept_matchup if first.reusable and second.reusable and not is_users(game) else _matchup
        first = engine.prepare(first, progress)
        policies = first, first if b is a else engine.prepare(second, progress)
        return cls(game, policies, tuple(pair(game, *policies[::order]) for order in seatings), stand_in)

    @property
    def names(self) -> tuple[str, str]:
        return self.policies[0].name, self.policies[1].name

    @property
    def swap_seats(self) -> bool:
        return len(self.matchups) == 2

    @property
    def trainings(self) -> int:
        return self.matchups[0].trainings

    def result(self, seed: int | None, figures: Tally | Expectation, notice: str = "") -> Result:
        """What was found, with what the matchups say of themselves. Why play is slow matters only if it was played."""
        notices = [seating.notice for seating in self.matchups if seed is not None]
        if self.stand_in:
            too_large = f'These rules are too large for "{self.game.default_policy}"'
            notices.insert(0, f'{too_large}, so "{self.stand_in.name}" stands in.')
        notice = " ".join(dict.fromkeys(filter(None, [*notices, notice])))
        engine = " and ".join(dict.fromkeys(seating.engine for seating in self.matchups))
        sees = tuple(dict.fromkeys(name for seating in self.matchups for name in seating.sees))
        can_draw = bool(figures.draw_rate().value) or engine_of(self.game).can_draw()
        about = self.game, self.names, self.swap_seats, seed, figures
        return Result(*about, engine=engine, notice=notice, can_draw=can_draw, sees=sees)

    def empty_tally(self) -> Tally:
        return Tally.empty(Race.of(self.game).target, len(self.game.event_names()), self.trainings)

    def play(self, keys: Keys, matches: range, drama: bool) -> Iterator[tuple[int, range, Records]]:
        """For each seating: the seat of `a`, its share of the consecutive `matches`, and their records."""
        seatings, width = len(self.matchups), columns.EVENTS + len(self.game.event_names())
        for a_seat, seating in enumerate(self.matchups):
            if own := matches[(a_seat - matches.start) % seatings :: seatings]:
                records = np.zeros((len(own), width), np.int32)
                seating.play(keys, own, records, drama)
                yield a_seat, own, records


def stand_in_for(game: Game) -> Policy | None:
    """Who plays where none is named, if the rules are too large for the game's default."""
    usual = engine_of(game).usual_policy()
    return None if usual == game.default_policy else resolve(game, usual)


def _matchup(game: Game, first: Policy, second: Policy) -> Matchup:
    return engine_of(game).pair(first, second)


_kept_matchup = lru_cache(maxsize=4)(_matchup)
