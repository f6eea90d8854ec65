"""The kernel that follows the chance of some positions through a rally, until it is lost or a card is played.

Arrays have a column for each position, so that every step is a loop over columns that LLVM vectorises.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.products import Floats, add_rows
from volleysim.compiled.jit import helper, kernel

Indexes = NDArray[np.int64]

#: A `Move`: its runs of nodes, where its chances start in `Graph.chances`, 1 if the receiver is not the roller, its
#: option's number, the skill that it spends, and the event that its first target counts, if it has one.
STEP = np.dtype(
    [(name, "i8") for name in ["source", "sources", "target", "targets", "start", "side", "number", "skill", "failure"]]
)
NO_EVENT = -1
MAX_ROUNDS = 200_000
#: A ball is followed until less than this chance of it is still in play.
_IN_PLAY = 1e-16
_HASTY_ROUNDS = 100


class Graph(NamedTuple):
    """`Moves`, flattened. Each move's chances have the axes source and target."""

    holds: NDArray[np.void]
    loop: NDArray[np.void]
    cards: NDArray[np.void]
    chances: Floats
    #: Axis: node. The reception that a ball which lands there leads to, or 0; and 1 if it is the other side's.
    lands: Indexes
    crosses: Indexes
    #: The nodes that stand for a lost rally.
    lost: Indexes
    #: The node of ball 0, and how many balls there are.
    reception: int
    balls: int
    #: The columns of events: exchanges, blocks that come back, and the first skill.
    columns: tuple[int, int, int]


class Seat(NamedTuple):
    """How one seat plays the positions."""

    #: Axes: position, cell. And the rest as in a `Strategy`.
    numbers: NDArray[np.uint32]
    mixes: Floats
    noise: float
    #: Axes: position, skill. The pair of hands that is left if it is played: the same pair if it is not held.
    left: Indexes


@kernel
def follow(
    graph: Graph,
    seats: tuple[Seat, Seat],
    rally: Indexes,
    pair: Indexes,
    arriving: Floats,
    reached: NDArray[np.bool_],
    ends: Floats,
    events: Floats,
) -> bool:
    """Take these positions' chances out of `arriving`, and hand them on to smaller hands and to `ends`.

    `arriving` has the axes rally, pair, receiver and node. Returns whether every ball came down.
    """
    count, nodes = len(pair), arriving.shape[3]
    # Axes: copy, receiver, node, column. Copy 0 is how often play gets to a node; the others are scratch.
    work = np.zeros((5, 2, nodes, count))
    visits, holding, scratch = work[0], np.ones((2, nodes, count)), np.empty((nodes, count))
    in_play = 0.0
    for column in range(count):
        for receiver in range(2):
            own = arriving[rally[column], pair[column], receiver]
            for node in range(uint64(nodes)):
                if own[node]:
                    visits[receiver, node, column] = own[node]
                    in_play, own[node] = in_play + own[node], 0
            for hold in graph.holds:
                seat = seats[receiver ^ hold["side"]]
                share = _slip_chance(graph, seat, hold["source"], column, pair[column])
                for cell in range(uint64(hold["source"]), uint64(hold["source"] + hold["sources"])):
                    holding[receiver, cell, column] = _chance(seat, column, cell, 0, share)

    # Two whole exchanges bring any ball down into the loop.
    for receiver in range(2):
        _copy(work[1, receiver], visits[receiver])
    for copy in range(1, 3):
        for receiver in range(2):
            _exchange(graph, graph.holds, work[copy, receiver], holding[receiver], scratch)
            _land(graph, work[copy, receiver], 0, nodes, work[copy + 1], receiver)
    for receiver in range(2):
        for ball in range(graph.reception, graph.reception + graph.balls):
            _add(visits[receiver, ball], work[2, receiver, ball], 1.0)
    if not _go_round(graph, work[3], work[4], visits, holding, scratch, min(in_play / 1e4, _IN_PLAY)):
        return False
    for receiver in range(2):
        _count(graph, visits[receiver], holding[receiver], scratch, rally, events)
        for column in range(count):
            for node in graph.lost:
                ends[rally[column], 1 - receiver, pair[column]] += visits[receiver, node, column]
            for card in graph.cards:
                seat, at = seats[receiver ^ card["side"]], rally[column]
                left = seat.left[column, card["skill"]]
                if left != pair[column]:
                    share = _slip_chance(graph, seat, card["source"], column, pair[column])
                    after = arriving[at, left, receiver, card["target"] :]
                    reached[at, left] |= _play(graph, card, seat, share, visits[receiver], column, after, events[at])
    return True


@helper
def _slip_chance(graph: Graph, seat: Seat, source: int, column: int, pair: int) -> float:
    """The chance of each option by mistake, on the stage that starts at `source`."""
    options = 1
    if seat.noise:
        for card in graph.cards:
            options += card["source"] == source and seat.left[column, card["skill"]] != pair
    return seat.noise / options


@helper
def _chance(seat: Seat, column: int, cell: Any, option: int, share: float) -> float:
    return (1 - seat.noise) * seat.mixes[seat.numbers[uint64(column), cell], uint64(option)] + share  # type: ignore[no-any-return]


@helper
def _add(total: Floats, row: Floats, weight: float) -> None:
    for column in range(uint64(len(row))):
        total[column] += weight * row[column]


@helper
def _exchange(graph: Graph, holds: NDArray[np.void], nodes: Floats, holding: Floats, held: Floats) -> None:
    """Carry one receiver's chances through the rolls, as far as no card is played."""
    for hold in holds:
        for at in range(hold["sources"]):
            here, chance, row = nodes[hold["source"] + at], holding[hold["source"] + at], held[at]
            for column in range(uint64(len(row))):
                row[column] = here[column] * chance[column]
        sources, targets = hold["sources"], hold["targets"]
        for at in range(targets):
            weights = graph.chances[hold["start"] + at : hold["start"] + sources * targets : targets]
            add_rows(weights, held, nodes[hold["target"] + at], False)


@helper
def _land(graph: Graph, nodes: Floats, first: int, count: int, landing: Floats, receiver: int) -> None:
    """Add the balls that end an exchange at some of its nodes to the receptions in `landing`."""
    for node in range(first, first + count):
        if graph.lands[node]:
            _add(landing[receiver ^ graph.crosses[node], graph.lands[node]], nodes[node], 1.0)


@helper
def _go_round(
    graph: Graph, nodes: Floats, notes: Floats, visits: Floats, holding: Floats, scratch: Floats, negligible: float
) -> bool:
    """Add to `visits` every reception that comes of the balls in `nodes`.

    A round turns the balls in play x into x'. It may be counted any number of times w if x + w (x' - x) is carried
    on, so every other round takes the w that leaves least. That sums most of the geometric tail at once.
    """
    first, balls, last = graph.reception, graph.loop[0]["sources"], graph.loop[-1]
    for rounds in range(MAX_ROUNDS):
        # For each receiver, `notes` has the balls in play before the round, and then those that it received.
        for receiver in range(2):
            _copy(notes[receiver, :balls], nodes[receiver, first:])
        for receiver in range(2):
            own = nodes[receiver]
            _copy(notes[receiver, balls : 2 * balls], own[first:])
            for hold in graph.loop:
                own[hold["target"] : hold["target"] + hold["targets"]] = 0
            _exchange(graph, graph.loop, own, holding[receiver], scratch)
            own[first : first + balls] = 0
            _land(graph, own, last["target"], last["targets"], nodes, receiver)
        scratch[:2] = 0
        along, size, left = scratch[0], scratch[1], 0.0
        for receiver in range(2 * (rounds % 2 == 1 and rounds < _HASTY_ROUNDS)):
            for ball in range(balls):
                before, after = notes[receiver, ball], nodes[receiver, first + ball]
                for column in range(uint64(len(along))):
                    along[column] += after[column] * (after[column] - before[column])
                    size[column] += (after[column] - before[column]) ** 2
        for column in range(uint64(len(along))):
            along[column], size[column] = -along[column] / max(size[column], 1e-200), 0
        for receiver in range(2):
            for ball in range(balls):
                before, after = notes[receiver, ball], nodes[receiver, first + ball]
                received, total = notes[receiver, balls + ball], visits[receiver, first + ball]
                for column in range(uint64(len(along))):
                    after[column] += along[column] * (after[column] - before[column])
                    size[column] += abs(after[column])
                for column in range(uint64(len(along))):
                    total[column] += (1 + along[column]) * received[column]
        for column in range(len(size)):
            left += size[column]
        if left <= negligible:
            return True
    return False


@helper
def _copy(rows: Floats, given: Floats) -> None:
    for at in range(len(rows)):
        row, source = rows[at], given[at]
        for column in range(uint64(len(row))):
            row[column] = source[column]


@helper
def _count(graph: Graph, visits: Floats, holding: Floats, held: Floats, rally: Indexes, events: Floats) -> None:
    """Fill in the later nodes of `visits` from its receptions, and count what happens with no card played."""
    for at in range(len(graph.holds)):
        hold = graph.holds[at]
        _exchange(graph, graph.holds[at : at + 1], visits, holding, held)
        for source in range(hold["sources"] if hold["failure"] != NO_EVENT else 0):
            chance = graph.chances[hold["start"] + source * hold["targets"]]
            for column in range(len(rally) if chance else 0):
                events[rally[column], hold["failure"]] += chance * held[source, column]
    for node in range(len(visits)):
        is_ball, comes_back = 0 <= node - graph.reception < graph.balls, graph.lands[node] and not graph.crosses[node]
        for column in range(len(rally) if is_ball or comes_back else 0):
            events[rally[column], graph.columns[0 if is_ball else 1]] += visits[node, column]


@helper
def _play(
    graph: Graph, card: Any, seat: Seat, share: float, visits: Floats, column: int, after: Floats, events: Floats
) -> bool:
    """Add what comes of playing a card to the nodes `after` it. Returns whether it is ever played."""
    total = 0.0
    for at in range(card["sources"]):
        cell = uint64(card["source"] + at)
        played = visits[cell, column] * _chance(seat, column, cell, card["number"], share)
        if played > 0:
            chances = graph.chances[card["start"] + at * card["targets"] :][: card["targets"]]
            _add(after, chances, played)
            if card["failure"] != NO_EVENT:
                events[card["failure"]] += played * chances[0]
            total += played
    events[graph.columns[2] + card["skill"]] += total
    return total > 0
