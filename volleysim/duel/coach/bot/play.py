"""What Python calls: whole matches with a coach in one seat or both, and one decision of a coach."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.compiled.jit import helper, inlined, kernel
from volleysim.core.records import ALL_ENDED, Records, close_drama, note_score
from volleysim.duel.bots.selection import best_setter
from volleysim.duel.bots.tactician import may_gain
from volleysim.duel.coach.bot.cards import best_answer, best_card, price
from volleysim.duel.coach.bot.changes import best_replacement, best_substitution
from volleysim.duel.coach.bot.plans import best_swap, plan_pairs
from volleysim.duel.coach.bot.runs import AS_SETTER, Duos, Playbook
from volleysim.duel.coach.bot.team import best_pick, best_starter
from volleysim.duel.kernel.play import begin_match, play_on, write_record
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, UNASKED, Book, Hand, OpenTable, World, packed

#: The coach's decisions. The zones of a serve, a set and a hit are left to the tactician's look through the rally.
PHASES = (code.DRAFT, code.LINE_UP, code.SETTER, code.BETWEEN, code.CONTEST, code.ANSWER, code.REPLACE)


@kernel
def play_coached(
    books: NDArray[np.void],
    bots: NDArray[np.void],
    tables: NDArray[np.void],
    worlds: NDArray[np.void],
    keys: NDArray[np.uint64],
    matches: NDArray[np.int64],
    records: Records,
    drama: bool,
    playbooks: NDArray[np.void],
    duos: NDArray[np.void],
    points: NDArray[np.void],
    drafts: NDArray[np.void],
    hands: NDArray[np.int16],
) -> int:
    """`play_matches` for seats that hand decisions over. The last three arrays take notes, unless they are empty."""
    notes = points, drafts, hands
    return _play_all(books[0], bots, tables[0], worlds[0], keys, matches, records, drama, playbooks, duos, notes)


@helper
def _play_all(
    book: Book,
    bots: NDArray[np.void],
    table: OpenTable,
    world: World,
    keys: NDArray[np.uint64],
    matches: NDArray[np.int64],
    records: Records,
    drama: bool,
    playbooks: NDArray[np.void],
    duos: NDArray[np.void],
    notes: tuple[NDArray[np.void], NDArray[np.void], NDArray[np.int16]],
) -> int:
    """Apart from the kernel, where every array that is handed on would cost an atomic reference count."""
    (points, drafts, hands), noted = notes, 0
    limit, noting = book.target + code.MAX_EXTRA_POINTS, len(drafts) > 0
    for row in range(len(records)):
        begin_match(table, world, book, keys, matches[row])
        for seat in range(2):
            _forget(playbooks[seat], book)
        option, until, dealt = UNASKED, 0, False
        while True:
            if world.points == until or table.phase == code.OVER:
                if drama:
                    note_score(records, row, table.score[0], table.score[1], book.target)
                if noting and dealt and noted < len(points):
                    _note_point(points[noted], table, world)
                    noted += 1
                if table.phase == code.OVER:
                    break
                if world.points == limit:
                    return row
                until, option = world.points + 1 if drama or noting else limit, UNASKED
            else:
                seat = table.seat & 1
                option = _choice(table, world.hands[seat], book, playbooks[seat], duos[seat & (len(duos) > 1)])
                if noting and table.phase == code.DRAFT:
                    _note_pick(drafts[row], table, option)
            play_on(table, world, book, bots, until, option)
            if noting and not dealt and table.phase > code.SETTER:
                dealt = True
                _note_teams(drafts[row], hands[row], table, world)
        if drama:
            close_drama(records, row)
        write_record(records, row, table, world, book)
    return ALL_ENDED


@kernel
def decide_coached(
    tables: NDArray[np.void], hand: Hand, books: NDArray[np.void], playbooks: NDArray[np.void], duos: Duos
) -> int:
    return _choice(tables[0], hand, books[0], playbooks[0], duos)


@inlined
def _forget(playbook: Playbook, book: Book) -> None:
    """Clear the coach's memory of the last match, to what `playbook_of` gives."""
    playbook.planned, playbook.turn = 0, NOTHING
    for player in range(book.players + 1):
        playbook.intended[player] = NOTHING


@inlined
def _choice(table: OpenTable, hand: Hand, book: Book, playbook: Playbook, duos: Duos) -> int:
    phase = table.phase
    if phase == code.CONTEST:
        is_worth_a_thought = hand[code.OUCH] or may_gain(table, hand, book)
        return best_card(table, hand, book, playbook, duos) if is_worth_a_thought else NOTHING
    if phase == code.BETWEEN:
        return _best_change(table, hand, book, playbook, duos)
    if phase == code.ANSWER:
        return best_answer(table, hand, book, playbook, duos)
    if phase == code.DRAFT:
        return best_pick(table, playbook)
    if phase == code.LINE_UP:
        return best_starter(table, book, playbook, duos)
    if phase == code.SETTER:
        _keep_line_up_plan(table, playbook)
        return best_setter(table, playbook.setter_worth)
    return best_replacement(table, playbook, duos)


@inlined
def _team(table: OpenTable) -> int:
    """A number that changes when the deciding team gains or loses a player. 0 and 1 are for the line-up."""
    return int(2 + table.bench_size[table.seat & 1] + (table.discards[code.FREE_AGENT] << 10))


@inlined
def _turn(table: OpenTable) -> int:
    """A number that changes with each turn of serving."""
    return int(2 * table.score[~table.server & 1] + table.server)


@helper
def _keep_line_up_plan(table: OpenTable, playbook: Playbook) -> None:
    """The second seat has planned with the other court in sight, so its plan stands if it has been followed."""
    followed = table.seat == 1 and playbook.planned == 1
    for slot in range(6):
        followed &= table.court[1, slot + 1] == playbook.cells[slot]
    if followed:
        playbook.planned, playbook.turn, playbook.content_with = _team(table), _turn(table), NOTHING


@inlined
def _best_change(table: OpenTable, hand: Hand, book: Book, playbook: Playbook, duos: Duos) -> int:
    """Ouch is kept for a contest, where it wins a point as well."""
    if hand[code.FREE_AGENT] and table.face_up_size + table.face_down_size:
        return packed(code.FREE_AGENT, best_pick(table, playbook), NOTHING)
    if table.substituted[table.seat] or not (table.bench_size[table.seat] or hand[code.SWAP]):
        return NOTHING
    # A plan stands until the team gains or loses a player, or there is a Swap to weigh as a turn of serving begins.
    team, turn, server = _team(table), _turn(table), table.court[table.server & 1, 1]
    stale = team != playbook.planned
    if turn != playbook.turn:
        playbook.turn, playbook.content_with = turn, NOTHING
        stale |= hand[code.SWAP] > 0 and table.seat == table.server
    if stale:
        playbook.planned = team
        plan_pairs(table, book, playbook, duos, hand[code.SWAP] > 0)
        if hand[code.SWAP]:
            move = best_swap(table, playbook, duos, price(table, hand, book, playbook, code.SWAP))
            if move != NOTHING:
                return move
    elif server == playbook.content_with:  # It wanted no change against this server at the last break.
        return NOTHING
    move = best_substitution(table, book, playbook, duos)
    playbook.content_with = server if move == NOTHING else NOTHING
    return move


# Notes for training and for the draft study. `practice.py` has their records.


@helper
def _note_pick(draft: NDArray[np.void], table: OpenTable, player: int) -> None:
    for slot in range(table.face_up_size):
        draft[table.face_up[slot]].face_up = 1
    if player != NOTHING:
        draft[player].pick = table.bench_size[0] + table.bench_size[1] + 1


@helper
def _note_teams(draft: NDArray[np.void], hands: NDArray[np.int16], table: OpenTable, world: World) -> None:
    for seat in range(2):
        for position in range(1, 7):
            if table.court[seat, position] != NOTHING:
                draft[table.court[seat, position]].side = 1 - 2 * seat
        for slot in range(table.bench_size[seat]):
            draft[table.bench[seat, slot]].side = 1 - 2 * seat
    for card in range(len(hands)):
        hands[card] = world.hands[0, card] - world.hands[1, card]


@helper
def _note_point(point: Any, table: OpenTable, world: World) -> None:
    for serving in range(2):
        seat = table.server if serving else 1 - table.server
        point.courts[serving, AS_SETTER] = table.setter[seat]
        for position in range(1, 7):
            point.courts[serving, position] = table.court[seat, position]
    point.number, point.side_out = world.points, table.point_winner != table.server
