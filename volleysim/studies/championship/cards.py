"""What each of the Championship's cards is worth, and when it is played."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from volleysim.championship.policies import appraised
from volleysim.championship.rules import Championship, checked_rules
from volleysim.championship.skills import Play
from volleysim.championship.view import Hand, possible_hands, spell
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import TIE, Optimal
from volleysim.core.progress import Progress
from volleysim.core.zerosum import equilibrium
from volleysim.engines import engine_of
from volleysim.running.exact import evaluate
from volleysim.studies.championship.deals import Dealer, Deals, any_deal, deal_values, real_deals, with_hands
from volleysim.studies.choices import GROUPS, Offer, when_taken
from volleysim.studies.positions import Scores, positions_in, score_groups

if TYPE_CHECKING:
    import pandas as pd

#: Past this many skills there are too many hands to weigh them all.
_MOST_SKILLS = 12
#: A card is idle if it adds less than this to the chance of winning a rally or, under a house rule, a set.
_IDLE_IN_A_RALLY, _IDLE_IN_A_SET = 0.005, 0.002


def skill_values(game: Championship) -> pd.DataFrame:
    """What each skill is worth under best play, exactly. A row for each skill:

    - `alone_first`, `alone_second`: the chance that a side with only this card beats an empty hand, from each seat.
    - `shapley`: what it adds to a hand against an empty one, over both seats and every order of the cards. It is blank
      past 12 skills.
    - `best_hand`: the best hand that holds it, and `in_hand`: the chance to win that this hand loses without it,
      against the other side's best pick and over both seats.
    - `played`: how often that hand plays it in a set.
    - `roll`: the choice at which it is most often played, and `value`: the mean value so far there, if it has one.
    - `score`, `other_score`: the mean scores when it is played.
    """
    import pandas as pd

    names = tuple(skill.name for skill in checked_rules(game).skills)
    real, rows = RealHands(game), []
    largest = len(names) if len(names) <= _MOST_SKILLS else 1
    hands = [hand for size in range(largest + 1) for hand in combinations(names, size)]
    values = deal_values(any_deal(game, (deal for hand in hands for deal in ((hand, ()), ((), hand)))))
    worth = {hand: (values[hand, ()] + 1 - values[(), hand]) / 2 for hand in hands}
    with Progress(None, len(names), "Skill values", "cards") as bar:
        for name in names:
            holders = (hand for hand in hands if name in hand)
            added = sum(
                (worth[hand] - worth[_without(hand, name)]) / comb(len(names) - 1, len(hand) - 1) for hand in holders
            )
            shapley = added / len(names) if largest == len(names) else np.nan
            alone = values[(name,), ()], 1 - values[(), (name,)]
            rows.append((*alone, shapley, *real.timing(name), real.worth(name), spell(real.best_hand(name))))
            bar.advance()
    columns = "alone_first alone_second shapley played roll value score other_score in_hand best_hand"
    return pd.DataFrame(rows, index=pd.Index(names, name="skill"), columns=columns.split())


def idle_cards(game: Championship) -> tuple[str, ...]:
    """A house rule may give a card a use that no single rally shows."""
    if game._is_house_rule():
        real = RealHands(game)
        return tuple(skill.name for skill in game.skills if real.worth(skill.name) < _IDLE_IN_A_SET)
    return tuple(skill.name for skill in game.skills if appraised(game).strength(skill.effects) < _IDLE_IN_A_RALLY)


class _Seating(NamedTuple):
    """A card's holder in one seat."""

    seat: int
    hand: Hand
    #: The chance of each hand of the other side's.
    against: dict[Hand, float]

    def deals(self, without: str = "") -> Deals:
        hand = _without(self.hand, without)
        return {(other, hand) if self.seat else (hand, other): chance for other, chance in self.against.items()}


class RealHands:
    """Each card in the best hand that holds it, against the other side's best pick.

    Where hands are fixed or picked in turns, those are the hands that best play comes to. A card that neither has is
    added to each.
    """

    def __init__(self, game: Championship) -> None:
        self._game, self._names = game, tuple(skill.name for skill in game.skills)
        #: Whether the pick is too large to solve, so that it goes by what each card adds to one rally.
        self.roughly = False
        self._seatings = self._picked() if game.pick == "secret" and not game.hands else self._dealt()
        seatings = [(name, seating) for name, some in self._seatings.items() for seating in some]
        deals = (deal for name, seating in seatings for deal in (*seating.deals(), *seating.deals(name)))
        self._dealing = any_deal(game, deals)
        self._plays: dict[tuple[Any, ...], Any] = {}

    def best_hand(self, card: str) -> Hand:
        return self._seatings[card][0].hand

    def worth(self, card: str) -> float:
        added = [
            (-1 if seating.seat else 1) * (self._value(seating.deals()) - self._value(seating.deals(card)))
            for seating in self._seatings[card]
        ]
        return float(np.mean(added)) if abs(np.mean(added)) > TIE else 0.0

    def timing(self, card: str) -> tuple[float, str | None, float, float, float]:
        """How often it is played, where most often, and the mean value there, score and other score."""
        scores, means = engine_of(self._dealing).scores(), []
        for name in "score", "other_score":
            points, groups = np.unique(scores[name], return_inverse=True)
            offers = self._offers(card, name, groups, dict.fromkeys(scores, points))
            if not (played := _taken(offers)):
                return 0.0 if offers else self._counted(card), None, np.nan, np.nan, np.nan
            means.append(sum(one.taken @ points for one in offers) / played)
        kind, usual = _by_kind(offers)[0]
        shown = [one for one in usual if "value" in one.position.view.fields and one.position.view.value is not None]
        value = (
            sum(one.position.view.value * one.taken.sum() for one in shown) / _taken(shown) if _taken(shown) else np.nan
        )
        return played, kind, value, *means  # type: ignore[return-value]

    def when(self, card: str) -> tuple[float, str, str]:
        """How often it is played, where most often, and when."""
        offers = self._offers(card, "both", *score_groups(engine_of(self._dealing), GROUPS))
        if not offers:
            played = self._counted(card)
            return played, "", "with no choice to make" if played else "never"
        kind, usual = _by_kind(offers)[0]
        return _taken(offers), kind, when_taken(usual)

    @cached_property
    def _values(self) -> Deals:
        return deal_values(self._dealing)

    def _value(self, deals: Deals) -> float:
        return sum(chance * self._values[deal] for deal, chance in deals.items())

    def _picked(self) -> dict[str, list[_Seating]]:
        game, hands = self._game, possible_hands(self._game)
        try:
            pick = engine_of(game).pick_matrix()
        except NotSolvableError:
            pick, self.roughly = None, True
        if pick:
            _, firsts, seconds = equilibrium(pick.chances)
            worth, mixes = pick.chances @ seconds - firsts @ pick.chances, (seconds, firsts)
        else:
            strengths = {skill.name: skill.uses * appraised(game).strength(skill.effects) for skill in game.skills}
            worth = np.array([sum(map(strengths.__getitem__, hand)) for hand in hands])
            mixes = (1.0 * (np.arange(len(hands)) == np.argmax(worth.round(10))),) * 2
        against = [{hand: chance for hand, chance in zip(hands, mix.tolist(), strict=True) if chance} for mix in mixes]
        ranked = [hands[at] for at in np.argsort(-worth.round(10), kind="stable")]
        best = {
            name: next((hand for hand in ranked if name in hand), self._with(ranked[0], name)) for name in self._names
        }
        return {name: [_Seating(seat, hand, against[seat]) for seat in (0, 1)] for name, hand in best.items()}

    def _dealt(self) -> dict[str, list[_Seating]]:
        (deal,) = real_deals(self._game, Optimal(), Optimal())
        return {
            name: [
                _Seating(seat, self._with(deal[seat], name), {deal[1 - seat]: 1.0})
                for seat in (0, 1)
                if name in deal[seat] or name not in deal[1 - seat]
            ]
            for name in self._names
        }

    def _with(self, hand: Hand, card: str) -> Hand:
        return tuple(name for name in self._names if name in hand or name == card)

    def _offers(self, card: str, grouping: str, groups: Any, scores: Scores) -> list[Offer]:
        """Where its holder may play it. Cards with the same best hand share the work."""
        seatings, engine = self._seatings[card], engine_of(self._dealing)
        key = grouping, *((one.seat, one.hand) for one in seatings)
        if key not in self._plays:
            # The first seat deals, so `own` deals for a holder in that seat, and `other` for one in the second.
            own, other = (engine.prepare(Dealer(seatings[at].deals())) for at in (0, -1))
            self._plays[key] = list(positions_in(self._dealing, engine.visits(own, other, groups), scores))
        return list(self._naming(card, self._plays[key], 2 / len(seatings)))

    def _naming(self, card: str, positions: Sequence[Any], scale: float) -> Iterator[Offer]:
        """A house rule's option plays a card if it names it, or else if it is only ever offered to its holder."""
        is_blank = not self._game.skills[self._names.index(card)].effects
        lacking = {(one.kind, one.view.options) for one, _, _ in positions if card not in one.view.hand}
        for position, taken, _ in positions:
            options = position.view.options
            plays = [(option.skill if isinstance(option, Play) else option) == card for option in options]
            is_new = not any(isinstance(option, Play) or option in self._names for option in options)
            if is_blank and is_new and (position.kind, options) not in lacking:
                plays = [at > 0 for at in range(len(options))]
            if any(plays):
                yield Offer(position, scale * taken.sum(axis=1), scale * taken[:, plays].sum(axis=1))

    def _counted(self, card: str) -> float:
        """A card that needs no choice is played as often as its event is counted, for each side that holds it."""
        times = [
            chance
            * evaluate(with_hands(self._game, *deal)).event_estimates()[card].value
            / sum(card in one for one in deal)
            for seating in self._seatings[card]
            for deal, chance in seating.deals().items()
        ]
        return sum(times) / len(self._seatings[card])


def _without(hand: Hand, card: str) -> Hand:
    return tuple(name for name in hand if name != card)


def _taken(offers: Sequence[Offer]) -> float:
    return float(sum(one.taken.sum() for one in offers))


def _by_kind(offers: Sequence[Offer]) -> list[tuple[str, list[Offer]]]:
    """The kind of choice at which it is most often taken comes first."""
    kinds = defaultdict(list)
    for offer in offers:
        kinds[offer.position.kind].append(offer)
    return sorted(kinds.items(), key=lambda found: (-round(_taken(found[1]), 9), found[0]))
