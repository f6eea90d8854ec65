"""Lessons and weights, worked into the tables that the compiled coach looks up. Values are in points of lead.

A *stage* is a place in the rotation: a team serves, then receives in the same positions, then rotates.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from volleysim.duel.coach.bot.forecast import LANE_TOP
from volleysim.duel.coach.lessons import Lessons
from volleysim.duel.coach.reading import ROLLS, CardFacts, Floats
from volleysim.duel.coach.weights import Weights
from volleysim.duel.roster import POSITIONS
from volleysim.duel.tables import numbering as code
from volleysim.duel.tables.numbering import CARD_KINDS, NOTHING, SLOTS

#: The weights that the kernel reads as they are.
_PLAIN = (
    *("need", "denial", "gamble", "own_serves", "eagerness", "haste", "fuss", "pair_price", "parting", "caution"),
    *("aim", "habit", "nerve", "lull", "glut", "daring", "patience", "escort", "vigil", "suspicion", "spite", "thaw"),
    "insistence",
)
_LESSONS = ("serve", "reception", "hit", "defense", "set")
#: Axes: whether the player is the setter, whether its team serves, position less one.
_STAGE = (2, 2, POSITIONS)
#: For each stage, the next one: whether its team serves, and the position less one.
_NEXT = np.array([[1], [0]]), np.array([np.roll(np.arange(POSITIONS), 1), np.arange(POSITIONS)])
_TURNS = 2 * POSITIONS
#: With more points than this to play for, every turn of serving counts about alike.
_FAR = 30


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


PLAYBOOK = _record(
    *((name, np.float32) for name in (*_PLAIN, "each_passer", "weakest_passer", "draw_price")),
    ("prices", np.float32, CARD_KINDS),
    #: By player: its worth in the draft, as a setter there and on court, as server and passer, and a point if injured.
    *((name, np.float32, SLOTS) for name in ("rating", "setting", "setter_worth", "serving", "passing", "harm")),
    #: Axes: server, number of acing rolls.
    ("runs", np.float32, (SLOTS, ROLLS + 1)),
    #: `Lessons.parts` with the player first, so that its figures lie side by side.
    ("parts", np.float32, (SLOTS, 2, POSITIONS + 2)),
    #: Axes: player, stage. Against typical teams.
    ("worth", np.float32, (SLOTS, *_STAGE)),
    #: By the points left: how often each of the next turns of serving will come, and their share of a match.
    ("turns", np.float32, (_FAR + 1, _TURNS)),
    ("shares", np.float32, _FAR + 1),
    # The rest is the coach's memory of one match: what it planned, and from what. It comes from the table alone.
    *((name, np.int64) for name in ("planned", "turn", "content_with", "setter")),
    ("share", np.float32),
    ("cells", np.int64, 2 * POSITIONS),
    ("promises", np.float32, POSITIONS),
    *((name, np.int64, POSITIONS + 1) for name in ("loads", "exposed", "their_servers", "their_passers")),
    # What each position's substitution would gain, and who would come on.
    ("gains", np.float32, POSITIONS + 2),
    ("entrants", np.int64, POSITIONS + 2),
    ("aced", np.int64, 2 * POSITIONS),
    ("serves", np.float32, (SLOTS, POSITIONS + 2)),
    *((name, np.int64, SLOTS) for name in ("burdens", "intended", "free")),
)

#: Two players. A player with itself stands for one without a partner.
DUO = _record(
    #: The first serving to the second: the acing rolls as bits, and what that passer costs, now and in a plan's lanes.
    ("aces", np.int64),
    ("strain", np.float32),
    ("excess", np.float32),
    #: The first on court and the second its partner: what they promise after this stage, and in a plan.
    ("ahead", np.float32, _STAGE),
    ("opening", np.float32, _STAGE),
    #: How much more `ahead` is once they have changed places.
    ("lift", np.float32, _STAGE),
)


def playbook_of(cards: CardFacts, lessons: Lessons, weights: Weights) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """An array of one playbook, and every two players' record."""
    playbooks, duos = np.zeros(1, PLAYBOOK), np.zeros((cards.count, cards.count), DUO)
    playbook = playbooks[0]
    for name in _PLAIN:
        playbook[name] = weights[name]
    playbook["lull"] += 0.01  # A divisor.
    playbook["turn"] = playbook["intended"] = NOTHING
    playbook["prices"][: len(lessons.prices)], playbook["draw_price"] = _prices(cards, lessons, weights)

    runs, worth = cards.runs(lessons.side_out, lessons.parts), _worth(lessons, *(weights[name] for name in _LESSONS))
    by_player = {"runs": runs, "worth": worth.transpose(3, 0, 1, 2), **_ratings(cards, lessons, weights)}
    for name, values in by_player.items():
        playbook[name][: cards.count] = _rounded(values)
    playbook["parts"][: cards.count, :, :-1] = _rounded(weights["rally"] * lessons.parts).transpose(2, 0, 1)
    playbook["parts"][:, 1, 1] = 0  # The server's own part is in its runs.
    duos["ahead"] = _ahead(_rounded(worth).astype(np.float32), weights["fade"], weights["toll"])
    duos["lift"] = duos["ahead"].swapaxes(0, 1) - duos["ahead"]

    alone = np.take_along_axis(runs, np.bitwise_count(cards.aces).astype(np.intp), axis=1) - runs[:, :1]
    depth = lessons.serving[:, None] * cards.depth
    duos["aces"], duos["strain"] = cards.aces, _rounded(weights["strain"] * alone + weights["depth"] * depth)

    turns = _turns(lessons, weights)
    whole_match = turns[min(cards.target - 1, _FAR)]
    playbook["turns"], playbook["shares"] = _rounded(turns), _rounded(turns.sum(axis=1) / whole_match.sum())
    duos["opening"] = _over_the_match(_worth(lessons, *(weights[f"plan_{name}"] for name in _LESSONS)), whole_match)
    excess = (alone + weights["plan_depth"] * depth).clip(0)
    unit = (float(_rounded(excess.max() * turns.max())) + 0.01) / (LANE_TOP - 1)
    duos["excess"] = _rounded(excess / unit)
    for name in ("each_passer", "weakest_passer"):
        playbook[name] = weights[name] * unit
    return playbooks, duos


def _ratings(cards: CardFacts, lessons: Lessons, weights: Weights) -> dict[str, Floats]:
    length, promise = cards.target / 15, lessons.promise(cards.target)
    learnt, setting = lessons.ratings(cards.target), lessons.worth[:, 0].sum(axis=0)
    setting -= setting.min()
    rating = learnt + weights["star"] * promise - weights["set_discount"] * length * setting
    reserve, starter = np.quantile(learnt, [0.2, 0.85])
    return {
        "rating": rating - np.median(rating),
        "setting": length * setting,
        "setter_worth": setting + weights["shelter"] * cards.ouch * (learnt - starter).clip(0) / length,
        "serving": lessons.serving,
        "passing": -lessons.conceded.mean(axis=0),
        "harm": weights["harm"] * (learnt - reserve).clip(0) / cards.target,
    }


def _worth(lessons: Lessons, serve: float, reception: float, hit: float, defense: float, setting: float) -> Floats:
    """Axes: stage, player."""
    parts = lessons.parts * lessons.conceded.mean()
    worth = parts[:, 1:] * np.array([hit, defense])[:, None, None]
    worth[1, 0] = serve * lessons.serving
    worth[0] -= reception * lessons.conceded
    worth -= worth.mean(axis=2, keepdims=True)
    return np.array([worth, worth + setting * (parts[:, :1] - parts[:, :1].min(axis=2, keepdims=True))])


def _ahead(worth: NDArray[np.float32], fade: float, toll: float) -> NDArray[np.float32]:
    """Axes: the player on court, its partner, stage. What the next stages promise, with the best substitutions."""
    ahead = np.zeros((*worth.shape, worth.shape[-1]), np.float32)
    for _ in range(_TURNS):
        ahead += worth[..., None]
        ahead = np.maximum(ahead, ahead.swapaxes(-1, -2) - np.float32(toll))[:, *_NEXT]
        ahead *= np.float32(1 / (1 + fade))
    return ahead.transpose(3, 4, 0, 1, 2)


def _turns(lessons: Lessons, weights: Weights) -> Floats:
    expected = (np.arange(_FAR + 1)[:, None] + 1) * weights["length"] / lessons.conceded.mean() + 0.5
    reached = 1 + np.tanh((expected - np.arange(4 * _TURNS)) / (0.1 + weights["doubt"] * expected))
    return np.asarray((reached / reached[:, :1]).reshape(_FAR + 1, -1, _TURNS).sum(axis=1))


def _over_the_match(worth: Floats, turns: Floats) -> Floats:
    """Axes: two players, stage. What the better of them at each stage from there on adds up to."""
    reach = np.eye(_TURNS).reshape(2, POSITIONS, 2, POSITIONS)
    weights = np.zeros_like(reach)
    for weight in turns:
        weights, reach = weights + weight * reach, reach[_NEXT]
    better = np.maximum(worth[..., None], worth[..., None, :])
    return _rounded(np.tensordot(better, weights, ([1, 2], [2, 3])).transpose(1, 2, 0, 3, 4))


def _prices(cards: CardFacts, lessons: Lessons, weights: Weights) -> tuple[Floats, Floats]:
    """Each card's price at the start, apart from what it draws, and the worth of a card from the pile."""
    drawn = cards.deck @ lessons.prices.clip(0) / max(cards.deck.sum(), 1)
    prices = weights["boost_price"] * (lessons.prices - cards.draws * drawn).clip(0.02) * (cards.amounts != 0)
    for name in ("roll_again", "freeze", "ouch", "no_way"):
        card = getattr(code, name.upper())
        prices[card] = weights[f"{name}_price"] * max(lessons.prices[card], 0.02)
    prices[code.SWAP] = weights["swap_price"]  # Its gain is in a plan's terms, which are not quite points.
    return _rounded(prices * (1 + weights["lull"] / cards.target)), _rounded(drawn)


def _rounded(values: Floats) -> Floats:
    """Hides a last-bit difference between processors."""
    return np.asarray(np.floor(values * 4096 + 0.5001) / 4096)
