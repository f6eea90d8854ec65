"""The `tactician` bot in a rally. `selection` has its choices of players. Values are in thousandths of a point."""

from volleysim.compiled.jit import helper, inlined
from volleysim.duel.bots.new_cards import best_new_card, price_to_lift_a_hit, stake_of
from volleysim.duel.bots.outlook import (
    EVEN,
    SURE,
    blocker_total,
    chance_with_ball,
    contest_outlook,
    face_ahead,
    first_look,
    hitter_total,
    landing,
    second_look,
    weakest_pass,
    weakest_zone,
)
from volleysim.duel.bots.prices import MOST_BOOST, boost_for, boosts_held, points_left, price
from volleysim.duel.bots.selection import best_for_position, best_pick, best_setter
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import FAULT, NOTHING, Book, Bot, Hand, OpenTable, packed, unpacked
from volleysim.duel.tables.standing import (
    at,
    boosted,
    can_be_injured,
    lowest,
    on_the_ball,
    skill_of,
    total_of,
    totals,
    zones,
)


@inlined
def tactician(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    """Any decision but a break's, which is `selection.best_change`."""
    phase = table.phase
    if phase == code.CONTEST:
        return _best_card(table, hand, book, bot) if may_gain(table, hand, book) else NOTHING
    if phase == code.SERVING or phase == code.HITTING:
        return weakest_zone(table, book, zones(table, book))
    if phase == code.SETTING:
        return _best_set(table, hand, book, bot)
    if phase == code.ANSWER:
        return _answer(table, hand, book, bot)
    if phase == code.DRAFT:
        return best_pick(table, bot)
    return best_setter(table, bot.setting) if phase == code.SETTER else best_for_position(table, bot)


@inlined
def _best_set(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    seat, other, origins = table.seat & 1, ~table.seat & 1, zones(table, book)
    best, most, if_dug = lowest(origins), -SURE, NOTHING
    if origins & (origins - 1) == 0:
        return best
    face, other_face = face_ahead(table, book, seat), face_ahead(table, book, other)
    while origins:
        origin = lowest(origins)
        origins &= origins - 1
        hit = hitter_total(table, book, seat, origin, face)
        if hit == FAULT:
            # Only a Roll Again can save an X, and nothing saves a hole.
            value = -SURE if table.court[seat, origin] == NOTHING else -EVEN
        else:
            block = blocker_total(table, book, other, origin, other_face)
            dig = weakest_pass(table, book, other, book.hit_zones[at(table, seat, origin)], other_face)
            value, dug = landing(hit, block, dig)
            if dug:
                if if_dug == NOTHING:
                    if_dug = SURE - chance_with_ball(table, book, other, other_face, face)
                value = if_dug
            margin = 3 if block == FAULT else hit - max(block, dig)
            if -MOST_BOOST < margin <= 0 and not table.frozen[seat]:
                value = max(value, SURE - boost_for(table, hand, book, bot, code.HIT, 1 - margin)[1])
            if book.kinds > code.FIRST_NEW and margin <= 0 and not table.frozen[seat]:
                value = max(value, SURE - price_to_lift_a_hit(table, hand, book, bot, 1 - margin))
            # A wider margin takes more of their boosts to overturn.
            value += 30 * max(min(margin, 3), -3)
        if value > most:
            best, most = origin, value
    return best


@inlined
def may_gain(table: OpenTable, hand: Hand, book: Book) -> bool:
    """Whether any card is worth a thought. At most contests none is, and thinking is the costly part."""
    if book.kinds > code.FIRST_NEW or (hand[code.FREEZE] and points_left(table, book) < 3):
        return True
    (own, other), attacks = totals(table), table.seat == table.attacker
    if table.contest != code.AT_SERVE:
        face = table.roll[table.seat & 1]
        stands = first_look(table, book, face, own, other)
        if (stands[1] == 0) & (stands[0] == SURE * attacks):
            return False
        at_most = first_look(table, book, face, boosted(own, boosts_held(table, hand)), other)
        return bool((at_most != stands) | hand[code.ROLL_AGAIN] | hand[code.OUCH])
    # The same for a serve, which is half of all contests, in fewer steps.
    if attacks:
        faults = (own == FAULT) * hand[code.ROLL_AGAIN]
        return own <= other and bool((boosted(own, boosts_held(table, hand)) > other) | faults | hand[code.OUCH])
    if own >= other:
        return bool(hand[code.OUCH])
    return bool((boosted(own, boosts_held(table, hand)) >= other) | hand[code.ROLL_AGAIN] | hand[code.OUCH])


@inlined
def _may_roll(table: OpenTable, hand: Hand, stands: tuple[int, int]) -> bool:
    """A new roll can wait until the serve has been passed, and by then the opponent has picked its zones."""
    return bool((hand[code.ROLL_AGAIN] > 0) & ((table.contest != code.AT_SERVE) | (stands[1] == 0)))


@helper
def _best_card(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    seat, other = table.seat & 1, ~table.seat & 1
    face, (own, theirs) = table.roll[seat], totals(table)
    stands = first_look(table, book, face, own, theirs)
    now, can_freeze = second_look(table, book, face, stands), hand[code.FREEZE] and not table.frozen[other]
    new, most, for_the_point = NOTHING, 0, False
    if book.kinds > code.FIRST_NEW:
        new, most, for_the_point = best_new_card(table, hand, book, bot, now)
    if now == SURE:
        return code.FREEZE if can_freeze and points_left(table, book) < 3 else new
    best = new
    for need in range(1, boosts_held(table, hand) + 1):
        look = first_look(table, book, face, boosted(own, need), theirs)
        if look != stands:
            card, cost = boost_for(table, hand, book, bot, skill_of(table, seat), need)
            gain = second_look(table, book, face, look) - now - cost
            if gain > most:
                best, most = card, gain
    if _may_roll(table, hand, stands):
        # Each face counts as a sure point until it is looked at, and it stops once the sum is too low to pay.
        chances, cost = 5 * SURE + now, price(table, book, bot, code.ROLL_AGAIN)
        enough = 6 * (most + now + cost + 1)
        for new_face in range(1, 7):
            if chances < enough:
                break
            if new_face != face:
                total = total_of(table, book, table.seat, new_face, table.boost[seat])
                chances -= SURE - second_look(table, book, new_face, first_look(table, book, new_face, total, theirs))
        if chances >= enough:
            best, most = code.ROLL_AGAIN, chances // 6 - now - cost
    victim = on_the_ball(table, other) if hand[code.OUCH] else NOTHING
    if victim != NOTHING and victim != table.setter[other] and can_be_injured(table, other):
        gain = SURE - now + _harm(table, book, bot, other, victim) - price(table, book, bot, code.OUCH)
        if gain > most:
            best = packed(code.OUCH, victim, NOTHING)
    # Freeze first, so that the card that matters cannot be answered.
    return code.FREEZE if can_freeze and best != NOTHING and (best != new or for_the_point) else best


@helper
def _harm(table: OpenTable, book: Book, bot: Bot, seat: int, victim: int) -> int:
    """What losing a player costs a team over the rest of the match."""
    reserve = 0
    for slot in range(table.bench_size[seat]):
        reserve += bot.rating[table.bench[seat, slot]]
    loss = max(bot.rating[victim] - reserve // max(table.bench_size[seat], 1), 0)
    return int(loss * points_left(table, book) * bot.injury // 1000)


@helper
def _answer(table: OpenTable, hand: Hand, book: Book, bot: Bot) -> int:
    """No Way answers an Ouch, and any card that swings the point unless the last one is being kept for an Ouch."""
    seat, card = table.seat, unpacked(table.pending)[0]
    if card == code.OUCH:
        return code.NO_WAY
    if table.contest == code.NO_CONTEST or card == code.FREEZE:
        return NOTHING
    stake = contest_outlook(table, book, table.roll[seat], table.boost[seat])
    if card >= code.FIRST_NEW:
        stake = stake_of(table, book, bot, card, stake)
    elif table.no_ways & 1:  # Its own card, which it thought worth playing.
        stake = SURE - stake
    if card == code.ROLL_AGAIN:
        stake = 2 * stake // 3
    cost = price(table, book, bot, code.NO_WAY)
    if hand[code.NO_WAY] == 1 and book.deck[code.OUCH] > table.discards[code.OUCH] + hand[code.OUCH]:
        cost = max(cost, price(table, book, bot, code.OUCH) * bot.injury // 1000)
    return code.NO_WAY if stake > cost else NOTHING
