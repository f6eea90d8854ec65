"""The Championship from given hands on, under any house rule: many deals share one solution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias, cast

from pydantic import create_model

from volleysim.championship.rules import Championship
from volleysim.championship.view import Hand, possible_hands
from volleysim.core.policy import Policy
from volleysim.core.tabulation import ByScore
from volleysim.engines import engine_of
from volleysim.phases.table import Call, Table, phase
from volleysim.studies.positions import Scores, score_groups

#: The first seat's hand, and the second's.
Deal: TypeAlias = tuple[Hand, Hand]
Deals: TypeAlias = dict[Deal, float]


def with_hands(game: Championship, first: Hand, second: Hand) -> Championship:
    """The rules without their pick."""
    return game.replace(hands=(first, second), pick="secret", skills=[skill.replace(cost=1) for skill in game.skills])


def real_deals(game: Championship, first: Policy, second: Policy) -> Deals:
    """The chance of each deal that these prepared policies come to."""
    if game.hands or (game.pick == "secret" and len(possible_hands(game)) == 1) or not game.hand_size:
        return {game.hands or (possible_hands(game)[0],) * 2: 1.0}
    if game.pick == "secret":
        firsts, seconds = _picks(game, first, second, 0), _picks(game, second, first, 1)
        return {(own, other): firsts[own, ()] * seconds[other, ()] for own, _ in firsts for other, _ in seconds}
    # The second seat opens a shared pick, so the first ends it. It is not asked if just one card is left.
    last = int(2 * game.hand_size == len(game.skills))
    every, deals = tuple(skill.name for skill in game.skills), Deals()
    for (own, other), chance in _picks(game, *((second, first) if last else (first, second)), last).items():
        if len(own) == game.hand_size:
            deal = (tuple(card for card in every if card not in own), own) if last else (own, other)
            deals[deal] = deals.get(deal, 0) + chance
    return deals


def _picks(game: Championship, policy: Policy, other: Policy, seat: int) -> Deals:
    """How often a policy in this seat comes to each hand by a pick, with what the other side then holds."""
    engine, found = engine_of(game), Deals()
    visits = engine.visits(policy, other, score_groups(engine, 1)[0])
    for met in visits.choices:
        if "roll" in met.view.fields and met.view.roll == "pick" and met.view.side == seat:
            for held, chances in zip(met.held.tolist(), met.taken.sum(axis=1).tolist(), strict=True):
                own, others = (visits.holdings[at] for at in held)
                for cards, chance in zip(met.view.options, chances, strict=True):
                    hand = tuple(skill.name for skill in game.skills if skill.name in own + cards)
                    if chance:  # Visits are a mean over both seats.
                        found[hand, others] = found.get((hand, others), 0) + 2 * chance
    return found


def any_deal(game: Championship, deals: Iterable[Deal]) -> Championship:
    """Rules in which the first seat chooses one of the `deals`, in place of the pick."""
    return _opening_with(type(game), _choose_a_deal)(**dict(game), deals=tuple(sorted(set(deals))))


def deal_values(dealing: Championship) -> Deals:
    """In rules from `any_deal`: the first seat's chance after each deal, under best play."""
    engine, deals = engine_of(dealing), cast(Any, dealing).deals
    if len(deals) == 1:
        return {deals[0]: engine.solve().value}
    view = engine.find_view(dealing.start, {"dealing": True})
    return dict(zip(view.options, engine.option_values(view), strict=True))


@dataclass(frozen=True, eq=False)
class Dealer(ByScore):
    """Best play in rules from `any_deal`, but that it takes the deals with these chances."""

    deals: Mapping[Deal, float]

    def choose(self, view: Any, scores: Scores) -> dict[object, float] | None:
        return dict(self.deals.items()) if "dealing" in view.fields else None


def any_ball(game: Championship, deals: Iterable[Deal], balls: int) -> Championship:
    """Rules that open with a throw for the ball that the second seat receives, and one for the deal."""
    return _opening_with(type(game), _throw_a_ball)(**dict(game), deals=tuple(sorted(deals)), balls=balls)


def _choose_a_deal(self: Any, table: Table) -> Call:
    table.held[0] = table.held[1] = ()
    return cast(Call, self.deal(*table.choose(0, self.deals, dealing=True)))


def _throw_a_ball(self: Any, table: Table) -> Call:
    (ball,), (number,) = table.roll(range(self.balls)), table.roll(len(self.deals))
    self.deal(table, *self.deals[number - 1])
    table.swap()
    return cast(Call, self.receive(ball, False))


@lru_cache(maxsize=8)
def _opening_with(rules: type[Championship], opening: Callable[[Any, Table], Call]) -> Callable[..., Championship]:
    """It stands outside the package, so that it counts as the house rule that it is."""
    fields: dict[str, Any] = {"deals": (tuple[Any, ...], ()), "balls": (int, 0)}
    base = create_model("Dealt", __base__=rules, __module__="dealt", **fields)
    return type("Dealt", (base,), {"__module__": "dealt", "title": rules.title, "pick_cards": phase(opening)})
