"""Fills the kernels' tables from the rules' own functions and from two strategies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.championship import kernel, plain_kernel
from volleysim.championship.cases import NO_CELL, Cases
from volleysim.championship.counters import COUNTED_EVENTS
from volleysim.championship.match import Words
from volleysim.championship.rolls import EVENTS, FAILURES, ROLLS, Roll, Stage, boosted, rolled
from volleysim.championship.strategy import Strategy
from volleysim.core import records
from volleysim.core.tabulation import thresholds

#: The plain kernel gives way to the general one when a table would be larger than this, which is what its states can index.
_MAX_PLAIN_TABLE = 1 << 32 - plain_kernel.BALL_SHIFT


class _Endings:
    """Numbers each way that an exchange can end: a failure on each roll, then each value after the block."""

    def __init__(self, cases: Cases) -> None:
        self.rules, self.top = cases.rules, cases.top["reception"]
        self.count = len(FAILURES) + 2 * self.top + 1

    def of(self, roll: Roll, values: Any) -> Any:
        """The ending of an exchange whose last roll left these values."""
        in_play = (values > 0) | (roll == "block" and self.rules.block == "return")
        return np.where(
            in_play, len(FAILURES) + self.top + values.clip(-self.top, self.top), list(FAILURES).index(roll)
        )

    def turn(self, receiver: Any, server: Any) -> Any:
        return (2 * receiver + server) * self.count

    def steps(self) -> dict[str, NDArray[Any]]:
        """For each turn and ending: the counters to add, the next turn, and the next ball unless the rally is lost."""
        receiver, server, ending = np.indices((2, 2, self.count)).reshape(3, -1)
        value, lost = ending - len(FAILURES) - self.top, ending < len(FAILURES)
        crosses, winner = ~lost & (value > 0), 1 - receiver
        events = {event: ending == at for at, event in enumerate(FAILURES.values())}
        events |= {"block_return": ~lost & ~crosses, "exchange": ending >= 0, "server_won": lost & (winner == server)}
        counters = [lost & (winner == seat) for seat in range(2)]
        counters += [events[name] for name in EVENTS[self.rules.block][: COUNTED_EVENTS]]
        return {
            "counts": np.sum(
                [counter.astype(np.uint64) << np.uint64(8 * at) for at, counter in enumerate(counters)], 0
            ),
            "turn": self.turn(receiver ^ crosses, np.where(lost, winner, server)),
            "crosses": crosses,
            "lost": lost,
            "ball": np.where(lost, 0, abs(value)),
        }


def plain_tables(cases: Cases) -> plain_kernel.PlainTables | None:
    """The tables for matches without cards, if one word and small tables serve an exchange."""
    rules, words, endings = cases.rules, Words.of(cases.rules), _Endings(cases)
    sides, most = rules.sides, rules.sides * rules.reception_dice
    sizes = sides ** (rules.reception_dice + 1), (endings.top + most + 1) * sides**3
    if words.fresh or words.together < rules.reception_dice or max(sizes) > _MAX_PLAIN_TABLE:
        return None

    # A row of `ends` for each value after the reception, from the lowest.
    values = np.arange(-endings.top, most + 1)[:, None]
    ends, going = endings.of("reception", values), values > 0
    for roll, faces in zip(ROLLS[2:], np.indices((sides,) * 3).reshape(3, -1) + 1, strict=True):
        values = rolled(roll, values, faces)
        ends, going = np.where(going, endings.of(roll, values), ends), going & (values > 0)

    totals = _totals(sides, rules.reception_dice)
    balls = np.append(0, rolled("serve", 0, np.arange(1, sides + 1)))
    received = (rolled("reception", balls[:, None], totals) + endings.top) * sides**3
    step = endings.steps()
    serving = 1 << plain_kernel.SERVING_BIT
    states = step["turn"] + step["lost"] * serving + (step["ball"] * sides**3 << plain_kernel.BALL_SHIFT)
    return plain_kernel.PlainTables(
        steps=_filled(plain_kernel.STEP, counts=step["counts"], state=states),
        opening_state=endings.turn(receiver=1, server=0) + serving,
        totals=received.astype(np.uint32).ravel(),
        endings=ends.astype(np.uint16).ravel(),
        reception_outcomes=len(totals),
        last_outcomes=sides**3,
    )


def tables(cases: Cases, strategies: Sequence[Strategy]) -> tuple[kernel.Tables, NDArray[Any]]:
    """The general kernel's tables, and a lane's two seats as they start."""
    rules, words, board = cases.rules, Words.of(cases.rules), _board(cases)
    own = [strategy.tables[seat] for seat, strategy in enumerate(strategies)]
    distinct = own[:1] if own[0] is own[1] else own
    first_rows, first_phases = (0, len(distinct[0].rows)), (0, distinct[0].row_of.size * (len(distinct) - 1))
    row_of = [
        (table.row_of.ravel() + first) * cases.cell_count for table, first in zip(distinct, first_rows, strict=False)
    ]
    phases = [
        first + np.broadcast_to(table.phases, cases.in_play.shape) * table.row_of[0].size
        for table, first in zip(own, first_phases, strict=True)
    ]
    seats = _filled(
        kernel.SEAT,
        noise=[strategy.noise for strategy in strategies],
        hand_stride=[table.row_of.shape[2] for table in own],
        other_stride=[table.row_of.shape[2] > 1 for table in own],
        first_hand=[0, len(cases.hands[0])],
        first_mix=[0, len(strategies[0].mixes)],
    )
    picks = np.zeros((2, max(map(len, cases.hands))))
    for seat, strategy in enumerate(strategies):
        picks[seat, cases.hands[seat].openings] = strategy.pick_chances(seat)
    noisy = any(strategy.noise for strategy in strategies)
    mixed = np.count_nonzero(picks) > 2 or any(len(strategy.mixes) > cases.width for strategy in strategies)
    return kernel.Tables(
        throws=board.throws,
        totals=_totals(rules.sides, words.together).astype(np.uint16),
        endings=board.endings,
        steps=board.steps,
        opening_turn=board.opening_turn,
        scores=_scores(cases, phases),
        cards=board.cards,
        black_die=np.array(rules.black_die, np.int64),
        fresh=np.array([roll in words.fresh for roll in ROLLS]),
        sides=rules.sides,
        single_dice=rules.reception_dice - words.together,
        skill_count=len(cases.skills),
        first_skill_column=records.EVENTS + len(EVENTS[rules.block]),
        without=np.concatenate([hands.without for hands in cases.hands]).astype(np.uint16, order="C"),
        options=np.concatenate([_options(cases, seat) for seat in range(2)]),
        row_of=np.concatenate(row_of).astype(np.uint32),
        numbers=np.concatenate([table.rows.ravel() for table in distinct]),
        mixes=np.concatenate([strategy.thresholds for strategy in strategies]),
        picks=thresholds(picks),
        sure_picks=(int(picks[0].argmax()), int(picks[1].argmax())),
        picking=len(cases.hands[0].openings) > 1,
        flipping=bool(noisy or mixed),
        noisy=noisy,
    ), seats


class _Board:
    """Lays the rally out as spots: a stretch of values for each stage once a card is on it, and one for after its dice.

    A die or a Black die then only adds to the spot.
    """

    def __init__(self, cases: Cases) -> None:
        self.cases, rules, endings = cases, cases.rules, _Endings(cases)
        effects = [(stage, play.effect) for stage in cases.origin for play in cases.plays[stage.roll]]
        stages = list(dict.fromkeys([*cases.origin, *(stage.skipping(effect.skips) for stage, effect in effects)]))
        boost = max((abs(end) for _, effect in effects for end in cases.boost_range(effect)), default=0)
        reach = endings.top + boost + rules.sides * rules.reception_dice
        values = np.arange(-reach, reach + 1)
        zeros = kernel.SERVE_SPOT + 1 + reach + len(values) * np.arange(2 * len(stages))
        #: The spot of value 0 in each stretch.
        self._ready, self._after = (dict(zip(stages, half.tolist(), strict=True)) for half in zeros.reshape(2, -1))

        spots = np.arange(zeros[-1] + reach + 1)
        self.throws = np.tile(_filled(kernel.THROW, after=spots, outcomes=1, cell=NO_CELL), (len(ROLLS), 1))
        self.endings = np.zeros(len(spots), np.uint16)
        self._lay(Stage("serve"), kernel.SERVE_SPOT, 0, decides=True)
        for stage in stages:
            self._lay(stage, self._ready[stage] + values, values, decides=False)
            if stage.roll != "serve":
                self.endings[self._after[stage] + values] = endings.of(stage.roll, values)
            if following := stage.following():
                going = values[((values > 0) | (stage.roll == "serve")) & (values <= cases.top[following.roll])]
                self._lay(following, self._after[stage] + going, going.clip(0), decides=True)

        step = endings.steps()
        spot = np.where(step["lost"], kernel.SERVE_SPOT, self._after[Stage("serve")] + step["ball"])
        self.steps = _filled(kernel.STEP, counts=step["counts"], turn=step["turn"], crosses=step["crosses"], spot=spot)
        self.opening_turn = endings.turn(receiver=1, server=0)
        self.cards = self._cards()

    def _lay(self, stage: Stage, spots: Any, values: Any, *, decides: bool) -> None:
        """Make the stage's roll due from these spots."""
        throws = self.throws[ROLLS.index(stage.roll)]
        # The kernel counts a single die from 0, and adds a reception's whole total.
        after = self._after[stage] + rolled(stage.roll, values, int(stage.roll != "reception"))
        throws["after"][spots], throws["outcomes"][spots] = np.maximum(after, 0), self.cases.rules.sides
        if decides and self.cases.plays[stage.roll]:
            throws["cell"][spots] = self.cases.origin[stage] + values

    def _cards(self) -> NDArray[Any]:
        cases = self.cases
        cards = np.zeros((cases.cell_count, cases.width), kernel.CARD)
        for stage in cases.origin:
            roll, values = stage.roll, np.array(cases.values(stage.roll))
            for number, (play, skill) in enumerate(zip(cases.plays[roll], cases.spent[roll], strict=True), 1):
                cards[cases.cells(stage), number] = _filled(
                    kernel.CARD,
                    spot=self._ready[stage.skipping(play.effect.skips)] + boosted(roll, values, play.effect.bonus),
                    skill=skill,
                    black_dice=play.effect.black_dice,
                    direction=boosted(roll, 0, 1),
                )
        return cards


_board = lru_cache(maxsize=4)(_Board)


def _scores(cases: Cases, phases: list[NDArray[Any]]) -> NDArray[Any]:
    size = cases.score_count
    reached = cases.after_point(*np.indices((size, size, 2), np.int32).reshape(3, -1))
    # A point that ends the set leads nowhere, so any score will do for it.
    first, second = (
        np.append(scores.clip(max=size - 1), [start, start])
        for scores, start in zip(reached, cases.rules.start, strict=True)
    )
    after = 2 * (first * size + second)
    return _filled(
        kernel.SCORE, after=after, first_phase=phases[0][first, second], second_phase=phases[1][second, first]
    )


def _options(cases: Cases, seat: int) -> NDArray[np.uint8]:
    options = np.zeros((len(cases.hands[seat]), len(ROLLS), 1 + cases.width), np.uint8)
    for at, roll in enumerate(ROLLS):
        allowed = cases.allowed(seat, roll)
        options[:, at, 0] = allowed.sum(axis=1)
        options[:, at, 1 : 1 + allowed.shape[1]] = np.argsort(~allowed, axis=1, kind="stable")
    return options


def _totals(sides: int, dice: int) -> NDArray[np.int64]:
    """The total of each throw, in the order of `fastdice.split`."""
    return np.indices((sides,) * dice).reshape(dice, -1).sum(axis=0) + dice  # type: ignore[no-any-return]


def _filled(dtype: np.dtype[np.void], **fields: Any) -> NDArray[Any]:
    table = np.zeros(np.broadcast_shapes(*map(np.shape, fields.values())), dtype)
    for name, values in fields.items():
        table[name] = values
    return table
