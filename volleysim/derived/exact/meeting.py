"""How often two strategies meet each choice, and how their first round goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from volleysim.core.chain import followed
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.visits import Met, Round, Visits
from volleysim.derived.bundles import bundled
from volleysim.derived.exact.chain import course_of
from volleysim.derived.exact.flows import Flows
from volleysim.derived.exact.following import Beginnings, Follower
from volleysim.derived.exact.lanes import WIDTH
from volleysim.derived.exact.players import players_of
from volleysim.derived.exact.solver import Solved
from volleysim.derived.exact.tallying import BOTH, MATTERING, Sums, TallyWork, add_up
from volleysim.derived.exploring.pieces import Piece
from volleysim.derived.nodes import ROLL, Indexes, Ints, Strategy
from volleysim.derived.places import Walker
from volleysim.derived.space import Space
from volleysim.phases.game import PhasedGame
from volleysim.phases.view import known_fields

#: The most figures to keep: one for each option of each decision that is reached, in each group of scores.
MAX_SUMS = 100_000_000


class Meeting:
    """Two strategies, with player 0 in the first seat or, with `either_seat`, in each seat half of the time."""

    def __init__(self, game: PhasedGame, space: Space, players: tuple[Strategy, Strategy], either_seat: bool) -> None:
        self._game, self._space = game, space
        self._follower = Follower(space, players, len(game.event_names()))
        course = course_of(space, players, len(game.event_names()), either_seat, in_full=False)
        found = followed(game, course.chain)
        wins, _, draws = found.lengths.sum(axis=0)
        #: Player 0's chance to win.
        self.chance = min(float(wins + draws / 2), 1.0)
        self._begun = np.asarray(found.visits @ course.beginnings).reshape(space.count, -1, 2)

    def batches(self) -> Iterator[Flows]:
        """With the mean `times` a match that each decision is made, at the standings that play reaches."""
        standing, entry, player = np.nonzero(self._begun)
        standings, rounds = np.unique(standing, return_inverse=True)
        beginnings = Beginnings(rounds, entry, player, self._begun[standing, entry, player])
        return (batch for _, batch in self._follower.batches(standings, beginnings, timed=True))

    def visits(self, player: int, groups: Indexes, valued_by: Solved | None) -> Visits:
        """`groups` is by standing."""
        explored, count = self._space.explored, int(groups.max()) + 1
        room = min(int(explored.widths.sum(dtype=np.int64)) * count, MAX_SUMS)
        by_cell = groups.astype(np.int32)[self._space.playing.standing_of]
        sums = self._sums(player, 1.0)._replace(
            groups=by_cell, group_count=count, taken=np.zeros(room), values=np.zeros(room if valued_by else 0)
        )
        self._add_up(sums, valued_by)
        reached = np.flatnonzero(sums.starts >= 0)
        reached = reached[np.argsort(explored.decision_views[reached], kind="stable")]
        views, firsts = np.unique(explored.decision_views[reached], return_index=True)
        by_view = zip(views.tolist(), np.split(reached, firsts[1:]), strict=False)
        met = [self._met(sums, view, decisions) for view, decisions in by_view]
        return Visits(met, list(self._holdings[0]), 1 - self.chance if player else self.chance)

    def mattering(self, best: Solved, stake: float) -> float:
        """How many choices a match has, for both players, where a random option costs at least `stake`."""
        sums = self._sums(BOTH, stake)
        self._add_up(sums, best)
        return float(sums.totals[MATTERING])

    def _sums(self, player: int, stake: float) -> Sums:
        widths, groups = self._space.explored.widths, np.zeros(self._space.grid.cell_count, np.int32)
        starts, places = np.full(len(widths), -1, np.int32), np.zeros((2, WIDTH), np.int32)
        return Sums(player, groups, 1, widths, starts, np.zeros(0), np.zeros(0), float(stake), np.zeros(2), places)

    def _add_up(self, sums: Sums, valued_by: Solved | None) -> None:
        explored, players = self._space.explored, self._follower.players
        product, decisions = valued_by.product if valued_by else explored.lean, explored.decision_numbers
        best = players_of(*valued_by.players, explored.graph.widths) if valued_by else players
        family = np.argsort(product.stand_in, kind="stable")
        next_twin = np.full(len(family), -1, np.int32)
        next_twin[family[:-1]] = np.where(np.diff(product.stand_in[family]), -1, family[1:])
        for batch in self.batches():
            pieces = product.pieces_as_played(batch.stirred)
            plain = ((piece, chunk, np.zeros((0, WIDTH))) for piece in pieces for chunk in range(len(batch.cells)))
            for piece, chunk, values in valued_by.swept(batch.cells) if valued_by else plain:
                if chunk == 0:  # A piece's later chunks have their values in the same place.
                    work = bundled(TallyWork(piece, next_twin, decisions, batch, players, values, best, sums))
                if not add_up(work, chunk):
                    raise NotSolvableError(
                        f"play meets more than {MAX_SUMS:,} options, over all hands and scores (the limit)."
                    )

    @cached_property
    def _holdings(self) -> tuple[dict[object, int], Ints]:
        """Each thing that a view can show as held, with its number, and that number by the number of what is held."""
        shown: dict[object, int] = {}
        numbers = [shown.setdefault(self._game.show_held(held), len(shown)) for held in self._space.explored.held]
        return shown, np.array(numbers, np.int32)

    def _met(self, sums: Sums, view: int, decisions: Indexes) -> Met:
        explored, (shown, numbers) = self._space.explored, self._holdings
        decision = explored.decisions[view]
        held = numbers[explored.held_at(decisions)][:, :: -1 if decision.side else 1]
        places = sums.starts[decisions, None] + np.arange(sums.group_count * len(decision.options))
        figures = [table[places] for table in (sums.taken, sums.values) if len(table)]
        if len(decisions) > 1:
            order = np.argsort(keys := held @ np.array([len(shown), 1]), kind="stable")
            firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            held, figures = held[order[firsts]], [np.add.reduceat(table[order], firsts) for table in figures]
        taken, *values = (table.reshape(len(held), sums.group_count, -1) for table in figures)
        seen = self._game.view_type(**known_fields(self._game, decision))
        return Met(seen, held, taken, values[0] if values else None)


class _AfterAThrow(Follower):
    """Begins a match past the throw at which a walker stands, with that outcome."""

    def __init__(self, space: Space, players: tuple[Strategy, Strategy], events: int, at: Walker, thrown: int) -> None:
        super().__init__(space, players, events)
        self._at, self._child = (at.node, at.pair), space.explored.throws[space.graph.details[at.node]][1][thrown]

    def through(self, piece: Piece, batch: Flows) -> None:
        throws = np.flatnonzero((piece.sources == self._at).all(axis=1) & (piece.kinds == ROLL))
        nodes = piece.children[piece.starts[throws] + self._child]
        batch.stirred[:] = True
        entries = np.column_stack([nodes, np.full_like(nodes, self.space.explored.whole.first_entry)])
        super().through(piece._replace(entries=entries), batch)


def first_round(game: PhasedGame, space: Space, players: tuple[Strategy, Strategy], thrown: int | None) -> Round:
    walker, graph, events = Walker(space), space.graph, len(game.event_names())
    if thrown is None:
        follower, seat = Follower(space, players, events), 0
    elif walker.stands_at(ROLL):
        follower, seat = _AfterAThrow(space, players, events, walker, thrown), walker.seat
    else:
        raise InputError(f"a match of {game.title} does not open with a throw.")
    beginnings = Beginnings(np.array([0]), np.array([space.explored.whole.first_entry]), np.array([seat]), np.ones(1))
    endings, points = follower.follow(np.array([space.start]), beginnings), defaultdict[tuple[int, int], float](float)
    gains = [*graph.points.tolist(), *[(0, 0)] * 3]
    for ending, player, chance in zip(*(one.tolist() for one in endings[1:4]), strict=True):
        gain = gains[space.explored.whole.ends[ending, 0]]
        points[gain[player], gain[1 - player]] += chance
    return Round(dict(points), endings.events[0])
