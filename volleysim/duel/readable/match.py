"""The readable engine: a match from the draft to the last point. `bonus` has the bonus cards."""

from __future__ import annotations

from typing import NoReturn

from volleysim.core.errors import RulesError
from volleysim.duel.fields import DuelFields
from volleysim.duel.readable import bonus
from volleysim.duel.readable.state import Match, PointOver, Rally, Side
from volleysim.duel.readable.wording import ENDING_WORDS, cards_words, contest_line, line_up_line
from volleysim.duel.roster import POSITIONS
from volleysim.duel.view import Contest

MAX_DIGS = 100
MAX_EXTRA_POINTS = 10_000
#: Each shuffle and each point has dice of its own, so that two matches that differ in one thing share their luck.
PLAYERS_SECTION, DECK_SECTION, POINTS_SECTION = range(3)


def play(match: Match) -> None:
    if match.rules.teams:
        field_teams(match, match.rules.teams)
    else:
        draft(match)
    for side in match.sides:
        line_up(match, side)
    deal(match)
    match.log.end_opening()
    for point in range(match.rules.target + MAX_EXTRA_POINTS):
        match.dice.section(POINTS_SECTION + point)
        play_point(match)
        if match.is_over():
            return
    raise endless_deuce(match.log.match)


def endless_deuce(index: int) -> RulesError:
    return RulesError(
        f"match {index} ran {MAX_EXTRA_POINTS:,} points past its target (the limit): "
        "these teams trade points for ever. Lower win_by, or change the roster."
    )


# Before the match.


def draft(match: Match) -> list[str]:
    """Returns the players that were dealt face up."""
    match.dice.section(PLAYERS_SECTION)
    cards = match.dice.shuffled(card.name for card in match.rules.roster)
    match.face_up, match.face_down = cards[: match.rules.face_up], cards[match.rules.face_up :]
    match.log.say(f"Face up: {', '.join(match.face_up) or 'nobody'}.")
    for seat in pick_order(match.rules):
        side = match.sides[seat]
        bonus.recruit(match, side, match.ask(side, "draft", bonus.pool(match)))
    if match.gift and match.gift.guest:
        match.sides[match.gift.seat].bench[-1] = match.gift.guest.name
    return cards[: match.rules.face_up]


def pick_order(rules: DuelFields) -> list[int]:
    """The seat that makes each pick."""
    return [((pick + 1) // 2 if rules.draft == "snake" else pick) % 2 for pick in range(2 * rules.team_size)]


def field_teams(match: Match, teams: tuple[tuple[str, ...], ...]) -> None:
    for side, names in zip(match.sides, teams, strict=True):
        side.court, side.bench = dict(enumerate(names[:POSITIONS], 1)), list(names[POSITIONS:])
    match.face_up = [card.name for card in match.rules.roster if not any(card.name in team for team in teams)]


def line_up(match: Match, side: Side) -> None:
    for position, there in side.court.items():
        if there is None:
            side.court[position] = player = match.ask(side, "line_up", side.bench, position=position)
            side.bench.remove(player)
    side.setter = match.ask(side, "setter", side.on_court())
    match.log.say(line_up_line(side))


def deal(match: Match) -> None:
    match.dice.section(DECK_SECTION)
    match.pile = match.dice.shuffled(card for card in match.cards for _ in range(match.rules.deck.get(card, 0)))
    for _ in range(match.rules.hand_size):
        for side in match.sides:
            match.draw(side, 1)
    if match.gift and match.gift.card:
        match.give(match.sides[match.gift.seat], [match.gift.card])


# One point.


def play_point(match: Match) -> None:
    for side in (match.server, match.other(match.server)):
        bonus.between_points(match, side)
    try:
        play_rally(match)
    except PointOver as over:
        winner = match.other(over.loser)
        match.log.count(over.ending)
        match.log.say(f"{ENDING_WORDS[over.ending]}: point to {winner.name}.")
    match.rally = None
    for side in match.sides:
        side.roll, side.boost, side.frozen, side.substituted = None, 0, False, False
    winner.score += 1
    if winner is match.server:
        match.log.count("server_won")
    if not match.is_over():
        match.point_winner = winner
        bonus.fill_holes(match)
        match.point_winner = None
        if winner is not match.server:
            side_out(match, winner)
    match.log.end_step((match.sides[0].score, match.sides[1].score), match.server.seat)


def side_out(match: Match, side: Side) -> None:
    drawn = match.draw(side, match.rules.side_out_draw)
    match.log.say(f"{side.name} {f'draws {cards_words(drawn)}, ' if drawn else ''}rotates and takes the serve.")
    side.court = {position: side.court[position % POSITIONS + 1] for position in side.court}
    match.server = side


def play_rally(match: Match) -> NoReturn:
    rally = match.rally = Rally(match.server, match.other(match.server))
    roll_turn_rolls(match)
    serve(match, rally)
    while True:
        rally.attacker, rally.defender = rally.defender, rally.attacker
        set_ball(match, rally)
        hit(match, rally)
        dig(match, rally)


def serve(match: Match, rally: Rally) -> None:
    rally.origin = 1
    server = rally.attacker.court[rally.origin]
    assert server is not None
    roll_for_action(match, rally.attacker)
    rally.target = match.ask(rally.attacker, "serve", match.players[server].serve_zones)
    roll_for_action(match, rally.defender)
    contest(match, rally, "serve")


def set_ball(match: Match, rally: Rally) -> None:
    side = rally.attacker
    rally.contest = rally.origin = rally.target = None
    rally.attacker.boost = rally.defender.boost = 0
    roll_for_action(match, side)
    assert side.setter is not None
    assert side.roll is not None
    rally.origin = match.ask(side, "set", match.players[side.setter].set_zones[side.roll - 1])
    match.log.say(f"{side.setter} sets to position {rally.origin}.")


def hit(match: Match, rally: Rally) -> None:
    assert rally.origin is not None
    hitter = rally.attacker.court[rally.origin]
    if hitter is None:
        raise PointOver(rally.attacker, "injury")
    roll_for_action(match, rally.attacker)
    rally.target = match.ask(rally.attacker, "hit", match.players[hitter].hit_zones)
    rally.contest = "block"
    if rally.player_of(rally.defender) is not None:
        roll_for_action(match, rally.defender)
    contest(match, rally, "block")
    total = match.total(rally, rally.attacker)
    assert isinstance(total, int)
    rally.hit_total = total - rally.attacker.boost


def dig(match: Match, rally: Rally) -> None:
    rally.contest, rally.defender.boost = "dig", 0
    if rally.player_of(rally.defender) is None:
        raise PointOver(rally.defender, "injury")
    roll_for_action(match, rally.defender)
    contest(match, rally, "dig")
    rally.digs += 1
    match.log.count("dig")
    if rally.digs == MAX_DIGS:
        raise PointOver(roll_off(match), "stalled")
    if match.rules.turn_roll == "point" and rally.digs % match.rules.reroll_after == 0:
        match.log.count("loop_reroll")
        roll_turn_rolls(match)


def contest(match: Match, rally: Rally, kind: Contest) -> None:
    """Let the teams play cards, then settle. Returns only if the ball goes on."""
    rally.contest = kind
    if match.log.narrated:
        match.log.say(contest_line(match, rally))
    bonus.play_cards(match, rally)
    loser, ending = match.verdict(rally)
    if ending is not None:
        raise PointOver(roll_off(match) if ending == "roll_off" else loser, ending)


# Dice. When both teams roll, Team 1 rolls first.


def roll_turn_rolls(match: Match) -> None:
    if match.rules.turn_roll == "point":
        first, second = match.sides
        first.roll, second.roll = match.roll(), match.roll()
        match.log.say(f"Turn Rolls: {first.name} rolls {first.roll}, {second.name} rolls {second.roll}.")


def roll_for_action(match: Match, side: Side) -> None:
    if match.rules.turn_roll == "action":
        side.roll = match.roll()
        match.log.say(f"{side.name} rolls {side.roll}.")


def roll_off(match: Match) -> Side:
    """The team that loses a roll-off."""
    while True:
        first, second = match.roll(), match.roll()
        match.log.say(f"Roll-off: {match.sides[0].name} rolls {first}, {match.sides[1].name} rolls {second}.")
        if first != second:
            return match.sides[first > second]
