"""Following rounds on the chain's kernel, within a limit on the work."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.chain import Chain
from volleysim.core.errors import PolicyError
from volleysim.core.race import DRAW, FIRST, NOBODY
from volleysim.derived.bundles import bundled
from volleysim.derived.exact import flows, limits
from volleysim.derived.exact.lanes import WIDTH, rows
from volleysim.derived.exact.players import players_of
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.nodes import SWAP, Floats, Indexes, Strategy
from volleysim.derived.space import Space

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scores: TypeAlias = NDArray[np.int64]

_HALF = WIDTH // 2
#: The most rows of lanes that a batch of chunks may take, and about the most moves that one call of the kernel may.
_ROWS_A_BATCH, _MOVES_A_CALL = 500_000, 5_000_000


class Beginnings(NamedTuple):
    """Rounds that begin in several ways. The arrays are parallel, and in the order of the rounds."""

    round: Indexes
    entry: Indexes
    #: The player who is side 0.
    player: Indexes
    chance: Floats

    def some(self, wanted: slice | NDArray[np.bool_]) -> Beginnings:
        return Beginnings(self.round[wanted], self.entry[wanted], self.player[wanted], self.chance[wanted])


class EndingIndexes(NamedTuple):
    """Likewise."""

    round: Indexes
    ending: Indexes
    player: Indexes
    chance: Floats
    #: Axes: round, event. The mean count.
    events: Floats


class Onward(NamedTuple):
    """By ending: the players' scores, who a phase said has won, whether the match is over, and if not its entry
    and the player who is side 0 there.
    """

    first: Scores
    second: Scores
    called: Scores
    over: NDArray[np.bool_]
    entry: Indexes
    player: Indexes


class Course(NamedTuple):
    """A chain, and where the rounds begin that its states stand for."""

    chain: Chain
    #: Axes: state; and, flattened, player 0's standing, entry, the player who is side 0. So many for each visit.
    beginnings: csr_array[np.float64]


class Follower:
    def __init__(self, space: Space, players: tuple[Strategy, Strategy], event_count: int) -> None:
        self.space, self.strategies = space, players
        self._graph, self.players = bundled(space.graph), bundled(players_of(*players, space.graph.widths))
        self._event_count, self._moves = event_count, np.zeros(1, np.int64)
        self._scratch: flows.FlowScratch | None = None

    def follow(self, standings: Indexes, beginnings: Beginnings) -> EndingIndexes:
        """A round at each of these standings, as player 0 sees it."""
        found, events = [], []
        for first, batch in self.batches(standings, beginnings):
            chunk, ending, lane = np.nonzero(batch.ended)
            rounds = first + chunk * _HALF + lane // 2
            order = np.argsort(rounds, kind="stable")
            found.append([one[order] for one in (rounds, ending, lane % 2, batch.ended[chunk, ending, lane])])
            by_round = batch.events[:, :, ::2] + batch.events[:, :, 1::2]
            events.append(by_round.swapaxes(1, 2).reshape(len(by_round) * _HALF, -1))
        rounds, ending, player, chance = map(np.concatenate, zip(*found, strict=True))
        chance /= np.bincount(rounds, chance)[rounds]  # Rounding would otherwise build up over a long match.
        return EndingIndexes(rounds, ending, player, chance, np.concatenate(events)[: len(standings)])

    def onward(self, endings: EndingIndexes, first: Scores, second: Scores, rounds: Scores) -> Onward:
        """Where each ending leads, given each round's scores by player and the rounds played before it."""
        race, points = self.space.race, self.space.graph.points
        (outcome, entry), player = self.space.explored.whole.ends[endings.ending].T, endings.player
        gains, winner = np.vstack([points, np.zeros((3, 2), int)]), outcome - len(points)
        called = np.select([winner < 0, winner < 2], [NOBODY, FIRST + (winner ^ player)], DRAW)
        first = race.after(first[endings.round], gains[outcome, player])
        second = race.after(second[endings.round], gains[outcome, 1 - player])
        over = (called != NOBODY) | race.is_over(first, second, rounds[endings.round] + 1)
        swapped = self._after_a_swap[entry]
        return Onward(first, second, called, over, np.where(swapped < 0, entry, swapped), player ^ (swapped >= 0))

    @cached_property
    def _after_a_swap(self) -> Indexes:
        """By entry, the other entry that it is but for a swap, or -1. Only one of the two need be followed."""
        explored, graph = self.space.explored, self.space.graph
        entries = explored.whole.numbers.entries
        swaps = np.flatnonzero(graph.kinds[entries.nodes] == SWAP)
        nodes = graph.children[graph.starts[entries.nodes[swaps]]]
        pairs = explored.pair_of[*explored.pairs[entries.pairs[swaps]].T[::-1]]
        others, found = entries.at[pairs, entries.slot_of[nodes]], np.full(len(entries.nodes), -1, np.int32)
        found[swaps] = np.where(entries.nodes[others] == nodes, others, -1)
        return found

    def batches(
        self, standings: Indexes, beginnings: Beginnings, timed: bool = False
    ) -> Iterator[tuple[int, flows.Flows]]:
        """The first round of each batch, and what its rounds came to. The next batch takes its place in memory."""
        explored, playing = self.space.explored, self.space.playing
        even = np.pad(standings, (0, -len(standings) % _HALF), "edge")
        cells = playing.cells[np.column_stack([even, playing.mirror[even]])].reshape(-1, WIDTH)
        sizes = explored.whole.entry_count, explored.whole.landing_count, len(explored.whole.ends), self._event_count
        step = min(max(_ROWS_A_BATCH // (sum(sizes) + timed * len(explored.widths)), 1), len(cells))
        begun, landed = rows(step, sizes[0]), rows(step, sizes[1])
        for first in range(0, len(cells), step):
            count = len(cells[first : first + step])
            results = rows(count, sizes[2]), rows(count, sizes[3]), rows(count * timed, len(explored.widths))
            stirred = np.zeros((count, len(explored.pairs)), np.bool_)
            batch = flows.Flows(cells[first : first + step], begun, landed, stirred, *results)
            these = slice(*np.searchsorted(beginnings.round, [first * _HALF, (first + step) * _HALF]))
            rounds, entry, player, chance = beginnings.some(these)
            begun[rounds // _HALF - first, entry, rounds % _HALF * 2 + player] = chance
            stirred[rounds // _HALF - first, explored.whole.numbers.entries.pairs[entry]] = True
            for piece in explored.whole.pieces_as_played(stirred):
                self.through(piece, batch)
            yield first * _HALF, batch

    def through(self, piece: Piece, batch: flows.Flows) -> None:
        explored, size = self.space.explored, len(piece.kinds)
        if self._scratch is None or len(self._scratch.busy) < size:
            busy, places = np.zeros(size, np.bool_), np.zeros((2, WIDTH), np.int32)
            self._scratch = flows.FlowScratch(rows(size + 1), busy, places, explored.widths, self._moves)
        work = bundled(flows.FlowWork(self._graph, piece, self.players, batch, self._scratch))
        step, count = max(_MOVES_A_CALL // (len(piece.children) + 1), 1), len(batch.cells)
        for first in range(0, count, step):
            stuck = flows.follow_chunks(work, first, min(first + step, count))
            if stuck >= 0:
                raise PolicyError(
                    "under these policies a round may never end: play keeps coming back to the phase "
                    f"{explored.origin(piece.sources[stuck, 0])!r}."
                )
            if self._moves[0] > limits.MAX_FOLLOWED:
                raise limits.chain_too_large("moves", limits.MAX_FOLLOWED)
