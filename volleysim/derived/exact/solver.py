"""Best play in any phased game: standings are solved from the last to the first, eight at a time."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator

import numpy as np

from volleysim.core.errors import NotSolvableError
from volleysim.core.progress import Progress
from volleysim.core.zerosum import MatrixScratch
from volleysim.derived.bundles import bundled
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.exact import limits, sweeps
from volleysim.derived.exact.hastening import Hastener, history_for
from volleysim.derived.exact.lanes import WIDTH, rows
from volleysim.derived.exact.players import players_of
from volleysim.derived.exact.stages import Stage, in_lanes, stages_of
from volleysim.derived.exact.sweeps import (
    AGAINST,
    CHOOSE,
    FREE,
    IMPROVE,
    LOOK,
    STORE,
    Lanes,
    SolvingScratch,
    SolvingWork,
)
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.pieces import EXIT, Piece
from volleysim.derived.exploring.product import FIRST_PART, Product
from volleysim.derived.nodes import Floats, Ints, Strategy
from volleysim.derived.space import Latest, Space
from volleysim.derived.tables.strategy import compact, first_options
from volleysim.phases.view import RoundGoal

#: A kernel cannot be interrupted, so a call goes through about this many moves at most.
_MOVES_A_CALL = 2_000_000
#: The most values of nodes to keep for advice.
_KEPT_VALUES = 30_000_000
_UNDECIDED = 1e-10
#: For how many passes circular standings are hastened, and by how much the result is lowered to test it.
_HASTY_PASSES, _TRIAL_PASSES, _LOWERED = 300, 40, 1e-6
#: What the end of the match is worth to side 0, by its winner.
_WON, _LOST, _DRAWN = range(3)


class Solved:
    """Best play for both sides or, with a `mode` and a `given` strategy, for the hero. See `sweeps`.

    With a `goal`, each round is played for that alone.
    """

    def __init__(
        self, space: Space, mode: int = FREE, given: Strategy | None = None, goal: RoundGoal | None = None
    ) -> None:
        explored, graph = space.explored, space.graph
        self.space, self._by_round = space, goal is not None
        self._cells = space.alike(*[given] if given and mode != FREE else []) if goal else space.playing
        count = len(self._cells.cells)
        limits.check_solving(space, self._by_round)
        product, theirs = _product_for(explored, given)
        self.product = product
        mix_starts, secret_widths = np.zeros(len(product.widths), np.int32), product.widths[product.secret]
        mix_starts[product.secret] = np.cumsum(secret_widths) - secret_widths
        # The columns are the standings with the hero as side 0, those with the hero as side 1, and then fixed values.
        fixed = np.concatenate([[1.0, 0.0, 0.5], goal.worth(*graph.points.T) if goal else []])
        stored = np.zeros((product.entry_count, 2 * count + len(fixed)))
        stored[:, 2 * count :] = fixed
        self._task = sweeps.Task(
            mode,
            players_of(theirs, theirs, graph.widths),
            product.ends,
            product.widths,
            mix_starts,
            stored,
            choices=np.zeros((len(product.widths), count), limits.option_type(space)),
            mixes=np.zeros((secret_widths.sum(), count)),
            stalls=explored.stall >= 0,
        )
        self._alike = mode == FREE and explored.stall < 0
        self._matrix = MatrixScratch.of(int(secret_widths.max())) if len(secret_widths) else None
        self._solve()
        self.strategy = self._strategy()
        #: The hero's strategy and the other side's, for which the values hold.
        self.players = self.strategy, given if given and mode == AGAINST else self.strategy
        self._task = self._task._replace(choices=self._task.choices[:0], mixes=self._task.mixes[:0])
        self._recent: dict[tuple[int, int], tuple[Piece, Floats]] = {}
        self._kept_values, self._lock = 0, threading.Lock()

    def opening(self, hero: int = 0) -> Floats:
        """By standing, the first seat's chance if the match began there, with the hero in this seat."""
        count = len(self._cells.cells)
        return self._task.stored[self.product.first_entry, hero * count : (hero + 1) * count].clip(0, 1)

    def heros_chances(self, start: int) -> tuple[float, float]:
        """From the first seat and from the second."""
        return float(self.opening(0)[start]), float(1 - self.opening(1)[start])

    def check_decided(self, start: int) -> None:
        undecided = abs(self.opening(0) - self.opening(1)) > _UNDECIDED
        if undecided[start]:
            explored = self.space.explored
            where = explored.stall if explored.stall >= 0 else explored.graph.root
            first, second = max(self.space.scores[:2, undecided].T.tolist(), key=sum)
            raise NotSolvableError(
                f"under best play a match may never end: at {first}-{second} nobody can score, or a side that would "
                f"lose can keep play coming back to the phase {explored.origin(where)!r} for ever.",
                advice="Give that score a way on, make a side pay for waiting, or simulate policies that do not wait.",
            )

    def values(self, node: int, pair: int, cell: int) -> tuple[float, Floats]:
        """Side 0's chance at a node, and at each of its children."""
        product, node = self.product, self.product.stand_in[node]
        standing, part = self._cells.standing_of[cell], int(product.parts(node, pair))
        with self._lock:
            if (standing, part) not in self._recent:
                if self._kept_values > _KEPT_VALUES:
                    self._recent, self._kept_values = {}, 0
                cells = self._cells.cells[[standing, self._cells.mirror[standing]] * (WIDTH // 2)]
                for piece, _, found in self.swept(cells[None], part):
                    parts = np.unique(product.parts(*piece.sources[piece.kinds != EXIT].T)).tolist()
                    if part in parts or product.is_kept:
                        self._recent |= dict.fromkeys(((standing, one) for one in parts), (piece, found[:, 0].copy()))
                        self._kept_values += len(found) if product.is_kept else 8 * len(found)
            piece, values = self._recent[standing, part]
        at = np.flatnonzero((piece.sources[:, 0] == node) & (piece.sources[:, 1] == pair))[0]
        return float(values[at]), values[piece.children[piece.starts[at] : piece.starts[at + 1]]]

    def swept(self, cells: Ints, part: int = FIRST_PART) -> Iterator[tuple[Piece, int, Floats]]:
        """For each piece that the part leads to, and each chunk of these lanes: the value of every node."""
        lanes = self._lanes(self._cells.standing_of[cells], alike=False)
        for piece in self.product.pieces(part):
            scratch = self._scratch(piece)
            sweep = self._sweeper(piece, lanes, scratch)
            for chunk in range(len(cells)):
                sweep(LOOK, range(chunk, chunk + 1))
                yield piece, chunk, scratch.values

    def _solve(self) -> None:
        everything, scratch = np.arange(len(self._cells.cells), dtype=np.int32), None
        stages = [Stage(everything, 0 * everything, False)] if self._by_round else stages_of(self.space)
        job = IMPROVE if self._task.stalls else CHOOSE
        with Progress(None, None, "Solving", "positions") as bar:
            for standings, levels, circular in stages:
                alike = self._alike and not circular
                wanted = (standings >= self._cells.mirror[standings]) | (not alike)
                chunks = in_lanes(standings[wanted], levels[wanted], self._cells.mirror)
                for batch in [chunks] if circular else self._batches(chunks):
                    lanes = self._lanes(batch, alike)
                    for piece in self.product.pieces():
                        if circular:
                            self._circle(piece, lanes)
                        else:
                            scratch = self._scratch(piece, 0, scratch)
                            self._sweeper(piece, lanes, scratch)(job, range(len(batch)))
                        bar.advance(len(piece.kinds) * lanes.cells.size)
                    del lanes  # Before the next are made, as they may be most of the memory in use.
                by_hero = self._task.stored[:, standings], self._task.stored[:, len(everything) + standings]
                self._alike &= bool(abs(by_hero[0] - by_hero[1]).max() <= _UNDECIDED)

    def _batches(self, chunks: Ints) -> list[Ints]:
        """As many chunks as there is room for, since a piece that is not kept is made again for each batch."""
        if not self._alike:
            columns = 2 * (1 + np.count_nonzero(np.diff(chunks[:, ::2]), axis=1))
        else:
            columns = 1 + np.count_nonzero(np.diff(np.sort(chunks)), axis=1)
        # Working out where each outcome leads takes room too.
        sizes = 8 * self.product.landing_count * columns + 8000 * len(self.space.graph.points)
        firsts, used = [], 0
        for at, size in enumerate(sizes.tolist()):
            if at and used + size > limits.BATCH_BYTES:
                firsts.append(at)
                used = 0
            used += size
        return np.split(chunks, firsts)

    def _circle(self, piece: Piece, lanes: Lanes) -> None:
        """Go over standings that lead to one another until nothing moves.

        Where play might go on for ever, the equations have many solutions. The one that counts that as the hero's loss
        is reached by starting from there. A hastened solution is the same one if, lowered a little, it rises again.
        """
        count, scratch = len(self._cells.cells), self._scratch(piece, len(lanes.cells))
        sweep, standings = self._sweeper(piece, lanes, scratch), np.unique(lanes.standings)
        stored, block = self._task.stored, np.ix_(piece.entries[:, 1], np.append(standings, count + standings))
        loss = np.repeat([0.0, 1.0], len(standings))
        # A choice that changes only for a better one does not go round in circles for the sake of a tie.
        job = IMPROVE if self._task.stalls or self.space.falls else STORE

        def go_over(before: Floats, job: int) -> Floats:
            stored[block] = before
            sweep(job, range(len(lanes.cells)))
            return np.array(stored[block])

        def settled(values: Floats, job: int, passes: int, hastener: Hastener | None = None) -> Floats | None:
            for done in range(passes):
                result = go_over(values, job)
                if abs(result - values).max(initial=0) <= sweeps.tolerance(done + 100 * bool(hastener)):
                    return result
                values = hastener.guess(values, result) if hastener else result
            return None

        def rises(values: Floats) -> bool:
            values = lowered = values + _LOWERED * (2 * loss - 1)
            for _ in range(_TRIAL_PASSES):
                values = go_over(values, job)
                if ((values - lowered) * (1 - 2 * loss)).min(initial=1) > _LOWERED**2:
                    return True
            return False

        found = None if self._task.stalls else settled(0 * stored[block] + 0.5, STORE, _HASTY_PASSES, Hastener())
        if found is None or not rises(found):
            scratch.memory[:] = scratch.spare[0]
            found = settled(0 * stored[block] + loss, job, sweeps.MAX_SWEEPS)
        if found is None:
            raise self._unsettled(piece, piece.entries[0, 0])
        go_over(found, max(job, CHOOSE))

    def _lanes(self, standings: Ints, alike: bool) -> Lanes:
        count, points = len(self._cells.cells), self.space.graph.points
        after, by_hero = np.empty((len(standings), len(points) + 3, WIDTH), np.int32), np.arange(WIDTH) % 2 * count
        after[:, len(points) :] = 2 * count + np.array([[_WON], [_LOST], [_DRAWN]])
        if self._by_round:
            after[:, : len(points)] = 2 * count + 3 + np.arange(len(points))[:, None]
        else:
            score, other, over, standing = self.space.after(standings[:, None], points[:, None])
            winner = np.select([over & (score > other), over & (score < other)], [_WON, _LOST], _DRAWN)
            after[:, : len(points)] = np.where(standing < 0, 2 * count + winner, standing + by_hero)
        distinct, columns = np.unique(standings if alike else standings + by_hero, return_inverse=True)
        landed = np.zeros((self.product.landing_count, len(distinct)))
        return Lanes(self._cells.cells[standings], standings, after, columns.astype(np.int32), landed, alike)

    def _scratch(self, piece: Piece, chunks: int = 0, old: SolvingScratch | None = None) -> SolvingScratch:
        """The `old` one if it has room, since fresh memory is slow to come by."""
        if old and len(old.values) >= len(piece.kinds) and old.history.shape[1] >= len(piece.closers):
            return old
        spare, places = rows(2), np.zeros(WIDTH, np.int32)
        spare[0, 1::2] = 1
        values, history = rows(len(piece.kinds)), history_for(len(piece.closers))
        return SolvingScratch(values, history, rows(chunks, len(piece.closers)), places, spare, self._matrix)

    def _sweeper(self, piece: Piece, lanes: Lanes, scratch: SolvingScratch) -> Callable[[int, range], None]:
        """A function that does a job for some chunks."""
        work = bundled(SolvingWork(self.space.graph, piece, self._task, lanes, scratch))
        step = max(_MOVES_A_CALL // (len(piece.children) + 1), 1)

        def sweep(job: int, chunks: range) -> None:
            for first in chunks[::step]:
                stuck = sweeps.solve_chunks(work, first, min(first + step, chunks.stop), job)
                if stuck >= 0:
                    raise self._unsettled(piece, stuck)

        return sweep

    def _unsettled(self, piece: Piece, node: int) -> NotSolvableError:
        return NotSolvableError(
            f"play comes back to the phase {self.space.explored.origin(piece.sources[node, 0])!r} too often to be "
            f"solved in {sweeps.MAX_SWEEPS:,} sweeps (the limit), or a secret choice has no clear equilibrium.",
            advice="Use simulate.",
        )

    def _strategy(self) -> Strategy:
        task, count = self._task, len(self._cells.cells)
        firsts, row_of = distinct_rows(task.choices)
        # A secret choice has a row of its own, and a mix at each standing unless one option is certain.
        starts = task.mix_starts[self.product.secret]
        secret = -1 - starts[:, None] - len(task.mixes) * np.arange(count)
        options, standings = np.nonzero(task.mixes == 1)
        owners = np.searchsorted(starts, options, "right") - 1
        secret[owners, standings] = options - starts[owners]
        row_of[self.product.secret] = len(firsts) + np.arange(len(starts))
        table = np.concatenate([task.choices[firsts], secret], dtype=np.int32, casting="unsafe")
        found = compact(Strategy(row_of, self._cells.standing_of.clip(0), table, task.mixes.T.flatten()))
        return found._replace(row_of=found.row_of[self.space.explored.decisions_in(self.product)])


def _product_for(explored: Explored, given: Strategy | None) -> tuple[Product, Strategy]:
    """The lean one, unless a strategy tells twins apart. And that strategy, by that product's decisions."""
    if given is None:
        return explored.lean, first_options(0, 0)
    decisions, row_of = explored.decisions_in(explored.lean), np.zeros(len(explored.lean.widths), np.int32)
    row_of[decisions] = given.row_of
    is_lean = np.array_equal(row_of[decisions], given.row_of)
    return (explored.lean, given._replace(row_of=row_of)) if is_lean else (explored.whole, given)


_solutions = Latest[Solved](4)


def solved(space: Space) -> Solved:
    """Both sides' best play. The latest solutions are kept."""
    found = _solutions.get(space.rules, lambda: Solved(space))
    found.check_decided(space.start)
    return found
