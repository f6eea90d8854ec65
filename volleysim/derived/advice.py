"""What each option is worth under best play: at a decision of a match, at the pick, or in a described position."""

from __future__ import annotations

import reprlib
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from volleysim.core.errors import InputError, unknown
from volleysim.core.race import Race
from volleysim.derived.exact.solver import Solved, solved
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.kept import explored
from volleysim.derived.nodes import OTHER_POINTS, POINTS, SECRET, Floats
from volleysim.derived.places import Walker
from volleysim.derived.tables.strategy import mix_of
from volleysim.phases.view import net_points, view_of

_walker, _walking = lru_cache(maxsize=2)(Walker), threading.Lock()


def option_values(game: Any, view: Any) -> list[float]:
    graph, race = explored(game), Race.of(game)
    if "_place" not in vars(view):
        named = {name: getattr(view, name) for name in view.fields if name not in ("score", "other_score", "options")}
        return described(game, (view.score, view.other_score), {k: v for k, v in named.items() if v is not None})[1]
    with _walking:
        walker = _walker(graph, race).go_to(view._place)
        node, score = walker.node, walker.score
    decision = graph.graph.details[node] + (view.side if graph.graph.kinds[node] == SECRET else 0)
    return list(_values(solved(graph, race), decision, score).tolist())


def win_chances(game: Any, steps: Sequence[Any]) -> list[float]:
    graph, race = explored(game), Race.of(game)
    best, walker, chances = solved(graph, race), Walker(graph, race), []
    for answers in (), *(step.position for step in steps):
        walker.take(answers)
        chance = float(walker.score[0] > walker.score[1] if walker.over else best.values(walker.score)[walker.node])
        chances.append(1 - chance if walker.seat else chance)
    return chances


def opening_pick(game: Any, worth: bool) -> list[dict[str, float]]:
    """If a match opens with a secret choice: by seat, each option's chance in the equilibrium, or its `worth`."""
    graph, race = explored(game), Race.of(game)
    walker = Walker(graph, race)
    if walker.over or graph.graph.kinds[walker.node] != SECRET:
        return []
    best, by_side = solved(graph, race), []
    for decision in graph.graph.details[walker.node] + np.arange(2):
        view = _view(game, graph, decision, walker.score)
        figures = (_values if worth else _mix)(best, decision, walker.score).tolist()
        by_side.append(dict(zip((game.describe_option(view, one) for one in view.options), figures, strict=True)))
    return by_side[:: -1 if walker.seat else 1]


def opening_matrix(game: Any) -> Floats:
    """For a match that opens with a secret choice: side 0's chance by both sides' options."""
    graph, race = explored(game), Race.of(game)
    walker, nodes = Walker(graph, race), graph.graph
    children = nodes.children[nodes.starts[walker.node] : nodes.starts[walker.node + 1]]
    return solved(graph, race).values(walker.score)[children].reshape(nodes.widths[nodes.details[walker.node]], -1)


def expected_points(game: Any, score: tuple[int, int], wanted: Mapping[str, Any]) -> list[float]:
    """After each option: side 0's points in this round less the other's, if both play for those alone."""
    graph = explored(game)
    view, worth = described(game, score, wanted, _for_points(graph, Race(game.target, game.win_by)))
    most = max(abs(graph.graph.ends[:, POINTS] - graph.graph.ends[:, OTHER_POINTS]).max(), 1)
    return [float((1 - 2 * share if view.side else 2 * share - 1) * most) for share in worth]


@lru_cache(maxsize=2)
def _for_points(graph: Explored, race: Race) -> Solved:
    return Solved(graph, race, round_worth=net_points)


def described(
    game: Any, score: tuple[int, int], wanted: Mapping[str, Any], best: Solved | None = None
) -> tuple[Any, list[float]]:
    """The view and its options' chances at the decision whose view has the `wanted` fields, at the decider's score."""
    graph, race = explored(game), Race.of(game)
    views = [
        {"decision": one.phase, "side": one.side, "secret": one.secret, **dict(one.shown)} for one in graph.decisions
    ]
    hands, fitting = list(map(game.show_held, graph.held)), np.ones(len(graph.decision_views), bool)
    sides = np.array([one.side for one in graph.decisions], int)[graph.decision_views]
    # Each field's values, and which of them each decision has.
    fields: dict[str, tuple[list[Any], Any]] = {
        name: (hands, graph.decision_held[np.arange(len(sides)), sides ^ at]) for at, name in enumerate(game.held_names)
    }
    for name in dict.fromkeys(name for view in views for name in view):
        fields[name] = [view.get(name) for view in views], graph.decision_views
    if not fitting.any():
        raise InputError(f"{game.title} has no choice to advise on.")
    for name, value in wanted.items():
        if name not in fields:
            raise InputError(unknown("field of a view", name, fields))
        values, numbers = fields[name]
        fits = fitting & np.array([_same(one, value) for one in values])[numbers]
        if not fits.any():
            seen = list(dict.fromkeys(values[number] for number in np.unique(numbers[fitting])))
            raise InputError(f"no such choice has {name}={value!r}. It can be {reprlib.repr(seen)[1:-1]}.")
        fitting = fits

    best = best or solved(graph, race)
    score, found = score if best.race[:2] == race[:2] else (0, 0), list[tuple[int, Floats]]()
    for decision in np.flatnonzero(fitting).tolist():
        chances = _values(best, decision, score[:: -1 if sides[decision] else 1])
        if np.isnan(chances).any():
            continue
        found.append((decision, chances))
        first, usual = found[0]
        options = {graph.decisions[graph.decision_views[one]].options for one in (first, decision)}
        if len(options) > 1 or abs(chances - usual).max() > 1e-9:
            open_ = [name for name, (values, at) in fields.items() if values[at[first]] != values[at[decision]]]
            advice = f"Give {' and '.join(open_)} too." if open_ else "Have the phase show what sets them apart."
            raise InputError("more than one position fits that.", advice=advice)
    if not found:
        raise InputError(f"that choice does not come up at {score[0]}-{score[1]}.")
    return _view(game, graph, found[0][0], score[:: -1 if sides[found[0][0]] else 1]), found[0][1].tolist()


def _same(shown: Any, typed: Any) -> bool:
    """A hand of one may be typed as that one."""
    if isinstance(shown, tuple | frozenset):
        items = list(typed) if isinstance(typed, tuple | list | frozenset | set) else [typed]
        return shown == typed or (isinstance(shown, frozenset) and shown == set(items)) or shown == tuple(items)
    return bool(shown == typed)


def _view(game: Any, graph: Explored, decision: int, score: Any) -> Any:
    held = [graph.held[number] for number in graph.decision_held[decision]]
    return view_of(game, graph.decisions[graph.decision_views[decision]], score, held)


def _mix(best: Solved, decision: int, score: Any) -> Floats:
    row = best.strategy.rows[best.strategy.row_of[decision]]
    number = row[(score[0] * best.race.score_count + score[1]) % len(row)]
    return mix_of(best.strategy, number, best.explored.graph.widths[decision])


def _values(best: Solved, decision: int, score: Any) -> Floats:
    """In a secret choice, against the other side's equilibrium mix. `score` is by side."""
    graph, node = best.explored.graph, best.explored.decision_nodes[decision]
    side = best.explored.decisions[best.explored.decision_views[decision]].side
    values = best.values(score)
    after: Floats = values[graph.children[graph.starts[node] : graph.starts[node + 1]]] + 0 * values[node]
    if graph.kinds[node] == SECRET:
        matrix = after.reshape(graph.widths[decision - side], -1)
        after = _mix(best, decision - 1, score) @ matrix if side else matrix @ _mix(best, decision + 1, score)
    return (1 - after if side else after).clip(0, 1)
