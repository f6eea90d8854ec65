"""A phased match as a Markov chain. A state is where a round begins: the standing, an entry, and who is in turn."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.chain import MAX_LENGTH, TAIL, Chain
from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.exact import limits, lumped
from volleysim.derived.exact.following import Beginnings, Course, EndingIndexes, Follower, Scores
from volleysim.derived.nodes import Floats, Strategy
from volleysim.derived.space import Space


def course_of(
    space: Space, players: tuple[Strategy, Strategy], event_count: int, either_seat: bool = False, in_full: bool = True
) -> Course:
    """Player 0 has the first seat or, with `either_seat`, each seat half of the time. Its score comes first.

    Unless it is `in_full`, the chain tells who wins and where rounds begin, but not the final scores or the drama.
    """
    limits.check_following(space)
    (by_entry, summed), follower = limits.following_moves(space), Follower(space, players, event_count)
    return (_by_entry if by_entry <= summed else lumped.course_of)(follower, either_seat, in_full)


class _Rounds:
    """How each round ends. Of those that are played alike, only one is followed."""

    def __init__(self, follower: Follower) -> None:
        space, (first, second) = follower.space, follower.strategies
        self._follower, self._is_symmetric, self._alike = follower, first is second, space.alike(first, second)
        self._numbers = np.full((space.explored.whole.entry_count, 2, len(self._alike.cells)), -1, np.int32)
        #: Round `n` has the endings from `starts[n]` to `starts[n + 1]`.
        self._starts, self._endings, self._count = np.zeros(1, np.int64), list[EndingIndexes](), 0

    def endings(self, standing: Scores, entry: Scores, player: Scores) -> EndingIndexes:
        """Of a round at each of these states."""
        kind = self._alike.standing_of[self._follower.space.playing.cells[standing]]
        # Between equal players, a round that player 1 begins is the mirror image of one that player 0 does.
        flipped = player * self._is_symmetric
        kind = np.where(flipped, self._alike.mirror[kind], kind)
        keys = np.ravel_multi_index((entry, player ^ flipped, kind), self._numbers.shape)
        if len(new := np.unique(keys[self._numbers.flat[keys] < 0])):
            self._follow(new)
        known, played = self._endings[0], self._numbers.flat[keys]
        sizes = self._starts[played + 1] - self._starts[played]
        self._count += sizes.sum()
        if self._count > limits.MAX_STEPS:
            raise limits.chain_too_large("transitions", limits.MAX_STEPS)
        source = np.repeat(np.arange(len(keys)), sizes)
        at = np.arange(len(source)) + (self._starts[played] - np.cumsum(sizes) + sizes)[source]
        players = known.player[at] ^ flipped[source]
        return EndingIndexes(source, known.ending[at], players, known.chance[at], known.events[played])

    def _follow(self, keys: Scores) -> None:
        entry, player, kind = np.unravel_index(keys, self._numbers.shape)
        standings = self._follower.space.playing.standing_of[self._alike.cells[kind]]
        found = self._follower.follow(standings, Beginnings(np.arange(len(keys)), entry, player, np.ones(len(keys))))
        self._numbers.flat[keys] = len(self._starts) - 1 + np.arange(len(keys))
        self._starts = np.append(self._starts, self._starts[-1] + np.cumsum(np.bincount(found.round)))
        self._endings = [EndingIndexes(*map(np.concatenate, zip(*self._endings, found, strict=True)))]


class _Steps(NamedTuple):
    source: Scores
    #: -1 where the match ends.
    target: Scores
    #: The scores before they are folded, and who a phase said has won.
    first: Scores
    second: Scores
    called: Scores
    chance: Floats


def _by_entry(follower: Follower, either_seat: bool, in_full: bool) -> Course:
    from scipy.sparse import csr_array

    space, rounds = follower.space, _Rounds(follower)
    numbers = np.full((space.count, space.explored.whole.entry_count, 2), -1, np.int32)
    starts = [space.start, space.playing.mirror[space.start]], space.explored.whole.first_entry, [0, 1]
    wave = np.ravel_multi_index(starts, numbers.shape)[: 1 + either_seat]
    waves, steps, events, count = [], [], [], 0
    with Progress(None, None, "Following the match", "rounds") as bar:
        while len(wave):
            numbers.flat[wave] = count + np.arange(len(wave))
            standing, entry, player = np.unravel_index(wave, numbers.shape)
            endings = rounds.endings(standing, entry, player)
            first, second, called, over, *onward = follower.onward(endings, *space.scores[:, standing])
            cell = space.grid.cell(first, second, space.scores[2, standing[endings.round]] + 1)
            after = np.ravel_multi_index((space.playing.standing_of[cell * ~over], *onward), numbers.shape, "clip")
            after[over] = -1
            first, second = (first, second) if in_full else space.grid.folded(first, second)
            steps.append((count + endings.round, after, first, second, called, endings.chance))
            waves.append(wave)
            events.append(endings.events)
            count += len(wave)
            bar.advance(len(wave))
            wave = np.unique(after[~over & (numbers.flat[after] < 0)])
    found, keys = _Steps(*map(np.concatenate, zip(*steps, strict=True))), np.concatenate(waves)
    found = found._replace(target=np.where(found.target < 0, -1, numbers.flat[found.target]))
    scores = space.scores[:2, np.unravel_index(keys, numbers.shape)[0]].T
    chain, originals = _unfolded(found, scores, np.concatenate(events), len(waves[0]))
    places = np.arange(len(originals)), keys[originals]
    return Course(chain, csr_array((np.ones(len(originals)), places), shape=(len(chain.start), numbers.size)))


def _unfolded(steps: _Steps, scores: Scores, events: Floats, starts: int) -> tuple[Chain, Scores]:
    """Add a state for each final score, and copy deuce once for each point by which both sides can pass it.

    Also returns which of the given states each of the chain's is, but for the final ones.
    """
    from scipy.sparse import csr_array

    count, goes_on = len(scores), steps.target >= 0
    excess = np.where(goes_on, steps.first - scores[steps.target, 0], 0)
    deuce = np.flatnonzero(_reached(count, steps, steps.target[excess > 0]))
    place = np.full(count, -1)
    place[deuce] = np.arange(len(deuce))
    inside = np.flatnonzero(place[steps.source] >= 0)
    staying = inside[goes_on[inside]]
    moves = place[steps.source[staying]], place[steps.target[staying]]
    within = csr_array((steps.chance[staying], moves), shape=(len(deuce),) * 2)
    left, copies = np.ones(len(deuce)), int(excess.max(initial=0))
    for _ in range(MAX_LENGTH if excess[inside].any() else 0):
        left, copies = np.asarray(within @ left), copies + int(excess[inside].max())
        if left.max() < TAIL / 100:
            break
    if left.max(initial=0) >= TAIL / 100 and excess[inside].any():
        raise NotSolvableError(
            f"some matches stay at deuce past {MAX_LENGTH:,} rounds (the limit).", advice="Use simulate."
        )
    if copies * len(inside) > limits.MAX_STEPS:
        raise limits.chain_too_large("transitions", limits.MAX_STEPS)

    step = np.concatenate([np.arange(len(goes_on)), np.tile(inside, copies)])
    copy = np.repeat(np.arange(copies + 1), [len(goes_on), *[len(inside)] * copies])

    def numbered(state: Scores, copy: Scores) -> Scores:
        return np.where(copy > 0, count + (copy - 1) * len(deuce) + place[state], state)

    rows = numbered(steps.source[step], copy)
    columns = numbered(steps.target[step], np.minimum(copy + excess[step], copies))
    originals, over = np.concatenate([np.arange(count), np.tile(deuce, copies)]), ~goes_on[step]
    finals = np.column_stack([steps.first[step] + copy, steps.second[step] + copy, steps.called[step]])[over]
    distinct, which = distinct_rows(finals)
    columns[over] = len(originals) + which
    scores = np.concatenate([scores, *(scores[deuce] + extra for extra in range(1, copies + 1)), finals[distinct, :2]])
    called = np.append(np.zeros(len(originals)), finals[distinct, 2]).astype(np.uint8)
    chain = Chain(
        start=(np.arange(len(scores)) < starts) / starts,
        scores=scores,
        steps=csr_array((steps.chance[step], (rows, columns)), shape=(len(scores),) * 2),
        events=np.concatenate([events[originals], np.zeros((len(distinct), events.shape[1]))]),
        called=called if called.any() else None,
    )
    return chain, originals


def _reached(count: int, steps: _Steps, states: Scores) -> NDArray[np.bool_]:
    """By state, whether play can come to it from these."""
    reached = np.zeros(count + 1, bool)  # The last is for the end of the match.
    while not reached[states].all():
        reached[states] = True
        states = steps.target[reached[steps.source]]
    return reached[:-1]
