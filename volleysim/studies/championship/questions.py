"""The Championship's own questions, answered exactly: the skills, the pick, and one rally."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.rules import Championship, checked_rules
from volleysim.championship.view import Hand, possible_hands, spell
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import PolicyLike
from volleysim.derived import advice
from volleysim.derived.accelerating import Accelerator
from volleysim.engines import engine_of, resolve
from volleysim.phases.table import Call, Table, phase

if TYPE_CHECKING:
    import pandas as pd

#: Past this many skills, or this many on the derived engine, there are too many hands to weigh them all.
_MOST_SKILLS, _MOST_DERIVED_SKILLS = 12, 8


def skill_values(game: Championship) -> pd.DataFrame:
    """What each skill is worth against an empty hand, under optimal play. A row for each skill:

    - `alone_first`, `alone_second`: the chance that a side with only this card wins, from each seat.
    - `shapley`: the win chance that it adds to a hand, averaged over both seats and every order of the cards.
    - `played`: how often it is played in a set, when held alone, over both seats.
    - `roll`: the roll that it is most often played on, and `value`: the mean value so far on that roll.
    - `score`, `other_score`: the mean scores when it is played.

    Those last four are blank under rules that the accelerator does not cover, and `shapley` is past 12 skills (8 under
    those rules).
    """
    import pandas as pd

    names = tuple(skill.name for skill in checked_rules(game).skills)
    tuned = isinstance(engine_of(with_hands(game, (), ())), Accelerator) and game.refresh == "never"
    largest = len(names) if len(names) <= (_MOST_SKILLS if tuned else _MOST_DERIVED_SKILLS) else 1
    hands = [hand for size in range(largest + 1) for hand in combinations(names, size)]
    first, second = (
        dict(zip(hands, (_tuned_chances if tuned else _derived_chances)(game, hands, seat), strict=True))
        for seat in range(2)
    )
    worth, rows = {hand: (first[hand] + second[hand]) / 2 for hand in hands}, []
    for name in names:
        added = (
            (worth[hand] - worth[tuple(card for card in hand if card != name)]) / comb(len(names) - 1, len(hand) - 1)
            for hand in hands
            if name in hand
        )
        shapley = sum(added) / len(names) if largest == len(names) else np.nan
        used = usage(game, name).summary() if tuned else (_mean_plays(game, name), None, np.nan, np.nan, np.nan)
        rows.append((first[name,], second[name,], shapley, *used))
    columns = ["alone_first", "alone_second", "shapley", "played", "roll", "value", "score", "other_score"]
    return pd.DataFrame(rows, index=pd.Index(names, name="skill"), columns=columns)


def with_hands(game: Championship, first: Hand, second: Hand) -> Championship:
    """The rules without their pick."""
    return game.replace(hands=(first, second), pick="secret", skills=[skill.replace(cost=1) for skill in game.skills])


def _tuned_chances(game: Championship, hands: Sequence[Hand], seat: int) -> list[float]:
    """The chance that each hand wins from this seat against no cards. One solution holds all that is left of a hand."""
    from volleysim.championship.accelerator.exact.solver import solved

    largest = [hand for hand in hands if len(hand) == len(hands[-1])]
    chances: dict[Hand, float] = {}
    for whole in largest:
        best = solved(with_hands(game, *(whole, ())[:: -1 if seat else 1]))
        by_hand = best.values[*game.start, 0].ravel()
        chances |= dict(zip(best.cases.hands[seat].names, (1 - by_hand if seat else by_hand).tolist(), strict=True))
    return [chances[hand] for hand in hands]


def _derived_chances(game: Championship, hands: Sequence[Hand], seat: int) -> list[float]:
    class AnyHand(type(game)):  # type: ignore[misc]
        title = game.title

        @phase
        def pick_cards(self, table: Table) -> Call:
            return self.deal(*(table.choose(seat, hands, any_hand=True), ())[:: -1 if seat else 1])  # type: ignore[no-any-return]

    score = game.start[:: -1 if seat else 1]
    return advice.described(AnyHand(**dict(game)), score, {"any_hand": True})[1] if len(hands) > 1 else [np.nan]


def _mean_plays(game: Championship, name: str) -> float:
    from volleysim.running.exact import evaluate

    results = (evaluate(with_hands(game, *((name,), ())[::order])) for order in (1, -1))
    return sum(result.event_estimates()[name].value for result in results) / 2


@dataclass(frozen=True)
class Usage:
    """When a card is played by a side that holds it alone against no cards: chances a set, over both seats."""

    #: Axes: the holder's score, the other side's.
    by_score: NDArray[np.float64]
    #: For each roll that the card can be played on. Axis: value.
    by_value: dict[str, NDArray[np.float64]]

    def summary(self) -> tuple[float, str | None, float, float, float]:
        if not (played := self.by_score.sum()):
            return 0.0, None, np.nan, np.nan, np.nan
        roll = max(self.by_value, key=lambda roll: self.by_value[roll].sum())
        value = np.nan if roll == "serve" else _mean(self.by_value[roll])
        return min(played, 1.0), roll, value, _mean(self.by_score.sum(axis=1)), _mean(self.by_score.sum(axis=0))


@lru_cache(maxsize=16)
def usage(game: Championship, name: str) -> Usage:
    from volleysim.championship.accelerator.exact.chain import Flow
    from volleysim.championship.accelerator.exact.solver import optimal
    from volleysim.championship.accelerator.tables.numbering import cases_of

    size = cases_of(game).score_count
    by_score, by_value = np.zeros((size, size)), dict[str, Any]()
    for order in 1, -1:
        rules = with_hands(game, *((name,), ())[::order])
        cases = cases_of(rules)
        flow = Flow(cases, [optimal(rules)] * 2)
        flow.chain()
        by_score += flow.played_by_score.transpose((0, 1)[::order]) / 2
        for stage, origin in cases.origin.items():
            if cases.plays[stage.roll]:
                chances = flow.played_by_cell[origin : cases.cells(stage).stop] / 2
                by_value[stage.roll] = by_value.get(stage.roll, 0) + chances
    return Usage(by_score, by_value)


def draft_matrix(game: Championship) -> pd.DataFrame:
    """The first seat's chance under optimal play, by its hand (the row) and the second seat's (the column).

    The equilibrium of the pick is in `solve(game)`. Rules with fixed `hands` give just the one cell.
    """
    import pandas as pd

    from volleysim.championship.accelerator.exact.solver import solved

    if checked_rules(game).pick == "shared":
        raise NotSolvableError("in a shared pick the sides take turns, so no hand is set against another in secret.")
    if not isinstance(engine_of(game), Accelerator):
        firsts, seconds = ([hand] for hand in game.hands) if game.hands else [possible_hands(game)] * 2
        chances = advice.opening_matrix(game) if len(firsts) > 1 else [[engine_of(game).solve().value]]
        return pd.DataFrame(
            chances, pd.Index(map(spell, firsts), name="first"), pd.Index(map(spell, seconds), name="second")
        )
    best = solved(game)
    first, second = (
        pd.Index([spell(hands.names[hand]) for hand in hands.openings], name=seat)
        for hands, seat in zip(best.cases.hands, ("first", "second"), strict=True)
    )
    return pd.DataFrame(best.draft(game.start), index=first, columns=second)


def rally(game: Championship, a: PolicyLike = None, b: PolicyLike = None) -> pd.DataFrame:
    """How the set's first rally ends once `a` has served and `b` has each `ball` coming at it.

    The columns are the game's events, as mean counts in the rest of that rally. So the failures add up to 1, and
    `server_won` is the chance that `a` takes the point. The last row stands for every higher ball too.
    """
    import pandas as pd

    from volleysim.championship.accelerator.exact.chain import Flow
    from volleysim.championship.accelerator.exact.tabulate import strategy_of
    from volleysim.championship.accelerator.tables.numbering import cases_of

    if not isinstance(engine_of(checked_rules(game)), Accelerator):
        raise NotSolvableError(
            "a rally is followed ball by ball only under the published scoring, pick and cards' costs and uses.",
            advice="Use evaluate, whose events say how the rallies end.",
        )
    cases = cases_of(game)
    flow = Flow(cases, [strategy_of(game, resolve(game, policy)) for policy in (a, b)])
    balls = np.arange(min(cases.top["reception"], cases.top["pass"]) + 1)
    scores, openings = np.tile(np.array(game.start)[:, None], len(balls)), np.tile(flow.opening(), (len(balls), 1))
    found = flow.rallies(scores, np.zeros_like(balls), flow.moves.reception + balls, openings)
    return pd.DataFrame(found.events, index=pd.Index(balls, name="ball"), columns=list(game.event_names()))


def _mean(chances: NDArray[np.float64]) -> float:
    return float(np.average(np.arange(len(chances)), weights=chances))
