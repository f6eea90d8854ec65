"""Turns a function of the view into a strategy, asking it only about cases that it tells apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.tables.numbering import Cases
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy
from volleysim.championship.rolls import Stage
from volleysim.championship.view import ChampionshipView, possible_hands
from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function
from volleysim.core.progress import Progress
from volleysim.core.tabulation import Choice, Explorer, Mixes

#: The most choices that a function's table may hold.
MAX_CHOICES = 60_000_000


def tabulated(cases: Cases, policy: Function, progress: bool | None) -> Strategy:
    explorer, mixes = Explorer(policy, ChampionshipView), Mixes(cases.width)
    sheets = [_Sheet(cases, seat, policy, explorer, mixes) for seat in range(1 if cases.alike else 2)]
    picks, read_score = zip(*(_pick(cases, seat, explorer) for seat in range(2)), strict=True)
    decisions = [(sheet, decision) for seat, sheet in enumerate(sheets) for decision in cases.decisions(seat)]
    with Progress(progress, len(decisions), f"Tabulating {policy.name}", "decisions") as bar:
        for sheet, decision in decisions:
            sheet.fill(*decision)
            bar.advance()
    tables = [sheet.table() for sheet in sheets]
    reads_score = any(read_score) or any(table.phases.size > 1 for table in tables)
    return Strategy((tables[0], tables[-1]), picks, mixes.chances(), reads_score=reads_score)


def _pick(cases: Cases, seat: int, explorer: Explorer) -> tuple[NDArray[np.float64], bool]:
    """The chance of each opening hand, and whether the score was read."""
    count, start = len(cases.hands[seat].openings), cases.rules.start
    if count == 1:
        return np.ones(1), False
    known = {"roll": "pick", "value": None, "skips": (), "hand": (), "other_hand": (), "serves_first": seat == 0}
    scores = {"score": [start[seat]], "other_score": [start[1 - seat]]}
    case, choice = next(explorer.explore(known | {"options": possible_hands(cases.rules)}, scores))
    return 1.0 * (np.arange(count) == choice) if isinstance(choice, int) else np.array(choice), bool(case)


class _Sheet:
    """One seat's table in the making. An axis grows to its full length when the function first reads its field."""

    _AXES = "score", "other_score", "other_hand"

    def __init__(self, cases: Cases, seat: int, policy: Function, explorer: Explorer, mixes: Mixes) -> None:
        self._cases, self._policy, self._explorer, self._mixes = cases, policy, explorer, mixes
        self._hands, self._others = cases.hands[seat].names, cases.hands[1 - seat].names
        self._lengths = cases.score_count, cases.score_count, len(self._others)
        self._check_size(len(self._hands) * cases.cell_count)
        #: Axes: those of `_AXES`, hand, cell.
        self._numbers: NDArray[np.integer] = np.zeros((1, 1, 1, len(self._hands), cases.cell_count), np.uint8)

    def fill(self, stage: Stage, numbers: list[int], hands: NDArray[np.intp]) -> None:
        cases, cells = self._cases, self._cases.cells(stage)
        options = tuple((None, *cases.plays[stage.roll])[number] for number in numbers)
        known = {"roll": stage.roll, "skips": stage.skips, "serves_first": None, "options": options}
        costly = {
            "value": [None] if stage.roll == "serve" else cases.values(stage.roll),
            "hand": [self._hands[hand] for hand in hands],
            "other_hand": self._others,
        }
        for scores, other_scores in self._score_ranges():
            read: set[str] = set()
            for case, choice in self._explorer.explore(known, costly | {"score": scores, "other_score": other_scores}):
                if not read.issuperset(case):
                    read.update(case)
                    self._grow(read)
                number = self._number(choice, numbers)
                self._numbers[
                    scores[case["score"]] if "score" in case else slice(None),
                    other_scores[case["other_score"]] if "other_score" in case else slice(None),
                    case.get("other_hand", slice(None)),
                    hands[case["hand"]] if "hand" in case else hands,
                    cells.start + case["value"] if "value" in case else cells,
                ] = number
            if not read & {"score", "other_score"}:
                break

    def table(self) -> SeatChoices:
        scores, other_scores, others, hands, cells = self._numbers.shape
        phases = np.arange(scores * other_scores, dtype=np.int32).reshape(scores, other_scores)
        row_of = np.arange(phases.size * others * hands, dtype=np.int32).reshape(-1, others, hands)
        return SeatChoices(phases, np.ascontiguousarray(row_of.transpose(0, 2, 1)), self._numbers.reshape(-1, cells))

    def _score_ranges(self) -> Iterator[tuple[range, range]]:
        """The scores that a view can show, as rectangles, so that no function is asked about a finished set."""
        target, win_by = self._cases.race.target, self._cases.race.win_by
        yield range(target), range(target)
        for leader in range(target, self._cases.score_count):
            ahead, behind = range(leader, leader + 1), range(max(leader - win_by + 1, 0), target)
            yield ahead, behind
            yield behind, ahead

    def _number(self, choice: Choice, numbers: list[int]) -> int:
        if isinstance(choice, int):
            return numbers[choice]
        chances = dict(zip(numbers, choice, strict=True))
        number = self._mixes.number(tuple(chances.get(option, 0.0) for option in range(numbers[-1] + 1)))
        if number > 255 and self._numbers.dtype == np.uint8:
            self._numbers = self._numbers.astype(np.uint32)
        return number

    def _grow(self, read: set[str]) -> None:
        for axis, (name, length) in enumerate(zip(self._AXES, self._lengths, strict=True)):
            if name in read and self._numbers.shape[axis] < length:
                self._check_size(self._numbers.size * length)
                self._numbers = self._numbers.repeat(length, axis)

    def _check_size(self, size: int) -> None:
        if size > MAX_CHOICES:
            raise PolicyError(
                f'policy "{self._policy.name}" needs a table of {size:,} choices; the limit is {MAX_CHOICES:,}.',
                advice="Read fewer of score, other_score and other_hand, or use smaller rules.",
            )
