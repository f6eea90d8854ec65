"""What each option is worth under best play: at a decision of a match, at the pick, or in a described position."""

from __future__ import annotations

import reprlib
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import InputError, unknown
from volleysim.core.replay import Step
from volleysim.core.visits import Pick
from volleysim.derived.exact.solver import Solved, solved
from volleysim.derived.nodes import END, READ, SCORE, SECRET, SWAP, Floats, Ints
from volleysim.derived.places import Walker
from volleysim.derived.space import Space
from volleysim.derived.tables.strategy import mix_of, number_at
from volleysim.phases.game import PhasedGame
from volleysim.phases.view import PhaseView, RoundGoal, net_points, view_of

_walker, _walking = lru_cache(maxsize=2)(Walker), threading.Lock()


class ChoiceAtScore(NamedTuple):
    decision: int
    cell: int


def option_values(game: PhasedGame, space: Space, view: PhaseView) -> list[float]:
    return list(_values(solved(space), _position_of(game, space, view)).tolist())


def option_points(game: PhasedGame, space: Space, view: PhaseView) -> list[float]:
    shares = _values(_for_points(space), _position_of(game, space, view))
    most = abs(np.diff(space.graph.points)).max(initial=1)
    return list(((1 - 2 * shares if view.side else 2 * shares - 1) * most).tolist())


@lru_cache(maxsize=2)
def _for_points(space: Space) -> Solved:
    return Solved(space, goal=RoundGoal(net_points))


def win_chances(space: Space, steps: Sequence[Step]) -> list[float]:
    best, walker, chances = solved(space), Walker(space), []
    for answers in (), *(step.position for step in steps):
        walker.take(answers)
        chance = best.values(walker.node, walker.pair, walker.cell)[0] if walker.result is None else walker.result
        chances.append(1 - chance if walker.seat else chance)
    return chances


def opening_pick(game: PhasedGame, space: Space, worth: bool) -> list[dict[str, float]]:
    """If a match opens with a secret choice: by seat, each option's chance in the equilibrium, or its `worth`."""
    walker, by_side = Walker(space), []
    for side in range(2 if walker.stands_at(SECRET) else 0):
        position = ChoiceAtScore(walker.decision(side), walker.cell)
        view, figures = _view(game, space, position), (_values if worth else _mix)(solved(space), position).tolist()
        by_side.append(dict(zip((game.describe_option(view, one) for one in view.options), figures, strict=True)))
    return by_side[:: -1 if walker.seat else 1]


def pick_matrix(space: Space) -> Pick | None:
    walker, explored = Walker(space), space.explored
    if not walker.stands_at(SECRET):
        return None
    own, other = (explored.view_at(walker.decision(side)).options for side in range(2))
    chances = solved(space).values(walker.node, walker.pair, walker.cell)[1].reshape(len(own), -1)
    return Pick(other, own, 1 - chances.T) if walker.seat else Pick(own, other, chances)


def find_view(game: PhasedGame, space: Space, score: tuple[int, int], wanted: Mapping[str, object]) -> PhaseView:
    """The view that has the `wanted` fields, at the decider's score."""
    position = _described(game, space, score, wanted)
    view = _view(game, space, position)
    vars(view)["_found"] = space, position
    return view


def _position_of(game: PhasedGame, space: Space, view: PhaseView) -> ChoiceAtScore:
    hidden = vars(view)
    if "_place" in hidden:
        with _walking:
            walker = _walker(space).go_to(hidden["_place"])
            return ChoiceAtScore(walker.decision(view.side), walker.cell)
    if hidden.get("_found", [None])[0] is space:
        return ChoiceAtScore(*hidden["_found"][1])
    named = {name: getattr(view, name) for name in view.fields if name not in ("score", "other_score", "options")}
    return _described(game, space, (view.score, view.other_score), {k: v for k, v in named.items() if v is not None})


def _described(game: PhasedGame, space: Space, score: tuple[int, int], wanted: Mapping[str, object]) -> ChoiceAtScore:
    explored, fields = space.explored, _fields(game, space)
    if not len(explored.widths):
        raise InputError(f"{game.title} has no choice to advise on.")
    cell, fitting = _cell(space, score, wanted.get("round")), np.ones(len(explored.widths), bool)
    for name, value in wanted.items():
        if name == "round" and name not in fields and space.grid.rounds > 1:
            continue
        if name not in fields:
            raise InputError(unknown("field of a view", name, fields))
        values, numbers = fields[name]
        fits = fitting & np.array([_same(one, value) for one in values])[numbers]
        if not fits.any():
            seen = list(dict.fromkeys(values[number] for number in np.unique(numbers[fitting])))
            raise InputError(f"no such choice has {name}={value!r}. It can be {reprlib.repr(seen)[1:-1]}.")
        fitting = fits

    cells = cell, int(space.playing.cells[space.playing.mirror[space.playing.standing_of[cell]]])
    sides, decisions = np.array([view.side for view in explored.decisions]), np.flatnonzero(fitting)
    sides = sides[explored.decision_views[decisions]]
    stands = _standing_at(space, cells)[sides, explored.decision_nodes[decisions]]
    found = map(ChoiceAtScore, decisions[stands].tolist(), np.array(cells)[sides[stands]].tolist())
    if (first := next(found, None)) is None:
        raise InputError(f"that choice does not come up at {score[0]}-{score[1]}.")
    for other in found:
        options = {explored.view_at(one.decision).options for one in (first, other)}
        if len(options) > 1 or abs(_values(solved(space), first) - _values(solved(space), other)).max() > 1e-9:
            open_ = [name for name, (shown, at) in fields.items() if shown[at[first[0]]] != shown[at[other[0]]]]
            advice = f"Give {' and '.join(open_)} too." if open_ else "Have the phase show what sets them apart."
            raise InputError("more than one position fits that.", advice=advice)
    return first


def _fields(game: PhasedGame, space: Space) -> dict[str, tuple[list[object], Ints]]:
    """Each field's values, and which of them each decision has."""
    explored = space.explored
    views = [
        {"decision": one.phase, "side": one.side, "secret": one.secret, **dict(one.shown)} for one in explored.decisions
    ]
    hands, pairs = list(map(game.show_held, explored.held)), explored.decision_pairs
    sides = np.array([one.side for one in explored.decisions], np.int8)[explored.decision_views]
    fields = {name: (hands, explored.pairs[pairs, sides ^ at]) for at, name in enumerate(game.held_names)}
    for name in dict.fromkeys(name for view in views for name in view):
        fields[name] = [view.get(name) for view in views], explored.decision_views
    return fields


def _cell(space: Space, score: tuple[int, int], rounds: object) -> int:
    grid, race, said = space.grid, space.race, f"{score[0]}-{score[1]}"
    if grid.rounds == 1 or (rounds is None and sorted(score) == sorted((race.first_score, race.second_score))):
        rounds = 0
    if not isinstance(rounds, int | np.integer) or rounds < 0:
        raise InputError("under these rules the round matters too.", advice="Give round, the rounds played so far.")
    said += f" after {rounds} rounds" if grid.rounds > 1 else ""
    if race.is_over(*score, rounds):
        raise InputError(f"the match is already over at {said}.")
    is_on_grid = grid.lowest <= min(score) and max(grid.folded(*score)) < grid.lowest + grid.size
    if not is_on_grid or not space.in_play[cell := grid.cell(*score, rounds)]:
        raise InputError(f"no match comes to {said}.")
    return int(cell)


def _standing_at(space: Space, cells: tuple[int, int]) -> NDArray[np.bool_]:
    """Axes: one of two mirrored cells, node. Whether the score lets a round come to the node there."""
    graph = space.graph
    stands = np.zeros((2, len(graph.kinds)), np.bool_)
    if not len(graph.branches):
        return ~stands
    waiting = [(at, node) for node in np.unique(space.explored.whole.numbers.entries.nodes).tolist() for at in range(2)]
    while waiting:
        at, node = waiting.pop()
        if node < 0 or stands[at, node]:
            continue
        kind, detail, stands[at, node] = graph.kinds[node], graph.details[node], True
        children = graph.children[graph.starts[node] : graph.starts[node + 1]]
        if kind == READ:
            children = graph.reads[detail >> 1]
        elif kind == SCORE:
            children = children[[graph.branches[detail, cells[at]]]]
        if kind != END:
            waiting += ((at ^ int(kind == SWAP), child) for child in set(children.tolist()))
    return stands


def _same(shown: object, typed: object) -> bool:
    """A hand of one may be typed as that one."""
    if isinstance(shown, tuple | frozenset):
        items = list(typed) if isinstance(typed, tuple | list | frozenset | set) else [typed]
        return shown == typed or (isinstance(shown, frozenset) and shown == set(items)) or shown == tuple(items)
    return bool(shown == typed)


def _view(game: PhasedGame, space: Space, position: ChoiceAtScore) -> PhaseView:
    explored, (*score, rounds) = space.explored, space.grid.standings(position.cell).tolist()
    held = [explored.held[number] for number in explored.held_at(position.decision)]
    return view_of(game, explored.view_at(position.decision), score, held, rounds)


def _mix(best: Solved, position: ChoiceAtScore) -> Floats:
    return mix_of(best.strategy, number_at(best.strategy, *position), best.space.explored.widths[position.decision])


def _values(best: Solved, position: ChoiceAtScore) -> Floats:
    """The decider's. In a secret choice, against the other side's equilibrium mix."""
    explored, (decision, cell) = best.space.explored, position
    node, side = explored.decision_nodes[decision], explored.view_at(decision).side
    after = best.values(node, explored.decision_pairs[decision], cell)[1]
    if explored.graph.kinds[node] == SECRET:
        matrix = after.reshape(explored.widths[decision - side], -1)
        other = _mix(best, ChoiceAtScore(decision + 1 - 2 * side, cell))
        after = other @ matrix if side else matrix @ other
    return (1 - after if side else after).clip(0, 1)
