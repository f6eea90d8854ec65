"""Rules, views and options in the kernel's terms."""

from __future__ import annotations

from array import array
from functools import lru_cache
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.cards import SKILLS, card_table
from volleysim.duel.fields import DuelFields
from volleysim.duel.readable.state import Gift, rolled
from volleysim.duel.roster import FACES, MAX_ROSTER, Player, X
from volleysim.duel.tables.numbering import (
    BOOK,
    CARD_KINDS,
    FAULT,
    NO_BLOCK,
    NO_SKILL,
    NOTHING,
    SUBSTITUTION,
    TABLE,
    Hand,
    packed,
    unpacked,
)
from volleysim.duel.view import Contest, Decision, Move, Option, Total, View

_PHASES = {decision: phase for phase, decision in enumerate(get_args(Decision))}
_CONTESTS = {contest: number for number, contest in enumerate((None, *get_args(Contest)))}
_NOTHING = int(NOTHING)
#: Where each of the table's fields starts, and the length of its rows, in cells.
_AT = {field: place[1] // 8 for field, place in (TABLE.fields or {}).items()}
_ROW = {field: TABLE[field].shape[-1] for field in ("court", "bench")}
# These two only run inside kernels, but their plain Python is as good here.
_packed, _unpacked = getattr(packed, "py_func", packed), getattr(unpacked, "py_func", unpacked)


class Encoding:
    """One game's book, and the translation of its views and options."""

    def __init__(self, game: DuelFields, gift: Gift | None = None) -> None:
        self.cards = (*game.roster, gift.guest) if gift and gift.guest else tuple(game.roster)
        self._numbers: dict[str | None, int] = {card.name: number for number, card in enumerate(self.cards)}
        self._numbers[None] = _NOTHING
        self._names = {number: name for name, number in self._numbers.items()}
        self.bonus_cards = card_table(game.deck, game.cards)
        self._moves = dict(enumerate(self.bonus_cards)) | {int(SUBSTITUTION): "substitution"}
        self._codes = {name: code for code, name in self._moves.items()}
        self._blank_table = array("q", bytes(TABLE.itemsize))
        _put(self._blank_table, _AT["partner"], [_NOTHING] * len(self.cards))
        self.books = np.zeros(1, BOOK)
        book = self.books[0]
        for field in (
            "target",
            "win_by",
            "start",
            "face_up",
            "team_size",
            "hand_size",
            "reroll_after",
            "side_out_draw",
        ):
            book[field] = getattr(game, field)
        book["players"], book["by_action"] = len(game.roster), game.turn_roll == "action"
        book["snake"], book["first_server"] = game.draft == "snake", game.first_serve == "second"
        book["kinds"] = len(self.bonus_cards)
        for code, (name, bonus) in enumerate(self.bonus_cards.items()):
            book["deck"][code] = game.deck.get(name, 0)
            if bonus:
                skills = [*map(SKILLS.index, bonus.skills)] or range(NO_SKILL + 1)
                book["fits"][int(bonus.side == "other"), skills] |= 1 << code
                book["amount"][code], book["draws"][code] = bonus.amount, bonus.draw
                book["on_other"][code] = bonus.side == "other"
        book["pile_size"] = size = sum(game.deck.values())
        book["pile"][:size] = np.repeat(np.arange(CARD_KINDS), book["deck"])
        for seat, team in enumerate(game.teams or ()):
            book["team_sizes"][seat] = len(team)
            book["teams"][seat, : len(team)] = [self._numbers[name] for name in team]
        book["guest_seat"] = gift.seat if gift and gift.guest else NOTHING
        book["extra_seat"], book["extra_card"] = (
            (gift.seat, self._codes[gift.card]) if gift and gift.card else (NOTHING, 0)
        )
        book["totals"][NOTHING] = [[NO_BLOCK if skill == "block" else FAULT] for skill in SKILLS]
        totals, serve_zones, hit_zones, set_zones = zip(*map(_rows, self.cards), strict=True)
        players = slice(len(self.cards))
        book["totals"][players, :, : FACES + 1], book["set_zones"][players, 1 : FACES + 1] = totals, set_zones
        book["serve_zones"][players], book["hit_zones"][players] = serve_zones, hit_zones

    def table(self, view: View) -> NDArray[np.void]:
        """What both teams can see, as an array of one record."""
        number, seat, ball = self._numbers.__getitem__, view.seat, view.ball
        teams = (view.other_team, view.team) if seat else (view.team, view.other_team)

        def seat_if(ours: bool) -> int:
            return seat if ours else 1 - seat

        fields: dict[str, Any] = {
            "phase": _PHASES[view.decision],
            "seat": seat,
            "server": seat_if(view.serving),
            "position": view.position or 0,
            "point_winner": _NOTHING if view.won_point is None else seat_if(view.won_point),
            "pending": self.code(view.pending),
            "no_ways": view.no_ways,
            "face_up_size": len(view.face_up),
            "face_down_size": len(view.face_down),
            "pile_size": view.pile_size,
        }
        if ball:
            fields |= {
                "attacker": seat_if(ball.ours),
                "contest": _CONTESTS[ball.contest],
                "origin": ball.origin or 0,
                "target": ball.target or 0,
                "passes": ball.passed,
                "digs": ball.digs,
            }
            if ball.contest:
                codes: dict[Total | None, int] = {X: FAULT, None: NO_BLOCK}
                fields["attack"], fields["defense"] = (codes.get(total, total) for total in (ball.attack, ball.defense))
            if ball.contest == "dig" and isinstance(ball.attack, int):
                fields["hit_total"] = ball.attack - teams[seat_if(ball.ours)].boost
        # A flat array of cells is several times faster to fill than a record's fields.
        cells = self._blank_table[:]
        for field, value in fields.items():
            cells[_AT[field]] = value
        for own, team in enumerate(teams):
            cells[_AT["score"] + own] = view.score if own == seat else view.other_score
            cells[_AT["setter"] + own] = number(team.setter)
            cells[_AT["roll"] + own] = team.roll or 0
            cells[_AT["boost"] + own] = team.boost
            cells[_AT["frozen"] + own] = team.frozen
            cells[_AT["substituted"] + own] = team.substituted
            cells[_AT["bench_size"] + own] = len(team.bench)
            _put(cells, _AT["court"] + own * _ROW["court"] + 1, [*map(number, team.court.values())])
            _put(cells, _AT["bench"] + own * _ROW["bench"], [*map(number, team.bench)])
            for player, partner in team.pairs.items():
                cells[_AT["partner"] + number(player)] = number(partner)
        for card in view.discards:
            cells[_AT["discards"] + self._codes[card]] += 1
        _put(cells, _AT["face_up"], [*map(number, view.face_up)])
        _put(cells, _AT["face_down"], [*map(number, view.face_down)])
        return np.frombuffer(cells, TABLE)

    def hand(self, view: View) -> Hand:
        return np.bincount([self._codes[card] for card in view.hand], minlength=CARD_KINDS)

    def code(self, option: Option) -> int:
        if isinstance(option, Move):
            return int(_packed(self._codes[option.name], self._numbers[option.player], self._numbers[option.other]))
        return option if isinstance(option, int) else self._numbers[option]

    def option(self, view: View, code: int) -> Option:
        if view.decision in ("serve", "set", "hit"):
            return int(code)
        if code == _NOTHING or view.decision in ("draft", "line_up", "setter", "replace"):
            return self._names[code]
        name, player, other = _unpacked(code)
        return Move(self._moves[name], self._names[player], self._names[other])


def _put(cells: array[int], start: int, values: list[int]) -> None:
    cells[start : start + len(values)] = array("q", values)


@lru_cache(maxsize=2 * MAX_ROSTER)
def _rows(card: Player) -> tuple[NDArray[np.int64], int, int, list[int]]:
    """Kept, because a study or a sweep packs the same cards hundreds of times."""
    totals = np.array([_totals(card, skill) for skill in SKILLS], np.int64)
    return totals, _bits(card.serve_zones), _bits(card.hit_zones), [*map(_bits, card.set_zones)]


def _totals(card: Player, skill: str) -> list[int]:
    """A middling total, and then the total on each face."""
    totals = [FAULT if (total := rolled(card, skill, face)) == X else total for face in range(1, FACES + 1)]
    return [sorted(totals)[FACES // 2 - 1], *totals]


def _bits(zones: tuple[int, ...]) -> int:
    return sum(1 << zone for zone in zones)
