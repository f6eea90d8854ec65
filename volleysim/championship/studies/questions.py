"""The Championship's own questions, answered exactly: the skills, the pick, and one rally."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.match import spell
from volleysim.championship.rules import Championship, checked_rules
from volleysim.core.policy import PolicyLike, resolve

if TYPE_CHECKING:
    import pandas as pd


def skill_values(game: Championship) -> pd.DataFrame:
    """What each skill is worth against an empty hand, under optimal play. A row for each skill:

    - `alone_first`, `alone_second`: the chance that a side with only this card wins, from each seat.
    - `shapley`: the win chance that it adds to a hand, averaged over both seats and every order of the cards.
    - `played`: the chance that it is played in a set, when held alone, over both seats.
    - `roll`: the roll that it is most often played on, and `value`: the mean value so far on that roll.
    - `score`, `other_score`: the mean scores when it is played.
    """
    import pandas as pd

    from volleysim.championship.exact.solver import solved

    names = tuple(skill.name for skill in checked_rules(game).skills)
    holding_first, holding_second = (solved(game.replace(hands=hands)) for hands in ((names, ()), ((), names)))
    hands = holding_first.cases.hands[0]
    first, second = holding_first.values[*game.start, 0, :, 0], 1 - holding_second.values[*game.start, 0, 0]
    worth, rows = (first + second) / 2, []
    for at, name in enumerate(names):
        holders, alone = np.flatnonzero(hands.holds[:, at]), hands.number[name,]
        shares = [1 / (len(names) * comb(len(names) - 1, size - 1)) for size in hands.sizes[holders]]
        shapley = (shares * (worth[holders] - worth[hands.without[holders, at]])).sum()
        rows.append((first[alone], second[alone], shapley, *usage(game, name).summary()))
    columns = ["alone_first", "alone_second", "shapley", "played", "roll", "value", "score", "other_score"]
    return pd.DataFrame(rows, index=pd.Index(names, name="skill"), columns=columns)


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


def usage(game: Championship, name: str) -> Usage:
    from volleysim.championship.exact.chain import Flow
    from volleysim.championship.exact.solver import optimal
    from volleysim.championship.tables.numbering import cases_of

    size = cases_of(game).score_count
    by_score, by_value = np.zeros((size, size)), dict[str, Any]()
    for order in 1, -1:
        rules = game.replace(hands=((name,), ())[::order])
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

    from volleysim.championship.exact.solver import solved

    best = solved(checked_rules(game))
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

    from volleysim.championship.exact.chain import Flow
    from volleysim.championship.exact.tabulate import strategy_of
    from volleysim.championship.tables.numbering import cases_of

    cases = cases_of(checked_rules(game))
    flow = Flow(cases, [strategy_of(game, resolve(game, policy)) for policy in (a, b)])
    balls = np.arange(min(cases.top["reception"], cases.top["pass"]) + 1)
    scores, openings = np.tile(np.array(game.start)[:, None], len(balls)), np.tile(flow.opening(), (len(balls), 1))
    found = flow.rallies(scores, np.zeros_like(balls), flow.moves.reception + balls, openings)
    return pd.DataFrame(found.events, index=pd.Index(balls, name="ball"), columns=list(game.event_names()))


def _mean(chances: NDArray[np.float64]) -> float:
    return float(np.average(np.arange(len(chances)), weights=chances))
