"""A phased match as a Markov chain. A state is where a round begins: an entry, who is in turn, and the score."""

from __future__ import annotations

from typing import Any

import numpy as np

from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.race import Race
from volleysim.derived.exact import lumped
from volleysim.derived.exact.following import MAX_STEPS, Follower, too_large
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.nodes import ENTRY, OTHER_POINTS, POINTS, Floats, Ints, Strategy

#: The most moves to follow, and the most states to make room for.
MAX_WORK, MAX_STATES = 3e9, 20_000_000
_SAMPLE = 16
#: Past this many entries times moves, a chain takes a minute or more.
_SLOW = 2e10


class _Rounds:
    """How each round ends. One that is played alike at every score is followed only once."""

    def __init__(self, explored: Explored, race: Race, seats: tuple[Strategy, Strategy], events: int) -> None:
        graph = explored.graph
        by_score = explored.reads_score or any(seat.rows.shape[1] > 1 for seat in seats)
        self._cells = int(race.in_play().sum()) if by_score else 1
        self._numbers = np.full((len(graph.entries), 2, race.score_count**2 if by_score else 1), -1, np.int32)
        self._follower = Follower(explored, seats, events, 2 * MAX_WORK)
        self._size = race.score_count
        self._weighed = False
        #: Round `n` has the endings from `starts[n]` to `starts[n + 1]`.
        self.starts, self.endings = np.zeros(1, np.int64), np.zeros((0, 2), np.int32)
        self.chances, self.events = np.zeros(0), np.zeros((0, events))

    def numbers(self, entry: Any, seat: Any, cell: Any, bar: Progress) -> Ints:
        """The number of each of these rounds, which is followed now if it is new. `cell` is the first seat's."""
        keys = np.ravel_multi_index((entry, seat, cell * (self._cells > 1)), self._numbers.shape)
        new = np.unique(keys[self._numbers.flat[keys] < 0])
        entry, seat, cell = np.unravel_index(new, self._numbers.shape)
        mirrored = cell % self._size * self._size + cell // self._size
        rounds = np.column_stack([entry, seat, cell, mirrored]).astype(np.int32)
        if len(new) > 4 * _SAMPLE and not self._weighed:
            self._weigh(rounds)
        self._numbers.flat[new] = len(self.events) + np.arange(len(new))
        sizes, endings, chances, events = [], [self.endings], [self.chances], [self.events]
        while len(rounds):
            found, weights, counts = self._follower.follow(rounds)
            totals = np.bincount(found[:, 0], weights, len(counts))
            sizes.append(np.bincount(found[:, 0], minlength=len(counts)))
            endings.append(found[:, 1:].copy())
            chances.append(weights / totals[found[:, 0]])  # Rounding would otherwise build up over a long match.
            events.append(counts)
            rounds = rounds[len(counts) :]
            bar.advance(len(counts))
        if sizes:
            self.starts = np.append(self.starts, self.starts[-1] + np.cumsum(np.concatenate(sizes)))
            self.endings, self.chances = np.concatenate(endings), np.concatenate(chances)
            self.events = np.concatenate(events)
        return self._numbers.flat[keys]  # type: ignore[no-any-return]

    def _weigh(self, rounds: Ints) -> None:
        """Refuse before the work if these entries, at about half of the scores, would be too much."""
        self._weighed, before = True, self._follower.work
        sample = rounds[np.linspace(0, len(rounds) - 1, _SAMPLE).astype(int)]
        followed = len(self._follower.follow(sample)[2])
        expected = len(np.unique(2 * rounds[:, 0] + rounds[:, 1])) * self._cells / 2
        if (self._follower.work - before) / followed * expected > MAX_WORK:
            raise too_large("moves", MAX_WORK)


def check_size(explored: Explored, race: Race, quickly: bool = False) -> None:
    if quickly and len(explored.graph.entries) * len(explored.graph.children) > _SLOW:
        raise NotSolvableError("with so many hands, exact figures would take minutes.", advice='Use method="exact".')
    if 2 * len(explored.graph.entries) * race.score_count**2 > MAX_STATES:
        raise too_large("states", MAX_STATES)


def chain_of(explored: Explored, race: Race, seats: tuple[Strategy, Strategy], event_count: int) -> Chain:
    try:
        check_size(explored, race)
        return _by_entry(explored, race, seats, event_count)
    except NotSolvableError:
        if not lumped.suits(explored, race):
            raise
    return lumped.chain_of(explored, race, seats, event_count)


def _by_entry(explored: Explored, race: Race, seats: tuple[Strategy, Strategy], event_count: int) -> Chain:
    rounds, ends, size = _Rounds(explored, race, seats, event_count), explored.graph.ends, race.score_count
    # Axes: entry, the seat that is side 0, the seats' folded scores.
    numbers = np.full((len(explored.graph.entries), 2, size, size), -1, np.int32)
    wave, states, steps = (
        np.ravel_multi_index(([0], [0], [race.first_score], [race.second_score]), numbers.shape),
        [],
        [],
    )
    count = step_count = 0
    with Progress(None, None, "Following the match", "rounds") as bar:
        while len(wave):
            numbers.flat[wave] = count + np.arange(len(wave))
            entry, seat, first, second = np.unravel_index(wave, numbers.shape)
            played = rounds.numbers(entry, seat, first * size + second, bar)
            states.append((first, second, played))
            sizes = rounds.starts[played + 1] - rounds.starts[played]
            if (step_count := step_count + sizes.sum()) > MAX_STEPS:
                raise too_large("transitions", MAX_STEPS)
            source = np.repeat(np.arange(len(wave)), sizes)
            ending = np.arange(len(source)) + (rounds.starts[played] - np.cumsum(sizes) + sizes)[source]
            end, seat = rounds.endings[ending].T
            first = first[source] + ends[end, np.where(seat, OTHER_POINTS, POINTS)]
            second = second[source] + ends[end, np.where(seat, POINTS, OTHER_POINTS)]
            after = np.ravel_multi_index((ends[end, ENTRY], seat, *race.folded(first, second)), numbers.shape, "clip")
            after[race.is_over(first, second)] = -1
            steps.append((count + source, after, first, second, rounds.chances[ending]))
            count += len(wave)
            wave = np.unique(after[(after >= 0) & (numbers.flat[after] < 0)])
    source, after, first, second, chances = map(np.concatenate, zip(*steps, strict=True))
    *scores, played = map(np.concatenate, zip(*states, strict=True))
    target = np.where(after < 0, -1, numbers.flat[after])
    return _unfolded(
        race, np.array(scores).T, rounds.events[played], source, target, np.array([first, second]).T, chances
    )


def _unfolded(race: Race, scores: Any, events: Floats, source: Any, target: Any, after: Any, chances: Floats) -> Chain:
    """Add a state for each final score, and copy deuce once for each point by which both sides can pass it.

    A `target` of -1 ends the match, and `after` is each step's score before it is folded.
    """
    from scipy.sparse import csr_array

    count, deuce = len(scores), np.flatnonzero(scores.min(axis=1) == race.target - 1)
    excess = np.where(target < 0, 0, (after.min(axis=1) - (race.target - 1)).clip(0))
    place = np.full(count, -1)
    place[deuce] = np.arange(len(deuce))
    inside = np.flatnonzero(place[source] >= 0)
    copies = _copies(
        len(deuce), place[source[inside]], place[target[inside]], *(one[inside] for one in (target, excess, chances))
    )
    copies += int(excess.max(initial=0))
    if copies * len(inside) > MAX_STEPS:
        raise too_large("transitions", MAX_STEPS)

    step = np.concatenate([np.arange(len(source)), np.tile(inside, copies)])
    copy = np.repeat(np.arange(copies + 1), [len(source), *[len(inside)] * copies])

    def numbered(state: Any, copy: Any) -> Any:
        return np.where(copy > 0, count + (copy - 1) * len(deuce) + place[state], state)

    rows, columns = numbered(source[step], copy), numbered(target[step], np.minimum(copy + excess[step], copies))
    scores = np.concatenate([scores, *(scores[deuce] + extra for extra in range(1, copies + 1))])
    over = target[step] < 0
    finals, which = np.unique((after[step[over]] + copy[over, None]) @ np.array([1 << 32, 1]), return_inverse=True)
    columns[over] = len(scores) + which
    scores = np.concatenate([scores, np.array(np.divmod(finals, 1 << 32)).T])
    events = np.concatenate([events, np.tile(events[deuce], (copies, 1)), np.zeros((len(finals), events.shape[1]))])
    steps = csr_array((chances[step], (rows, columns)), shape=(len(scores),) * 2)
    return Chain(1.0 * (np.arange(len(scores)) == 0), scores.astype(np.int64), steps, events)


def _copies(count: int, source: Any, target: Any, goes_on: Any, excess: Any, chances: Floats) -> int:
    """By how many points both sides can pass deuce before less than the chain's tail is left."""
    from scipy.sparse import csr_array

    if not excess.any():
        return 0
    within = goes_on >= 0
    steps = csr_array((chances[within], (source[within], target[within])), shape=(count, count))
    left = np.ones(count)
    for rounds in range(MAX_LENGTH):
        if left.max() < TAIL / 100:
            return int(rounds * excess.max())
        left = steps @ left
    raise NotSolvableError(
        f"some matches stay at deuce past {MAX_LENGTH:,} rounds (the limit).", advice="Use simulate."
    )
