"""The coach's bonus cards. A card is played when it gains more than it is worth in the hand.

The gain depends on the stake: a point that ends a great server's run is worth several ordinary ones.
"""

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.bots.outlook import SURE, first_look, outlook_with, second_look
from volleysim.duel.bots.prices import MOST_BOOST, boosts_held, points_left
from volleysim.duel.coach.bot.changes import share_ahead, swap_gain
from volleysim.duel.coach.bot.runs import Duos, Playbook, run_of
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import NOTHING, Book, Hand, OpenTable, packed, unpacked
from volleysim.duel.tables.standing import (
    boosted,
    can_be_injured,
    on_the_ball,
    playable,
    skill_of,
    total_of,
    totals,
    verdict,
)


@inlined
def price(table: OpenTable, hand: Hand, book: Book, playbook: Playbook, card: int) -> float:
    """What a card is worth in the hand: less as the match runs out, and less for each further copy."""
    left = points_left(table, book)
    return float(playbook.prices[card] * left / (left + playbook.lull + playbook.glut * max(hand[card] - 1, 0)))


@helper
def _stake(table: OpenTable, book: Book, playbook: Playbook, duos: Duos) -> float:
    """The lead that hangs on this point: the point itself, and the rest of the server's run."""
    server = table.court[table.server, 1]
    if server == NOTHING:
        return 1.0
    room = max(book.target - table.score[table.server], 0) + book.win_by - 1
    return float(1 + playbook.nerve * min(run_of(table, book, playbook, duos, server) - 1, room))


@inlined
def _chance(table: OpenTable, book: Book) -> float:
    """The deciding team's chance to win the point as the contest stands."""
    return _chance_with(table, book, table.roll[table.seat & 1], *totals(table))


@inlined
def _chance_with(table: OpenTable, book: Book, face: int, own: int, other: int) -> float:
    return second_look(table, book, face, first_look(table, book, face, own, other)) * (1 / SURE)


@helper
def _chance_if_added(table: OpenTable, book: Book, seat: int, amount: int) -> float:
    """The deciding team's chance to win the point, if `amount` were added to that seat's total."""
    own, boost, other_boost = amount * (seat == table.seat), table.boost[table.seat], table.boost[1 - table.seat]
    return outlook_with(table, book, table.roll[table.seat], boost + own, other_boost + amount - own) * (1 / SURE)


@helper
def _chance_if_rolled(table: OpenTable, book: Book, seat: int, now: float, least: float) -> float:
    """The same after a new roll for that seat. Once it is plainly no more than `least`, it need not be exact."""
    seat &= 1
    rolled, chances, (own, other) = table.roll[seat], 5 + now, totals(table)
    for face in range(1, 7):
        if face != rolled and chances > 6 * least:
            table.roll[seat] = face
            total = total_of(table, book, seat, face, table.boost[seat])
            pair = (total, other) if seat == table.seat else (own, total)
            chances -= 1 - _chance_with(table, book, table.roll[table.seat & 1], *pair)
    table.roll[seat] = rolled
    return chances / 6


@helper
def best_card(table: OpenTable, hand: Hand, book: Book, playbook: Playbook, duos: Duos) -> int:
    seat, other, now = table.seat, 1 - table.seat, _chance(table, book)
    if now == 1 and not hand[code.OUCH] and book.kinds == code.FIRST_NEW:
        return NOTHING
    stake = _stake(table, book, playbook, duos)
    best, most = _best_boost(table, hand, book, playbook, now, stake)
    # A new roll can wait until the serve has been passed, and by then the opponent has picked its zones.
    if hand[code.ROLL_AGAIN]:
        least = now + (price(table, hand, book, playbook, code.ROLL_AGAIN) + most) / stake
        if least < 1 and (table.contest != code.AT_SERVE or verdict(table, book)[1] != NOTHING):
            gain = stake * (_chance_if_rolled(table, book, seat, now, least) - least)
            if gain > 0:
                best, most = code.ROLL_AGAIN, most + gain
    can_freeze = hand[code.FREEZE] > 0 and not table.frozen[other]
    if hand[code.OUCH]:
        share = 1.0 if can_freeze or table.frozen[other] else playbook.daring
        victim = _best_victim(table, hand, book, playbook, stake * (1 - now), share, most)
        if victim != NOTHING and can_be_injured(table, other):
            return code.FREEZE if can_freeze else packed(code.OUCH, victim, NOTHING)
    if best == NOTHING or not can_freeze or now == 1 or (best >= code.FIRST_NEW and book.amount[best] == 0):
        return best
    # Freeze first, so that the card cannot be answered. The last one is dearer while an Ouch waits for it.
    cost = price(table, hand, book, playbook, code.FREEZE)
    cost *= playbook.escort if hand[code.FREEZE] == 1 and hand[code.OUCH] else 1.0
    return code.FREEZE if stake > cost else best


@inlined
def _best_victim(
    table: OpenTable, hand: Hand, book: Book, playbook: Playbook, point: float, share: float, least: float
) -> int:
    """The player on the ball, which gains `point` too, unless a better one is worth the wait. `share` of it lands."""
    other, left, victim = 1 - table.seat, points_left(table, book), on_the_ball(table, 1 - table.seat)
    if victim == NOTHING or victim == table.setter[other]:
        return NOTHING
    gain = share * (point + playbook.harm[victim] * left) - price(table, hand, book, playbook, code.OUCH)
    if gain <= least:
        return NOTHING
    worst = 0.0
    for place in range(-6, table.bench_size[other]):
        player = table.court[other, -place] if place < 0 else table.bench[other, place]
        if player != NOTHING and player != table.setter[other]:
            worst = max(worst, playbook.harm[player])
    wait = playbook.patience * (worst - playbook.harm[victim]) * left / hand[code.OUCH]
    return victim if gain - wait > least else NOTHING


@inlined
def _best_boost(
    table: OpenTable, hand: Hand, book: Book, playbook: Playbook, now: float, stake: float
) -> tuple[int, float]:
    """The first card of the boosts, or the copies of a designer's card, that gain most, and that gain."""
    best, most, skill = NOTHING, 0.0, skill_of(table, table.seat)
    (own, other), face = totals(table), table.roll[table.seat & 1]
    helped = boosted(own, hand[skill] + 2 * hand[skill + code.DOUBLE])
    may_turn = first_look(table, book, face, helped, other) != first_look(table, book, face, own, other)
    if may_turn and now < 1 and boosts_held(table, hand):
        for doubles in range(min(hand[skill + code.DOUBLE], 2) + 1):
            for singles in range(doubles == 0, min(hand[skill], 2) + 1):
                cost = singles * price(table, hand, book, playbook, skill)
                cost += doubles * price(table, hand, book, playbook, skill + code.DOUBLE)
                if stake * (1 - now) - cost > most:
                    gain = stake * (_chance_if_added(table, book, table.seat, singles + 2 * doubles) - now) - cost
                    if gain > most:
                        best, most = skill + code.DOUBLE * (doubles > 0), gain
    for card in range(code.FIRST_NEW, book.kinds):
        if hand[card] and playable(table, book, card):
            # The draw comes whenever the card is played, so only a little is gained by having it sooner.
            cost = price(table, hand, book, playbook, card) - _drawn(table, book, playbook, card) / 8
            for copies in range(1, min(hand[card], MOST_BOOST) + 1):
                after = _chance_if_added(table, book, table.seat ^ book.on_other[card], copies * book.amount[card])
                if stake * (after - now) - copies * cost > most:
                    best, most = card, stake * (after - now) - copies * cost
    return best, most


@inlined
def _drawn(table: OpenTable, book: Book, playbook: Playbook, card: int) -> float:
    return float(min(book.draws[card], table.pile_size) * playbook.draw_price)


@helper
def best_answer(table: OpenTable, hand: Hand, book: Book, playbook: Playbook, duos: Duos) -> int:
    """No Way, if the pending card swings more than a No Way is worth."""
    card, player, other = unpacked(table.pending)
    if card == code.OUCH or card == code.FREE_AGENT:
        return code.NO_WAY if card == code.OUCH else NOTHING
    ours = table.no_ways & 1
    owner = table.seat ^ ours ^ 1
    if card == code.SWAP:
        swing = playbook.suspicion + playbook.spite * swap_gain(table, playbook, duos, owner, player, other)
        swing *= share_ahead(table, book, playbook)
    elif card == code.FREEZE:
        share = playbook.insistence if ours else playbook.thaw * (hand[code.NO_WAY] - 1)
        swing = share * _stake(table, book, playbook, duos)
    else:
        now = _chance(table, book)
        if card == code.ROLL_AGAIN:
            after = _chance_if_rolled(table, book, owner, now, -1.0)
        else:
            after = _chance_if_added(table, book, owner ^ book.on_other[card], book.amount[card])
        swing = (after - now) * (2 * ours - 1) * _stake(table, book, playbook, duos)
        swing += _drawn(table, book, playbook, card) * share_ahead(table, book, playbook)
    cost = price(table, hand, book, playbook, code.NO_WAY)
    if hand[code.NO_WAY] == 1 and book.deck[code.OUCH] > table.discards[code.OUCH] + hand[code.OUCH]:
        cost *= playbook.vigil
    return code.NO_WAY if swing > cost else NOTHING
