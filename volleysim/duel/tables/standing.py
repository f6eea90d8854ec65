"""What anyone can read off the kernel's table: who is in the contest, and how it stands.

The processor cannot predict a branch on a roll, so those are written as arithmetic, here and in the bots.
Numba tests each index for a minus sign unless a mask such as `& 7` rules that out, hence `at` and `rolled`.
"""

import numpy as np

from volleysim.compiled.fastdice import lowest_bit
from volleysim.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import AT_BLOCK, AT_DIG, AT_SERVE, FAULT, NO_BLOCK, NOTHING, SLOTS, Book, OpenTable

#: Axes: contest; whether the attack is an X, or else the defense is, or it is lower, equal or higher.
_ENDINGS = np.array(
    [
        [NOTHING] * 5,
        [code.SERVE_FAULT, code.PASS_FAULT, code.ACE, NOTHING, NOTHING],
        [code.HIT_FAULT, code.BLOCK_FAULT, NOTHING, code.ROLL_OFF, code.ROOF],
        [code.HIT_FAULT, code.PASS_FAULT, code.KILL, NOTHING, NOTHING],
    ]
)


@inlined
def lowest(bits: int) -> int:
    """The lowest member of a set of positions or cards."""
    return int(np.int64(lowest_bit(np.uint64(bits))))


@inlined
def at(table: OpenTable, seat: int, position: int) -> int:
    """The player in a position, as an index. A hole has the last slot."""
    return int(table.court[seat & 1, position & 7] & SLOTS - 1)


@inlined
def rolled(book: Book, player: int, skill: int, face: int) -> int:
    return int(book.totals[player & SLOTS - 1, skill & 3, face & 7])


@inlined
def boosted(total: int, boost: int) -> int:
    return total + boost if total > NO_BLOCK else total


@inlined
def across(origin: int) -> int:
    """The blocker's position: one hexadecimal digit for each position, 1 lowest."""
    return 0x3223440 >> 4 * origin & 0xF


@inlined
def zones(table: OpenTable, book: Book) -> int:
    """The positions that the server, setter or hitter may pick, as bits."""
    seat = table.seat & 1
    if table.phase == code.SETTING:
        return set_zones(table, book, seat, table.roll[seat])
    player = at(table, seat, table.origin)
    return int(book.serve_zones[player] if table.phase == code.SERVING else book.hit_zones[player])


@inlined
def set_zones(table: OpenTable, book: Book, seat: int, face: int) -> int:
    return int(book.set_zones[table.setter[seat & 1] & SLOTS - 1, face & 7])


@inlined
def skill_of(table: OpenTable, seat: int) -> int:
    if seat == table.attacker:
        return code.SERVE if table.contest == AT_SERVE else code.HIT
    return code.BLOCK if table.contest == AT_BLOCK else code.PASS


@inlined
def player_of(table: OpenTable, seat: int) -> int:
    """The team's player in the contest."""
    if seat == table.attacker:
        position = table.origin
    else:
        position = across(table.origin) if table.contest == AT_BLOCK else table.target
    return int(table.court[seat & 1, position & 7])


@inlined
def fitting_cards(table: OpenTable, book: Book) -> int:
    """As bits, the boosts and the designer's cards that the deciding team may play in this contest."""
    own, other = skill_of(table, table.seat), skill_of(table, 1 - table.seat)
    if table.contest == AT_BLOCK and player_of(table, 1 - table.attacker) == NOTHING:
        own, other = (code.HIT, code.NO_SKILL) if table.seat == table.attacker else (code.NO_SKILL, code.HIT)
    return int(book.fits[0, own] | book.fits[1, other])


@inlined
def playable(table: OpenTable, book: Book, card: int) -> bool:
    return bool(fitting_cards(table, book) >> card & 1)


@inlined
def on_the_ball(table: OpenTable, seat: int) -> int:
    """The team's player whose injury would lose the point at once, or NOTHING."""
    spared = AT_DIG if seat == table.attacker else AT_BLOCK
    return NOTHING if table.contest == spared else player_of(table, seat)


@inlined
def total_of(table: OpenTable, book: Book, seat: int, face: int, boost: int) -> int:
    """The team's total in the contest, if this were its roll and this the sum of its boosts."""
    if table.contest == AT_DIG and seat == table.attacker:
        return int(table.hit_total + boost)
    return boosted(rolled(book, player_of(table, seat), skill_of(table, seat), face), boost)


@inlined
def judged(contest: int, attack: int, defense: int) -> tuple[bool, int]:
    """Whether the attacker stands to lose the contest, and how the point would end: NOTHING if the ball goes on."""
    case = (attack != FAULT) * (1 + (defense != FAULT) * (1 + (defense >= attack) + (defense > attack)))
    return defense >= attack, _ENDINGS[contest & 3, case]


@inlined
def add_up(table: OpenTable, book: Book) -> None:
    """Work out the contest's two totals, as it opens and after each card."""
    attacker, defender = table.attacker, table.attacker ^ 1
    attack = total_of(table, book, attacker, table.roll[attacker & 1], table.boost[attacker & 1])
    table.defense = total_of(table, book, defender, table.roll[defender & 1], table.boost[defender & 1])
    table.attack = attack


@inlined
def totals(table: OpenTable) -> tuple[int, int]:
    """The deciding team's total in the contest, and the other's."""
    return (table.attack, table.defense) if table.seat == table.attacker else (table.defense, table.attack)


@inlined
def verdict(table: OpenTable, book: Book) -> tuple[int, int]:
    """The seat that stands to lose the contest as it is, and how the point would end."""
    attacker_loses, ending = judged(table.contest, table.attack, table.defense)
    return (table.attacker ^ 1 ^ attacker_loses) & 1, ending


@helper
def can_be_injured(table: OpenTable, seat: int) -> bool:
    """Whether the team would still have six players."""
    players = table.bench_size[seat]
    for position in range(1, 7):
        players += table.court[seat, position] != NOTHING
    return bool(players > 6)


@inlined
def may_substitute(table: OpenTable, leaving: int, entering: int) -> bool:
    partner = table.partner[leaving]
    return bool(partner == entering or (partner == NOTHING and table.partner[entering] == NOTHING))
