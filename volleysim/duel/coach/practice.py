"""Seating coaches on the kernel, and playing matches with or without notes."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import Keys, keys_of
from volleysim.core.records import ALL_ENDED, EVENTS, FIRST_SCORE, SECOND_SCORE, Records
from volleysim.duel.bots.appraisal import tactician_bot
from volleysim.duel.coach.bot.play import PHASES, decide_coached, play_coached
from volleysim.duel.coach.lessons import Lessons, Notes
from volleysim.duel.coach.playbook import PLAYBOOK, playbook_of
from volleysim.duel.coach.reading import CardFacts
from volleysim.duel.coach.weights import Weights
from volleysim.duel.policies import Tactician
from volleysim.duel.readable.match import endless_deuce
from volleysim.duel.roster import POSITIONS
from volleysim.duel.tables.numbering import NOTHING, PLAYED, TABLE, WORLD, Hand

#: The courts have the axes of `Lessons.parts`.
POINT = np.dtype((np.record, [("courts", np.int16, (2, POSITIONS + 1)), ("number", np.int16), ("side_out", np.int16)]))
#: One player in one draft. `side` is 1 for the first seat's and -1 for the second's. `pick` is 0 unless taken face up.
DRAFTED = np.dtype((np.record, [(name, np.int8) for name in ("side", "face_up", "pick")]))
_MOST_FACE_UP = 0.6
_NO_PLAYBOOK = np.zeros(1, PLAYBOOK)
_NoteArrays: TypeAlias = tuple[NDArray[np.void], NDArray[np.void], NDArray[np.int16]]
_NO_NOTES: _NoteArrays = np.zeros(0, POINT), np.zeros((0, 0), DRAFTED), np.zeros((0, 0), np.int16)


class Seat(NamedTuple):
    """What the kernel needs of one policy. A bot that is no coach has only the first."""

    bot: NDArray[np.void]
    playbook: NDArray[np.void] | None = None
    duos: NDArray[np.void] | None = None

    def decides(self, table: NDArray[np.void]) -> bool:
        """Whether this is a decision for the coach, and not for its bot."""
        return bool(self.bot[0]["hands_over"] >> table[0]["phase"] & 1)

    def for_one_match(self) -> Seat:
        """With a memory of its own."""
        return self if self.playbook is None else self._replace(playbook=_joined(self.playbook))

    def decide(self, table: NDArray[np.void], hand: Hand, books: NDArray[np.void]) -> int:
        assert self.playbook is not None
        return decide_coached(table, hand, books, self.playbook, self.duos)


def bots_of(first: Seat, second: Seat, mistakes: tuple[float, ...] | None = None) -> NDArray[np.void]:
    bots = _joined(first.bot, second.bot)
    if mistakes:
        bots["mistakes"] = mistakes
    return bots


class Seating:
    """Two seats at one game, of which at least one is a coach's. Its trainings can share their `bots`."""

    def __init__(self, books: NDArray[np.void], bots: NDArray[np.void], first: Seat, second: Seat) -> None:
        self._books, self._bots = books, bots
        self._playbooks = [_NO_PLAYBOOK if seat.playbook is None else seat.playbook for seat in (first, second)]
        # One table serves both seats if it can, so that more of it stays in the processor's cache.
        tables = [*{id(seat.duos): seat.duos[None] for seat in (first, second) if seat.duos is not None}.values()]
        self._duos = tables[0] if len(tables) == 1 else _joined(*tables)

    def play(
        self, keys: Keys, matches: NDArray[np.int64], records: Records, drama: bool, notes: _NoteArrays = _NO_NOTES
    ) -> None:
        state = np.zeros(1, TABLE), np.zeros(1, WORLD), np.array(keys, np.uint64), matches
        memories = _joined(*self._playbooks)  # Each thread needs its own.
        row = play_coached(self._books, self._bots, *state, records, drama, memories, self._duos, *notes)
        if row != ALL_ENDED:
            raise endless_deuce(matches[row])


def _joined(*records: NDArray[np.void]) -> NDArray[np.void]:
    """A copy of them, end to end. Copying bytes is many times faster than copying field by field."""
    return np.concatenate([some.view(np.uint8) for some in records]).view(records[0].dtype)


class Practice:
    """One book of rules, ready for practice. It knows the cards by their figures alone, and travels to workers."""

    def __init__(self, books: NDArray[np.void]) -> None:
        self.books, book = books, books[0]
        count = int(book["players"] + (book["guest_seat"] != NOTHING))
        self.cards, self.tactician = CardFacts(book, count), Seat(tactician_bot(Tactician(), book, count))
        self._bot = _joined(self.tactician.bot)
        self._bot["hands_over"] = sum(1 << int(phase) for phase in PHASES)

    def __reduce__(self) -> tuple[object, ...]:
        return _practice_of, (self.books.tobytes(), self.books.dtype)

    def seat(self, lessons: Lessons, weights: Weights) -> Seat:
        return Seat(self._bot, *playbook_of(self.cards, lessons, weights))

    def leads(self, first: Seat, second: Seat, seed: int, matches: range) -> NDArray[np.int32]:
        """The first seat's final lead in each match."""
        return self._leads(self.books, first, second, seed, matches, _NO_NOTES)

    def notes(
        self, first: Seat, second: Seat, seed: int, matches: range, points: int, gift: int | None = None
    ) -> Notes:
        """Notes on these matches, and on at most so many of their points.

        A `gift` marks practice. Equal hands would show only what one card is worth over another, so it deals a seat one
        card more. A draft that is all face up would give the same teams every time, so it leaves some cards face down.
        """
        books, count, cards = _joined(self.books), len(matches), self.cards
        if gift is not None:
            books["face_up"] = np.minimum(books["face_up"], round(_MOST_FACE_UP * cards.count))
            if len(kinds := np.flatnonzero(cards.deck)):
                books["extra_seat"], books["extra_card"] = gift % 2, kinds[gift // 2 % len(kinds)]
        seen, drafts = np.zeros(points, POINT), np.zeros((count, cards.count), DRAFTED)
        hands = np.zeros((count, len(cards.deck)), np.int16)
        leads = self._leads(books, first, second, seed, matches, (seen, drafts, hands))
        return Notes(seen[: np.count_nonzero(seen["number"])], drafts, hands, leads)

    def _leads(
        self, books: NDArray[np.void], first: Seat, second: Seat, seed: int, matches: range, notes: _NoteArrays
    ) -> NDArray[np.int32]:
        records = np.zeros((len(matches), EVENTS + PLAYED + len(self.cards.deck)), np.int32)
        seating = Seating(books, bots_of(first, second), first, second)
        seating.play(
            keys_of(seed), np.arange(matches.start, matches.stop, matches.step, np.int64), records, False, notes
        )
        return records[:, FIRST_SCORE] - records[:, SECOND_SCORE]


def _practice_of(book: bytes, record: np.dtype[np.void]) -> Practice:
    return Practice(np.frombuffer(bytearray(book), record))
