"""The readable engine's bonus cards, substitutions and injuries."""

from __future__ import annotations

from itertools import combinations

from volleysim.duel.cards import BonusCard
from volleysim.duel.readable.state import Match, PointOver, Rally, Side
from volleysim.duel.readable.wording import cards_words, move_words, totals_line
from volleysim.duel.roster import POSITIONS
from volleysim.duel.view import Move

# When cards are played.


def between_points(match: Match, side: Side) -> None:
    while move := match.ask(side, "between_points", [None, *break_moves(match, side)]):
        if move.name == "substitution":
            substitute(match, side, move)
        else:
            play_card(match, side, move)
            fill_holes(match)


def play_cards(match: Match, rally: Rally) -> None:
    """The teams take turns until both pass in a row. The one that stands to lose the contest goes first."""
    side, _ = match.verdict(rally)
    rally.passes = 0
    while rally.passes < 2:
        if move := match.ask(side, "contest", [None, *contest_moves(match, rally, side)]):
            rally.passes = 0
            play_card(match, side, move)
            if match.log.narrated:
                match.log.say(totals_line(match, rally))
        else:
            rally.passes += 1
        side = match.other(side)


def play_card(match: Match, side: Side, move: Move) -> None:
    discard(match, side, move)
    no_ways, answering = 0, match.other(side)
    while "no_way" in answering.hand and not answering.frozen:
        answer = match.ask(answering, "no_way", [None, Move("no_way")], pending=move, no_ways=no_ways)
        if answer is None:
            break
        discard(match, answering, answer)
        no_ways, answering = no_ways + 1, match.other(answering)
    if no_ways % 2 == 0:
        take_effect(match, side, move)


def discard(match: Match, side: Side, move: Move) -> None:
    side.hand.remove(move.name)
    match.discards.append(move.name)
    match.log.count(move.name)
    match.log.say(f"{side.name} plays {move_words(move)}.")


# What may be played.


def break_moves(match: Match, side: Side) -> list[Move]:
    moves = []
    if not side.substituted:
        moves += [
            Move("substitution", leaving, entering)
            for leaving in side.on_court()
            for entering in side.bench
            if side.pairs.get(leaving) == entering or not (leaving in side.pairs or entering in side.pairs)
        ]
    moves += ouch_moves(match, side)
    if "swap" in side.hand:
        moves += [Move("swap", *two) for two in combinations(side.on_court(), 2)]
    if "free_agent" in side.hand:
        moves += [Move("free_agent", player) for player in pool(match)]
    return moves


def contest_moves(match: Match, rally: Rally, side: Side) -> list[Move]:
    if side.frozen:
        return []
    cards = [
        name
        for name, card in match.cards.items()
        if name in side.hand and (fits(match, rally, side, card) if card else name in ("roll_again", "freeze"))
    ]
    return [*map(Move, cards), *ouch_moves(match, side)]


def fits(match: Match, rally: Rally, side: Side, card: BonusCard) -> bool:
    """Whether the team that the card acts on is using one of its skills. A hole uses none."""
    team = acted_on(match, side, card)
    return not card.skills or (rally.skill_of(team) in card.skills and match.total(rally, team) is not None)


def acted_on(match: Match, side: Side, card: BonusCard) -> Side:
    return side if card.side == "own" else match.other(side)


def ouch_moves(match: Match, side: Side) -> list[Move]:
    opponent = match.other(side)
    players = opponent.on_court() + opponent.bench
    if "ouch" not in side.hand or len(players) <= POSITIONS:
        return []
    return [Move("ouch", player) for player in players if player != opponent.setter]


def pool(match: Match) -> list[str | None]:
    """The players face up, then None for a blind pick."""
    return [*match.face_up, None] if match.face_down else [*match.face_up]


# What it does.


def take_effect(match: Match, side: Side, move: Move) -> None:
    if card := match.cards[move.name]:
        acted_on(match, side, card).boost += card.amount
        if card.draw:
            match.log.say(f"{side.name} draws {cards_words(match.draw(side, card.draw))}.")
    elif move.name == "roll_again":
        side.roll = match.roll()
        match.log.say(f"{side.name} rolls {side.roll}.")
    elif move.name == "freeze":
        match.other(side).frozen = True
    elif move.name == "ouch":
        assert move.player is not None
        injure(match, match.other(side), move.player)
    elif move.name == "swap":
        one, other = side.position_of(move.player), side.position_of(move.other)
        side.court[one], side.court[other] = move.other, move.player
    elif move.name == "free_agent":
        recruit(match, side, move.player)


def recruit(match: Match, side: Side, pick: str | None) -> None:
    if pick is None:
        side.bench.append(match.face_down.pop(0))
    else:
        match.face_up.remove(pick)
        side.bench.append(pick)
    match.log.say(f"{side.name} picks {'blind, and gets ' if pick is None else ''}{side.bench[-1]}.")


def injure(match: Match, side: Side, victim: str) -> None:
    rally, on_the_ball = match.rally, False
    if rally and victim == rally.player_of(side):
        blocking = rally.contest == "block" and side is rally.defender
        past_the_block = rally.contest == "dig" and side is rally.attacker
        on_the_ball = not (blocking or past_the_block)
    side.injured.append(victim)
    side.unpair(victim)
    if victim in side.bench:
        side.bench.remove(victim)
    else:
        side.court[side.position_of(victim)] = None
    match.log.say(f"{victim} is out for the match.")
    if on_the_ball:
        raise PointOver(side, "injury")


def fill_holes(match: Match) -> None:
    for side in (match.server, match.other(match.server)):
        for position, there in side.court.items():
            if there is None:
                side.court[position] = player = match.ask(side, "replace", side.bench, position=position)
                side.bench.remove(player)
                side.unpair(player)
                match.log.say(f"{side.name} fills position {position} with {player}.")


def substitute(match: Match, side: Side, move: Move) -> None:
    _, leaving, entering = move
    assert leaving is not None
    assert entering is not None
    side.court[side.position_of(leaving)] = entering
    side.bench[side.bench.index(entering)] = leaving
    side.pairs |= {leaving: entering, entering: leaving}
    side.substituted = True
    if side.setter == leaving:
        side.setter = entering
    match.log.count("substitution")
    match.log.say(f"{side.name} brings on {entering} for {leaving}{' as setter' if side.setter == entering else ''}.")
