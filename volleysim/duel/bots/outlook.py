"""Looking through a rally: who wins it for known Turn Rolls, if both pick their best zones and play no more cards."""

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import AT_BLOCK, FAULT, Book, OpenTable
from volleysim.duel.tables.standing import across, at, lowest, rolled, set_zones, total_of

#: Chances are in thousandths.
SURE, EVEN = 1000, 500


@inlined
def face_ahead(table: OpenTable, book: Book, seat: int) -> int:
    """The face that the team's next action will use: 0 if it is still to be rolled."""
    return 0 if book.by_action else int(table.roll[seat & 1])


@inlined
def hitter_total(table: OpenTable, book: Book, seat: int, origin: int, face: int) -> int:
    return rolled(book, at(table, seat, origin), code.HIT, face)


@inlined
def blocker_total(table: OpenTable, book: Book, seat: int, origin: int, face: int) -> int:
    """The block that `seat` puts up against a hit from `origin`."""
    return rolled(book, at(table, seat, across(origin)), code.BLOCK, face)


@inlined
def passer_total(table: OpenTable, book: Book, seat: int, position: int, face: int) -> int:
    return rolled(book, at(table, seat, position), code.PASS, face)


@inlined
def weakest_pass(table: OpenTable, book: Book, seat: int, zones: int, face: int) -> int:
    weakest = -FAULT
    while zones:
        weakest = min(weakest, passer_total(table, book, seat, lowest(zones), face))
        zones &= zones - 1
    return weakest


@inlined
def weakest_zone(table: OpenTable, book: Book, zones: int) -> int:
    """Where the deciding team's serve or hit is least likely to be passed. The lowest position wins a tie."""
    seat, other, least = table.seat, 1 - table.seat, -8 * FAULT
    while zones:
        zone = lowest(zones)
        zones &= zones - 1
        strength = passer_total(table, book, other, zone, face_ahead(table, book, other))
        if book.by_action:
            skill = code.SERVE if table.phase == code.SERVING else code.HIT
            ball = book.totals[table.court[seat, table.origin], skill, table.roll[seat]]
            strength += 1000 * _faces_that_pass(table, book, other, zone, ball)
        least = min(least, 8 * strength + zone)
    return least & 7


@helper
def _faces_that_pass(table: OpenTable, book: Book, seat: int, position: int, ball: int) -> int:
    faces = 0
    for face in range(1, 7):
        faces += passer_total(table, book, seat, position, face) >= ball
    return faces


@inlined
def landing(hit: int, block: int, dig: int) -> tuple[int, bool]:
    """The hitter's chance to end the point with this hit, and whether it is dug."""
    past = hit > block
    dug = past & (block != FAULT) & (dig >= hit)
    return SURE * (past ^ dug) + EVEN * ((hit == block) & (hit != FAULT)), dug


@helper
def _best_attack(table: OpenTable, book: Book, seat: int, face: int, other_face: int) -> tuple[int, bool]:
    """The best chance among the attacks that end the point, and whether there is one that gets dug."""
    best, any_dug = 0, False
    origins = set_zones(table, book, seat, face)
    while origins and best < SURE:
        origin = lowest(origins)
        origins &= origins - 1
        hit = hitter_total(table, book, seat, origin, face)
        block = blocker_total(table, book, 1 - seat, origin, other_face)
        dig = weakest_pass(table, book, 1 - seat, book.hit_zones[at(table, seat, origin)], other_face)
        chance, dug = landing(hit, block, dig)
        best, any_dug = max(best, chance), any_dug | dug
    return best, any_dug


@inlined
def chance_with_ball(table: OpenTable, book: Book, seat: int, face: int, other_face: int) -> int:
    """The chance of the team that is about to set. With fixed rolls, a rally that comes back once never ends."""
    if book.by_action:
        return 600
    best, dug = _best_attack(table, book, seat, face, other_face)
    if dug & (best < SURE):
        reply, dug_back = _best_attack(table, book, 1 - seat, other_face, face)
        return max(best, SURE - max(reply, EVEN * dug_back))
    return best


@inlined
def first_look(table: OpenTable, book: Book, face: int, own: int, other: int) -> tuple[int, int]:
    """The attacker's chance if the ball never came back, and in sixths the chance that it is passed or dug.

    The deciding team has this roll, and the two teams have these totals.
    """
    attack, defense = (own, other) if table.seat == table.attacker else (other, own)
    lands = attack != FAULT
    if table.contest != AT_BLOCK:
        return SURE * lands, 6 * (lands & (defense >= attack))
    defender = ~table.attacker & 1
    if book.by_action:
        digs = _faces_that_pass(table, book, defender, table.target, attack)
    else:
        digger_face = table.roll[defender] if table.seat == table.attacker else face
        digs = 6 * (passer_total(table, book, defender, table.target, digger_face) >= attack)
    past = attack > defense
    return EVEN * past + EVEN * (lands & (attack >= defense)), digs * (past & (defense != FAULT))


@inlined
def second_look(table: OpenTable, book: Book, face: int, first: tuple[int, int]) -> int:
    """From a first look, the deciding team's chance to win the point."""
    chance, passed = first
    if passed:
        chance -= _if_passed(table, book, face, passed)
    return chance if table.seat == table.attacker else SURE - chance


@helper
def _if_passed(table: OpenTable, book: Book, face: int, sixths: int) -> int:
    other_face = table.roll[~table.seat & 1]
    defense_face, attack_face = (other_face, face) if table.seat == table.attacker else (face, other_face)
    return sixths * chance_with_ball(table, book, table.attacker ^ 1, defense_face, attack_face) // 6


@helper
def outlook_with(table: OpenTable, book: Book, face: int, boost: int, other_boost: int) -> int:
    """The deciding team's chance to win the point, if this were its roll and these the sums of the boosts."""
    own = total_of(table, book, table.seat, face, boost)
    other = total_of(table, book, table.seat ^ 1, table.roll[~table.seat & 1], other_boost)
    return second_look(table, book, face, first_look(table, book, face, own, other))


@inlined
def contest_outlook(table: OpenTable, book: Book, face: int, boost: int) -> int:
    return outlook_with(table, book, face, boost, table.boost[1 - table.seat])
