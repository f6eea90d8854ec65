"""What the bots make of each player card, worked out once from the roster that it plays against."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.layout import BLOCK, BOT, FAULT, HIT, PASS, SERVE, Book
from volleysim.duel.policies import Tactician
from volleysim.duel.roster import POSITIONS, Player
from volleysim.duel.view import ACROSS

Floats: TypeAlias = NDArray[np.float64]

#: The chance to win the point once the other team has passed the ball.
_ONCE_PASSED = 0.4
#: The share of points that turn on each skill, which is what a weight of 1 stands for.
_SERVING, _PASSING, _SETTING, _HITTING, _BLOCKING = 0.5, 1.0, 0.5, 0.5, 0.5
#: How much each later rotation counts beside the one before.
_PATIENCE = 0.7


def greedy_bot(cards: tuple[Player, ...]) -> NDArray[Any]:
    """It rates a card by its total strength, and a setter by its number of zones."""
    bot = np.zeros(1, BOT)
    bot["is_greedy"] = 1
    bot["rating"][0, : len(cards)] = [card.serve + card.pass_ + card.hit + card.block for card in cards]
    bot["setting"][0, : len(cards)] = [sum(map(len, card.set_zones)) for card in cards]
    return bot


def tactician_bot(policy: Tactician, book: Book, count: int) -> NDArray[Any]:
    """It rates each of `count` cards by how its skills fare, and each position by how often the ball goes there."""
    roster = slice(book["players"])  # A study's guest is rated, but changes no other card's rating.
    serve_zones, hit_zones = _positions(book["serve_zones"][:count]), _positions(book["hit_zones"][:count])
    set_zones = _positions(book["set_zones"][:count, 1:7])
    serve, passing, hit, block = _skills(book["totals"][:count, :, 1:7], serve_zones, hit_zones, roster)

    zone_counts = set_zones.sum(axis=2)
    set_share = _shares(set_zones[roster] * (zone_counts[roster, :, None] - 0.99))  # Real setters count most.
    pass_share = (_shares(serve_zones[roster]) + _shares(hit_zones[roster])) / 2
    block_share = np.bincount([ACROSS[origin] - 1 for origin in range(1, 7)], set_share, POSITIONS)
    worth = (
        _PASSING * policy.passing * np.outer(pass_share, passing)
        + _HITTING * policy.hitting * np.outer(set_share, hit)
        + _BLOCKING * policy.blocking * np.outer(block_share, block)
    )
    as_server = worth[0] + _SERVING * policy.serving * serve
    by_position = np.vstack([(worth[0] + as_server) / 2, worth[1:]])
    turns = _PATIENCE ** np.arange(POSITIONS)
    promise = sum(share * np.roll(by_position, turn, axis=0) for turn, share in enumerate(turns / turns.sum()))
    setting = _SETTING * policy.setting * (1 - 0.6**zone_counts).mean(axis=1)

    bot = np.zeros(1, BOT)
    bot["thrift"], bot["injury"] = _thousandths(policy.thrift), _thousandths(policy.injury)
    bot["rating"][0, :count] = _thousandths(by_position.mean(axis=0))
    bot["setting"][0, :count] = _thousandths(setting - setting.min())
    bot["worth"][0, :7, :count] = _thousandths(np.vstack([as_server, worth]))
    bot["promise"][0, 1:7, :count] = _thousandths(promise)
    return bot


def _skills(totals: NDArray[np.int64], serve_zones: Floats, hit_zones: Floats, roster: slice) -> list[Floats]:
    """Each card's chance to come out of a serve, pass, hit and block on top, against a card from the roster."""
    serves, passes, hits, blocks = (totals[:, skill] for skill in (SERVE, PASS, HIT, BLOCK))

    def lands(balls: NDArray[np.int64], zones: Floats) -> Floats:
        all_passed = (1 - _share_below(passes[roster], balls)) ** zones.sum(axis=1, keepdims=True)
        return 1 - all_passed * (1 - _ONCE_PASSED)  # type: ignore[no-any-return]

    block_faults, past = np.mean(blocks[roster] == FAULT), _share_below(blocks[roster], hits)
    level = _share_below(blocks[roster], hits + 1) - past
    hit = block_faults + level / 2 + (past - block_faults) * lands(hits, hit_zones)
    # Setters go to their better hitters.
    hard_hits = np.sort(hits[roster], axis=None)[hits[roster].size // 2 :]
    balls = np.concatenate([np.sort(serves[roster], axis=None)[serves[roster].size // 2 :], hard_hits])
    stops = (_share_below(hard_hits, blocks) + _share_below(hard_hits, blocks + 1)) / 2
    chances = (lands(serves, serve_zones), _share_below(balls, passes + 1), hit, 0.25 + 0.75 * stops)
    return [np.where(totals[:, skill] == FAULT, 0, chance).mean(axis=1) for skill, chance in enumerate(chances)]


def _share_below(sample: NDArray[np.int64], totals: NDArray[np.int64]) -> Floats:
    return np.searchsorted(np.sort(sample, axis=None), totals) / sample.size


def _positions(zones: NDArray[np.int64]) -> Floats:
    """Bits as a last axis of six."""
    return (zones[..., None] >> np.arange(1, POSITIONS + 1) & 1).astype(float)


def _shares(positions: Floats) -> Floats:
    counts: Floats = positions.reshape(-1, POSITIONS).sum(axis=0)
    return counts / counts.sum()


def _thousandths(values: Any) -> NDArray[np.int64]:
    """Whole numbers, so that ties are exact. The nudge hides a last-bit difference between processors."""
    return np.floor(1000 * np.asarray(values) + 0.5001).astype(np.int64)
