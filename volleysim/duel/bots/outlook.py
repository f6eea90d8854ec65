"""Looking through a rally: who wins it for known Turn Rolls, if both pick their best zones and play no more cards."""

import numpy as np

from volleysim.core.compiled.fastdice import lowest_bit
from volleysim.core.compiled.jit import helper, inlined
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import AT_BLOCK, FAULT, NO_BLOCK, NOTHING, Book, Table
from volleysim.duel.tables.standing import across, judged, total_of

#: Chances are in thousandths.
SURE, EVEN = 1000, 500


@inlined
def face_ahead(table: Table, book: Book, seat: int) -> int:
    """The face that the team's next action will use: 0 if it is still to be rolled."""
    return 0 if book.by_action else int(table.roll[seat])


@inlined
def hitter_total(table: Table, book: Book, seat: int, origin: int, face: int) -> int:
    hitter = table.court[seat, origin]
    return FAULT if hitter == NOTHING else int(book.totals[hitter, code.HIT, face])


@inlined
def blocker_total(table: Table, book: Book, seat: int, origin: int, face: int) -> int:
    """The block that `seat` puts up against a hit from `origin`."""
    blocker = table.court[seat, across(origin)]
    return NO_BLOCK if blocker == NOTHING else int(book.totals[blocker, code.BLOCK, face])


@inlined
def passer_total(table: Table, book: Book, seat: int, position: int, face: int) -> int:
    passer = table.court[seat, position]
    return FAULT if passer == NOTHING else int(book.totals[passer, code.PASS, face])


@inlined
def lowest_zone(zones: int) -> int:
    return int(np.int64(lowest_bit(np.uint64(zones))))


@inlined
def weakest_pass(table: Table, book: Book, seat: int, zones: int, face: int) -> int:
    weakest = -FAULT
    while zones:
        weakest = min(weakest, passer_total(table, book, seat, lowest_zone(zones), face))
        zones &= zones - 1
    return weakest


@helper
def weakest_zone(table: Table, book: Book, zones: int) -> int:
    """Where the deciding team's serve or hit is least likely to be passed."""
    seat, other = table.seat, 1 - table.seat
    best, least = NOTHING, -2 * FAULT
    while zones:
        zone = lowest_zone(zones)
        zones &= zones - 1
        strength = passer_total(table, book, other, zone, face_ahead(table, book, other))
        if book.by_action:
            skill = code.SERVE if table.phase == code.SERVING else code.HIT
            ball = book.totals[table.court[seat, table.origin], skill, table.roll[seat]]
            for face in range(1, 7):
                strength += 1000 * (passer_total(table, book, other, zone, face) >= ball)
        if strength < least:
            best, least = zone, strength
    return best


@inlined
def landing(hit: int, block: int, dig: int, if_dug: int) -> int:
    """The hitter's chance."""
    if hit == FAULT or block > hit:
        return 0
    if block == hit:
        return EVEN
    return SURE if block == FAULT or dig < hit else if_dug


@helper
def _best_attack(table: Table, book: Book, seat: int, face: int, other_face: int) -> tuple[int, bool]:
    """The best chance among the attacks that end the point, and whether there is one that gets dug."""
    best, dug = 0, False
    origins = book.set_zones[table.setter[seat], face]
    while origins and best < SURE:
        origin = lowest_zone(origins)
        origins &= origins - 1
        hit = hitter_total(table, book, seat, origin, face)
        if hit != FAULT:
            block = blocker_total(table, book, 1 - seat, origin, other_face)
            dig = weakest_pass(table, book, 1 - seat, book.hit_zones[table.court[seat, origin]], other_face)
            chance = landing(hit, block, dig, NOTHING)
            best, dug = max(best, chance), dug or chance == NOTHING
    return best, dug


@helper
def chance_with_ball(table: Table, book: Book, seat: int, face: int, other_face: int) -> int:
    """The chance of the team that is about to set. With fixed rolls, a rally that comes back once never ends."""
    if book.by_action:
        return 600
    best, dug = _best_attack(table, book, seat, face, other_face)
    if dug and best < SURE:
        reply, dug_back = _best_attack(table, book, 1 - seat, other_face, face)
        return max(best, SURE - max(reply, EVEN * dug_back))
    return best


@inlined
def contest_outlook(table: Table, book: Book, face: int, boost: int) -> int:
    """The deciding team's chance to win the point, if this were its roll and this the sum of its boosts."""
    return outlook_with(table, book, face, boost, table.boost[1 - table.seat])


@helper
def outlook_with(table: Table, book: Book, face: int, boost: int, other_boost: int) -> int:
    seat, attacker, defender = table.seat, table.attacker, 1 - table.attacker
    own, other = (face, boost), (table.roll[1 - seat], other_boost)
    (attack_face, attack_boost), (defense_face, defense_boost) = (own, other) if seat == attacker else (other, own)
    attack = total_of(table, book, attacker, attack_face, attack_boost)
    attacker_loses, ending = judged(table.contest, attack, total_of(table, book, defender, defense_face, defense_boost))
    if ending != NOTHING:
        chance = EVEN if ending == code.ROLL_OFF else 0 if attacker_loses else SURE
    else:
        passed = _faces_that_dig(table, book, attack, defense_face) if table.contest == AT_BLOCK else 6
        chance = SURE
        if passed:
            chance -= passed * chance_with_ball(table, book, defender, defense_face, attack_face) // 6
    return chance if seat == attacker else SURE - chance


@inlined
def _faces_that_dig(table: Table, book: Book, hit: int, face: int) -> int:
    """In sixths, the chance that a hit past the block is dug."""
    defender = 1 - table.attacker
    if not book.by_action:
        return 6 * (passer_total(table, book, defender, table.target, face) >= hit)
    faces = 0
    for new_face in range(1, 7):
        faces += passer_total(table, book, defender, table.target, new_face) >= hit
    return faces
