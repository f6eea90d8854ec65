"""Two policies in their seats: on the kernel if both are fast built-ins, and on the readable engine if not."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from volleysim.core.dice import Dice, Keys, Stream
from volleysim.core.errors import PolicyError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Function, Greedy, Policy, Random, apart_from_mistakes, not_for, policy_for
from volleysim.core.records import ALL_ENDED, Records
from volleysim.core.replay import Log
from volleysim.core.restricting import RestrictingEngine
from volleysim.duel.bots.appraisal import greedy_bot, tactician_bot
from volleysim.duel.coach.practice import Seat, Seating
from volleysim.duel.coach.trained import Trained, prepared
from volleysim.duel.kernel import play as kernel
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.kernel.search import improved
from volleysim.duel.policies import TRAINING_LUCK, Coach, Search, Tactician
from volleysim.duel.readable.match import endless_deuce, play
from volleysim.duel.readable.state import Gift, Match
from volleysim.duel.roster import POSITIONS
from volleysim.duel.rules import Duel, overridden
from volleysim.duel.tables.numbering import BOT, TABLE, WORLD
from volleysim.duel.view import Option, View

#: A function may hand its decisions to ever new tacticians. This many are remembered.
_KEPT_BOTS = 16
STRONGER = 'A stronger bot than the tactician exists: pass "coach" as the policy to check a finding.'


class DuelMatchup(Matchup):
    game: Duel

    def __init__(
        self,
        game: Duel,
        first: Policy,
        second: Policy,
        gift: Gift | None = None,
        bots: dict[Policy, Seat] | None = None,
    ) -> None:
        """Matchups of one game, with the same guest or none, may share their `bots`, which are slow to make."""
        super().__init__(game)
        self.policies, self.gift = (first, second), gift
        self._encoding = Encoding(game, gift)
        self._bots = {} if bots is None else bots
        self._coached: Seating | None = None
        bases, rates = zip(*map(self._without_mistakes, self.policies), strict=True)
        parts = overridden(game)
        self.threaded = not parts and not any(isinstance(base, Function | Search) for base in bases)
        has_coach = any(isinstance(base, Coach | Trained) for base in bases)
        if parts:
            self.notice = f"{type(game).__name__} overrides {parts[0]}, so it plays on the slow, readable engine."
            self.notice += f" The coach practised without that change. {TRAINING_LUCK}" * has_coach
        elif has_coach:
            self.notice = TRAINING_LUCK
        elif all(isinstance(base, Tactician) for base in bases):
            self.notice = STRONGER
        if self.threaded:
            self.engine, self.default_matches = "kernel", 100_000
            first_seat, second_seat = map(self.seat, bases)
            if has_coach:
                self._coached = Seating(self._encoding.books, first_seat, second_seat, rates)
            self._seats = np.zeros(2, BOT)
            self._seats[:1], self._seats[1:] = first_seat.bot, second_seat.bot
            self._seats["mistakes"] = rates
        else:
            self.default_matches = 200 if any(isinstance(base, Search) for base in bases) else 1000

    def __reduce__(self) -> tuple[Any, ...]:
        return DuelMatchup, (self.game, *self.policies, self.gift)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        if not self.threaded:
            super().play(keys, matches, records, drama)
            return
        if self._coached:
            self._coached.play(keys, matches, records, drama)
            return
        scratch = np.zeros(1, TABLE), np.zeros(1, WORLD)
        streams = np.array(keys, np.uint64)
        row = kernel.play_matches(
            self._encoding.books, self._seats, *scratch, streams, matches.start, matches.step, records, drama
        )
        if row != ALL_ENDED:
            raise endless_deuce(matches[row])

    def play_readably(self, keys: Keys, match: int, log: Log) -> None:
        if self.gift:
            play(self.seated(keys, match, log))
        else:
            super().play_readably(keys, match, log)

    def seated(self, keys: Keys, index: int, log: Log) -> Match:
        """Match number `index` on the readable engine, before its first move."""
        dice, *coins = keys.streams(index)
        return Match(self.game, self.players(*coins), dice, log, self.gift)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        first, second = self.policies
        return partial(self._choice, first, first_coins, {}), partial(self._choice, second, second_coins, {})

    def _choice(self, policy: Policy, coins: Stream, memories: dict[Policy, Seat], view: View) -> Option:
        """`memories` has the coaches that have decided for this team in this match."""
        policy, rate = self._without_mistakes(policy)
        if rate > 0 and coins.chance() < rate:
            return view.options[coins.below(len(view.options))]
        if isinstance(policy, Function):
            return self._function_choice(policy, coins, memories, view)
        encoding = self._encoding
        table, hand = encoding.table(view), encoding.hand(view)
        seat = self.seat(Tactician() if isinstance(policy, Search) else policy)
        if seat.decides(table):
            if policy not in memories:
                memories[policy] = seat.for_one_match()
            return encoding.option(view, memories[policy].decide(table, hand, encoding.books))
        option = encoding.option(view, kernel.decide(table, hand, encoding.books, seat.bot))
        if isinstance(policy, Search):
            return improved(option, view, encoding, seat.bot, policy.budget, coins.word())
        return option

    def _function_choice(self, policy: Function, coins: Stream, memories: dict[Policy, Seat], view: View) -> Option:
        answer = policy.answer(view)
        if isinstance(answer, Policy):
            handed_to = policy_for(self.game, answer, lambda: self.game.default_policy)
            if isinstance(self._without_mistakes(handed_to)[0], Function):
                raise PolicyError(f'policy "{policy.name}" may hand a decision only to a built-in, not to a function.')
            return self._choice(handed_to, coins, memories, view)
        choice = policy.choice(view, answer)
        if isinstance(choice, int):
            return view.options[choice]
        bounds = np.cumsum(choice)
        return view.options[int(np.searchsorted(bounds / bounds[-1], coins.chance(), side="right"))]

    def _without_mistakes(self, policy: Policy) -> tuple[Policy, float]:
        """The policy underneath, and the chance that a random option takes the place of its choice."""
        policy, rate = apart_from_mistakes(policy)
        if isinstance(policy, Random):
            return Greedy(), 1.0
        if not isinstance(policy, Greedy | Tactician | Search | Coach | Trained | Function):
            raise not_for(self.game, policy)
        return policy, rate

    def seat(self, policy: Policy) -> Seat:
        """A built-in in the kernel's terms."""
        if (seat := self._bots.get(policy)) is None:
            cards, book = self._encoding.cards, self._encoding.books[0]
            if isinstance(coach := prepared(self.game, policy, None), Trained):
                seat = coach.seat(self._encoding)
            elif isinstance(policy, Tactician):
                seat = Seat(tactician_bot(policy, book, len(cards)))
            else:
                seat = Seat(greedy_bot(cards))
            if len(self._bots) < _KEPT_BOTS:
                self._bots[policy] = seat
        return seat


@dataclass
class DuelEngine(RestrictingEngine):
    rules: Duel

    @property
    def game(self) -> Duel:
        return self.rules

    def prepare_freely(self, policy: Policy, progress: bool | None) -> Policy:
        return prepared(self.game, policy, progress)

    def pair_freely(self, first: Policy, second: Policy) -> Matchup:
        return DuelMatchup(self.game, first, second)

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self.game.play_match(players, dice, log)

    def idle_cards(self) -> tuple[str, ...]:
        """The bonus cards in the deck that these rules give no use."""
        game = self.game
        sizes = [len(team) for team in game.teams] if game.teams else [game.team_size] * 2
        unusable = {"smile": True, "ouch": max(sizes) == POSITIONS, "free_agent": sum(sizes) == len(game.roster)}
        for card in game.cards:
            unusable[card.name] = not card.draw and (card.amount <= 0 if card.side == "own" else card.amount >= 0)
        undealt = not (game.hand_size or game.side_out_draw)
        return tuple(card for card, count in game.deck.items() if count and (undealt or unusable.get(card)))
