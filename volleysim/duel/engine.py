"""Two policies in their seats: on the kernel if both are fast built-ins, and on the readable engine if not."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from volleysim.core.dice import Dice, Keys, Stream
from volleysim.core.errors import PolicyError
from volleysim.core.game import Matchup, Player
from volleysim.core.policy import Function, Greedy, Policy, Random, apart_from_mistakes, not_for, policy_for
from volleysim.core.records import ALL_ENDED, Records
from volleysim.core.replay import Log
from volleysim.core.restricting import RestrictingEngine
from volleysim.core.tally import training_of
from volleysim.duel.bots.appraisal import greedy_bot, tactician_bot
from volleysim.duel.coach.practice import Seat, Seating, bots_of
from volleysim.duel.coach.trained import Trained, prepared
from volleysim.duel.kernel import play as kernel
from volleysim.duel.kernel.packing import Encoding
from volleysim.duel.kernel.search import improved
from volleysim.duel.policies import TRAININGS, Coach, Search, Tactician
from volleysim.duel.readable.match import endless_deuce, play
from volleysim.duel.readable.state import Gift, Match
from volleysim.duel.roster import MAX_NAME, POSITIONS
from volleysim.duel.rules import Duel, overridden
from volleysim.duel.tables.numbering import TABLE, WORLD
from volleysim.duel.view import Option, View

#: A function may hand its decisions to ever new tacticians. This many are remembered.
_KEPT_BOTS = 16


class _Side(NamedTuple):
    """One team in one match on the readable engine."""

    match: int
    coins: Stream
    #: The coaches that have decided for it so far.
    memories: dict[Policy, Seat]


class DuelMatchup(Matchup):
    game: Duel

    def __init__(
        self,
        game: Duel,
        first: Policy,
        second: Policy,
        gift: Gift | None = None,
        bots: dict[Policy, list[Seat]] | None = None,
    ) -> None:
        """Matchups of one game, with the same guest or none, may share their `bots`, which are slow to make."""
        super().__init__(game)
        self.policies, self.gift = (first, second), gift
        self._encoding = Encoding(game, gift)
        self._bots = {} if bots is None else bots
        self._coached: list[Seating] = []
        bases, rates = zip(*map(self._without_mistakes, self.policies), strict=True)
        parts = overridden(game)
        self.threaded = not parts and not any(isinstance(base, Function | Search) for base in bases)
        coaches = [base for base in bases if isinstance(base, Coach | Trained)]
        self.trainings = max(
            (len(own.trainings) if isinstance(own, Trained) else TRAININGS for own in coaches), default=1
        )
        if parts:
            self.notice = f"{type(game).__name__} overrides {parts[0]}, so it plays on the slow, readable engine."
            if coaches:
                self.notice += " The coach practised without that change."
        if self.threaded:
            self.engine, self.default_matches = "kernel", 100_000
            seated = [[self.seat(base, training) for base in bases] for training in range(self.trainings)]
            self._seats = bots_of(seated[0][0], seated[0][1], rates)
            if coaches:
                self._coached = [Seating(self._encoding.books, self._seats, one, other) for one, other in seated]
        else:
            self.default_matches = 200 if any(isinstance(base, Search) for base in bases) else 1000

    def __reduce__(self) -> tuple[object, ...]:
        return DuelMatchup, (self.game, *self.policies, self.gift)

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        if not self.threaded:
            super().play(keys, matches, records, drama)
            return
        if self._coached:
            numbers = np.arange(matches.start, matches.stop, matches.step, np.int64)
            for training, seating in enumerate(self._coached):
                rows = training_of(numbers, self.trainings) == training
                own = records[rows]
                seating.play(keys, numbers[rows], own, drama)
                records[rows] = own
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
        return Match(self.game, self.players_in(index, *coins), dice, log, self.gift)

    def players(self, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        return self.players_in(0, first_coins, second_coins)

    def players_in(self, match: int, first_coins: Stream, second_coins: Stream) -> tuple[Player, Player]:
        first, second = self.policies
        return partial(self._choice, first, _Side(match, first_coins, {})), partial(
            self._choice, second, _Side(match, second_coins, {})
        )

    def _choice(self, policy: Policy, side: _Side, view: View) -> Option:
        match, coins, memories = side
        policy, rate = self._without_mistakes(policy)
        if rate > 0 and coins.chance() < rate:
            return view.options[coins.below(len(view.options))]
        if isinstance(policy, Function):
            return self._function_choice(policy, side, view)
        encoding = self._encoding
        table, hand = encoding.table(view), encoding.hand(view)
        seat = self.seat(Tactician() if isinstance(policy, Search) else policy, training_of(match, TRAININGS))
        if seat.decides(table):
            if policy not in memories:
                memories[policy] = seat.for_one_match()
            return encoding.option(view, memories[policy].decide(table, hand, encoding.books))
        option = encoding.option(view, kernel.decide(table, hand, encoding.books, seat.bot))
        if isinstance(policy, Search):
            return improved(option, view, encoding, seat.bot, policy.budget, coins.word())
        return option

    def _function_choice(self, policy: Function, side: _Side, view: View) -> Option:
        answer = policy.answer(view)
        if isinstance(answer, Policy):
            handed_to = policy_for(self.game, answer, lambda: self.game.default_policy)
            if isinstance(self._without_mistakes(handed_to)[0], Function):
                raise PolicyError(f'policy "{policy.name}" may hand a decision only to a built-in, not to a function.')
            return self._choice(handed_to, side, view)
        choice = policy.choice(view, answer)
        if isinstance(choice, int):
            return view.options[choice]
        bounds = np.cumsum(choice)
        return view.options[int(np.searchsorted(bounds / bounds[-1], side.coins.chance(), side="right"))]

    def _without_mistakes(self, policy: Policy) -> tuple[Policy, float]:
        """The policy underneath, and the chance that a random option takes the place of its choice."""
        policy, rate = apart_from_mistakes(policy)
        if isinstance(policy, Random):
            return Greedy(), 1.0
        if not isinstance(policy, Greedy | Tactician | Search | Coach | Trained | Function):
            raise not_for(self.game, policy)
        return policy, rate

    def seat(self, policy: Policy, training: int = 0) -> Seat:
        """A built-in in the kernel's terms."""
        if (seats := self._bots.get(policy)) is None:
            cards, book = self._encoding.cards, self._encoding.books[0]
            if isinstance(coach := prepared(self.game, policy, None), Trained):
                seats = coach.seats(self._encoding)
            elif isinstance(policy, Tactician):
                seats = [Seat(tactician_bot(policy, book, len(cards)))]
            else:
                seats = [Seat(greedy_bot(cards))]
            if len(self._bots) < _KEPT_BOTS:
                self._bots[policy] = seats
        return seats[training % len(seats)]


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

    def draft_cards(self) -> tuple[str, ...]:
        return () if self.game.teams or overridden(self.game) else tuple(card.name for card in self.game.roster)

    def pair_with_card(self, policy: Policy, card: str) -> tuple[Matchup, Matchup]:
        cards = {player.name: player for player in self.game.roster}
        names = (f"{card[: MAX_NAME - 12]} (copy {number})" for number in count(1))
        copies = (cards[card].replace(name=name) for name in names)
        return self.pair_with_gift(policy, Gift(0, guest=next(copy for copy in copies if copy.name not in cards)), {})

    def pair_with_gift(self, policy: Policy, gift: Gift, bots: dict[Policy, list[Seat]]) -> tuple[Matchup, Matchup]:
        first, second = (DuelMatchup(self.game, policy, policy, gift._replace(seat=seat), bots) for seat in (0, 1))
        return first, second

    def idle_cards(self) -> tuple[str, ...]:
        """The bonus cards in the deck that these rules give no use."""
        game = self.game
        sizes = [len(team) for team in game.teams] if game.teams else [game.team_size] * 2
        unusable = {"smile": True, "ouch": max(sizes) == POSITIONS, "free_agent": sum(sizes) == len(game.roster)}
        for card in game.cards:
            unusable[card.name] = not card.draw and (card.amount <= 0 if card.side == "own" else card.amount >= 0)
        undealt = not (game.hand_size or game.side_out_draw)
        return tuple(card for card, copies in game.deck.items() if copies and (undealt or unusable.get(card)))
