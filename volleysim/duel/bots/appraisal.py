"""What the bots make of each player card, worked out once from the roster that it plays against."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.cards import CARDS
from volleysim.duel.policies import Tactician
from volleysim.duel.roster import POSITIONS, Player
from volleysim.duel.tables.numbering import BLOCK, BOT, FAULT, HIT, NO_SKILL, PASS, SERVE, SLOTS, Book
from volleysim.duel.view import ACROSS

Floats: TypeAlias = NDArray[np.float64]

#: The chance to win the point once the other team has passed the ball.
_ONCE_PASSED = 0.4

# The figures below were tuned by self-play, on the invented roster and on reshuffles of its skills.
#: What each skill counts at a weight of 1.
_SERVE, _RECEPTION, _SET, _HIT, _BLOCK, _DIG = 2.0, 0.8, 0.9, 0.7, 0.15, 0.3
#: The receiving team attacks first and the serving team defends first. The other task counts this much.
_LATER_IN_THE_RALLY = 0.25
#: How many positions a typical server threatens, and the chance that one set zone offers no good hit.
_SERVE_ZONES, _POOR_ZONE = 3, 0.5
#: The discount for each stage of the rotation, for a line-up and for a substitution, and how much that look counts.
_FAR, _NEAR, _LOOK_AHEAD = 0.7, 0.33, 0.45
#: The weights of a card's best position in the draft, and of its use in a later position in the line-up.
_PEAK, _LATER_USE = 0.1, 0.25
#: The ball mostly comes from, and goes to, the best cards: this share of the roster.
_SERVERS, _PASSERS, _HITTERS = 0.3, 0.5, 0.5
#: A team that wins its serve serves again, so a great server is worth a run of points. This is how far it counts that.
_RUN = 0.85
_PAIR_PRICE = 0.025
#: A boost of 1 is priced at half of this, one of 2 at three quarters, and so on. Each further skill adds a share.
_BOOST_PRICE, _FURTHER_SKILL = 0.6, 0.1
_PRICES = {
    "roll_again": 0.45,
    "freeze": 0.1,
    "ouch": 1.3,
    "swap": 0.06,
    "free_agent": 0.05,
    "no_way": 0.27,
    "smile": 0.0,
}


def greedy_bot(cards: tuple[Player, ...]) -> NDArray[np.void]:
    """It rates a card by its total strength, and a setter by its number of zones."""
    bot = np.zeros(1, BOT)
    bot["is_greedy"] = 1
    bot["rating"][0, : len(cards)] = [card.serve + card.pass_ + card.hit + card.block for card in cards]
    bot["setting"][0, : len(cards)] = [sum(map(len, card.set_zones)) for card in cards]
    return bot


def tactician_bot(policy: Tactician, book: Book, count: int) -> NDArray[np.void]:
    """It rates each of `count` cards by how its skills fare, and each position by how often the ball goes there."""
    roster = slice(book["players"])  # A study's guest is rated, but changes no other card's rating.
    serve_zones, hit_zones = _positions(book["serve_zones"][:count]), _positions(book["hit_zones"][:count])
    set_zones = _positions(book["set_zones"][:count, 1:7])
    serve, passing, hit, block = _skills(book["totals"][:count, :, 1:7], serve_zones, hit_zones, roster)

    zone_counts = set_zones.sum(axis=2)
    set_share = _shares(set_zones[roster] * (zone_counts[roster, :, None] - 0.99))  # Real setters count most.
    block_share = np.bincount([ACROSS[origin] - 1 for origin in range(1, 7)], set_share, POSITIONS)
    hits = _HIT * policy.hitting * np.outer(set_share, hit)
    defense = _BLOCK * policy.blocking * np.outer(block_share, block)
    defense += _DIG * policy.passing * np.outer(_shares(hit_zones[roster]), passing)
    reception = _RECEPTION * policy.passing * passing
    setting = _SET * policy.setting * (1 - _POOR_ZONE**zone_counts).mean(axis=1)

    # Axes: whether the team serves, position, card.
    worth = np.array([hits + _LATER_IN_THE_RALLY * defense, _LATER_IN_THE_RALLY * hits + defense])
    worth[1, 0] += _SERVE * policy.serving * serve * (1 - _RUN / 2) / (1 - _RUN * serve)
    against_anyone = worth.copy()
    against_anyone[0] += _SERVE_ZONES * np.outer(_shares(serve_zones[roster]), reception)
    promise = _over_the_rotation(against_anyone, _FAR)
    later = np.stack([promise[:, at + 1 :].max(axis=1, initial=0) for at in range(POSITIONS)], axis=1)

    bots = np.zeros(1, BOT)
    bot = bots[0]
    bot["injury"], bot["pair_price"] = _thousandths(policy.injury), _thousandths(_PAIR_PRICE)
    prices, deck = _prices(book), book["deck"]
    bot["prices"] = _thousandths(policy.thrift * prices)
    bot["draw_price"] = _thousandths(prices @ deck / max(deck.sum(), 1))
    bot["rating"][:count] = _thousandths(against_anyone.mean(axis=(0, 1)) + _PEAK * against_anyone.max(axis=(0, 1)))
    bot["setting"][:count] = _thousandths(setting - setting.min())
    bot["worth"][:2, 1:7, :count] = _thousandths(worth + _LOOK_AHEAD * _over_the_rotation(against_anyone, _NEAR))
    bot["worth"][2, 1:7, :count] = bot["worth"][0, 1:7, :count] + _thousandths(reception)
    bot["worth"][3:, :, :count] = bot["worth"][:3, :, :count] + bot["setting"][:count]
    bot["worth"][..., SLOTS - 1] = FAULT
    bot["promise"][:, 1:7, :count] = _thousandths(promise)
    bot["claim"][:, 1:7, :count] = _thousandths(promise - _LATER_USE * later)
    return bots


def _prices(book: Book) -> Floats:
    """What each bonus card is worth in the hand, apart from any cards that it draws."""
    swings = np.where(book["on_other"], -book["amount"], book["amount"]).clip(min=0)
    skills = (book["fits"][:, :NO_SKILL, None] >> np.arange(len(swings)) & 1).sum(axis=(0, 1))
    prices: Floats = _BOOST_PRICE * (1 - 0.5**swings) * (1 + _FURTHER_SKILL * (skills - 1))
    prices[[CARDS.index(card) for card in _PRICES]] = list(_PRICES.values())
    return prices


def _over_the_rotation(worth: Floats, discount: float) -> Floats:
    """A discounted mean over the stages ahead. A team serves, then receives in the same places, then rotates."""
    total, weights = np.zeros_like(worth), discount ** np.arange(2 * POSITIONS)
    for weight in weights / weights.sum():
        total += weight * worth
        worth = np.array([np.roll(worth[1], 1, axis=0), worth[0]])
    return total


def _skills(totals: NDArray[np.int64], serve_zones: Floats, hit_zones: Floats, roster: slice) -> list[Floats]:
    """Each card's chance to come out of a serve, pass, hit and block on top, against the roster's better cards."""
    serves, passes, hits, blocks = (totals[:, skill] for skill in (SERVE, PASS, HIT, BLOCK))

    def lands(balls: NDArray[np.int64], zones: Floats) -> Floats:
        all_passed = (1 - _share_below(_best(passes[roster], _PASSERS), balls)) ** zones.sum(axis=1, keepdims=True)
        return np.asarray(1 - all_passed * (1 - _ONCE_PASSED))

    block_faults, past = np.mean(blocks[roster] == FAULT), _share_below(blocks[roster], hits)
    level = _share_below(blocks[roster], hits + 1) - past
    hit = block_faults + level / 2 + (past - block_faults) * lands(hits, hit_zones)
    hard_hits = _best(hits[roster], _HITTERS)
    stops = (_share_below(hard_hits, blocks) + _share_below(hard_hits, blocks + 1)) / 2
    passed = _share_below(_best(serves[roster], _SERVERS), passes + 1)
    chances = (lands(serves, serve_zones), passed, hit, 0.25 + 0.75 * stops)
    return [np.where(totals[:, skill] == FAULT, 0, chance).mean(axis=1) for skill, chance in enumerate(chances)]


def _best(totals: NDArray[np.int64], share: float) -> NDArray[np.int64]:
    """The totals of this share of the cards, the strongest."""
    strength = totals.clip(min=0).sum(axis=1)
    return np.compress(strength >= np.quantile(strength, 1 - share), totals, axis=0)


def _share_below(sample: NDArray[np.int64], totals: NDArray[np.int64]) -> Floats:
    return np.searchsorted(np.sort(sample, axis=None), totals) / sample.size


def _positions(zones: NDArray[np.int64]) -> Floats:
    """Bits as a last axis of six."""
    return (zones[..., None] >> np.arange(1, POSITIONS + 1) & 1).astype(float)


def _shares(positions: Floats) -> Floats:
    counts: Floats = positions.reshape(-1, POSITIONS).sum(axis=0)
    return counts / float(counts.sum())


def _thousandths(values: Any) -> NDArray[np.int64]:
    """Whole numbers, so that ties are exact. The nudge hides a last-bit difference between processors."""
    return np.asarray(np.floor(1000 * np.asarray(values) + 0.5001), np.int64)
