"""What anyone can read off the kernel's table: who is in the contest, and how it stands."""

from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import AT_BLOCK, AT_DIG, AT_SERVE, FAULT, NO_BLOCK, NOTHING, Book, Table


@inlined
def across(origin: int) -> int:
    """The blocker's position: one hexadecimal digit for each position, 1 lowest."""
    return 0x3223440 >> 4 * origin & 0xF


@inlined
def zones(table: Table, book: Book) -> int:
    """The positions that the server, setter or hitter may pick, as bits."""
    seat = table.seat
    if table.phase == code.SETTING:
        return int(book.set_zones[table.setter[seat], table.roll[seat]])
    player = table.court[seat, table.origin]
    return int(book.serve_zones[player] if table.phase == code.SERVING else book.hit_zones[player])


@inlined
def skill_of(table: Table, seat: int) -> int:
    if seat == table.attacker:
        return code.SERVE if table.contest == AT_SERVE else code.HIT
    return code.BLOCK if table.contest == AT_BLOCK else code.PASS


@inlined
def player_of(table: Table, seat: int) -> int:
    """The team's player in the contest."""
    if seat == table.attacker:
        position = table.origin
    else:
        position = across(table.origin) if table.contest == AT_BLOCK else table.target
    return int(table.court[seat, position])


@inlined
def playable(table: Table, book: Book, card: int) -> bool:
    """Whether this is a boost or a designer's card, and fits the contest for the deciding team."""
    seat = table.seat ^ book.on_other[card]
    skill = skill_of(table, seat)
    is_hole = skill == code.BLOCK and player_of(table, seat) == NOTHING
    return bool(book.skills[card] & (code.ANY_CONTEST | (0 if is_hole else 1 << skill)))


@inlined
def on_the_ball(table: Table, seat: int) -> int:
    """The team's player whose injury would lose the point at once, or NOTHING."""
    spared = AT_DIG if seat == table.attacker else AT_BLOCK
    return NOTHING if table.contest == spared else player_of(table, seat)


@inlined
def total_of(table: Table, book: Book, seat: int, face: int, boost: int) -> int:
    """The team's total in the contest, if this were its roll and this the sum of its boosts."""
    if table.contest == AT_DIG and seat == table.attacker:
        return int(table.hit_total + boost)
    player = player_of(table, seat)
    if player == NOTHING:
        return NO_BLOCK
    total = book.totals[player, skill_of(table, seat), face]
    return FAULT if total == FAULT else int(total + boost)


@inlined
def judged(contest: int, attack: int, defense: int) -> tuple[bool, int]:
    """Whether the attacker stands to lose the contest, and how the point would end: NOTHING if the ball goes on."""
    if attack == FAULT:
        return True, code.SERVE_FAULT if contest == AT_SERVE else code.HIT_FAULT
    if defense == FAULT:
        return False, code.BLOCK_FAULT if contest == AT_BLOCK else code.PASS_FAULT
    if contest == AT_BLOCK:
        if attack > defense:
            return False, NOTHING
        return True, code.ROOF if defense > attack else code.ROLL_OFF
    if defense < attack:
        return False, code.ACE if contest == AT_SERVE else code.KILL
    return True, NOTHING


@helper
def verdict(table: Table, book: Book) -> tuple[int, int]:
    """The seat that stands to lose the contest as it is, and how the point would end."""
    attacker, defender = table.attacker, 1 - table.attacker
    attack = total_of(table, book, attacker, table.roll[attacker], table.boost[attacker])
    defense = total_of(table, book, defender, table.roll[defender], table.boost[defender])
    attacker_loses, ending = judged(table.contest, attack, defense)
    return attacker if attacker_loses else defender, ending


@helper
def can_be_injured(table: Table, seat: int) -> bool:
    """Whether the team would still have six players."""
    players = table.bench_size[seat]
    for position in range(1, 7):
        players += table.court[seat, position] != NOTHING
    return bool(players > 6)


@inlined
def may_substitute(table: Table, leaving: int, entering: int) -> bool:
    partner = table.partner[leaving]
    return bool(partner == entering or (partner == NOTHING and table.partner[entering] == NOTHING))
