"""How a match reads: lines of the match report, and views and options for a person at the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from textwrap import fill

from volleysim.core.checks import titled
from volleysim.duel.cards import SKILLS, BonusCard, boost_named
from volleysim.duel.readable.state import Match, Rally, Side, rolled
from volleysim.duel.roster import DEFAULT_SET, FACES, Player
from volleysim.duel.view import ACROSS, Move, Option, Team, Total, View

ENDING_WORDS = {
    "serve_fault": "Serve fault",
    "pass_fault": "Pass fault",
    "ace": "Ace",
    "hit_fault": "Hit fault",
    "block_fault": "Block fault",
    "roof": "Roof",
    "roll_off": "Roll-off",
    "kill": "Kill",
    "injury": "Injury",
    "stalled": "Stalled rally",
}

#: A choice among players is a table, one row an option, so that a draft fits one screen.
_CHOICES_OF_PLAYERS = ("draft", "line_up", "setter", "replace")
_SCREEN, _MENU_INDENT = 79, 5


def card_words(card: str) -> str:
    if boost := boost_named(card):
        return f"{boost.skills[0].title()} Boost +{boost.amount}"
    return titled(card)


def cards_words(count: int) -> str:
    return {0: "no card", 1: "a card"}.get(count, f"{count} cards")


def effect_words(card: BonusCard) -> str:
    """Such as "-2 to their pass or block, draw a card"."""
    whose = "your" if card.side == "own" else "their"
    effects = [f"{card.amount:+} to {whose} {' or '.join(card.skills)}"] if card.amount else []
    if card.draw:
        effects.append(f"draw {cards_words(card.draw)}")
    return ", ".join(effects) or "no effect"


def move_words(move: Move) -> str:
    if move.name == "substitution":
        return f"{move.other} for {move.player}"
    if move.name == "free_agent":
        return f"Free Agent for {move.player or 'a blind pick'}"
    targets = " and ".join(filter(None, move[1:]))
    return card_words(move.name) + (f" on {targets}" if targets else "")


# The match report.


def line_up_line(side: Side) -> str:
    court = ", ".join(f"{at} {player}{' (setter)' * (player == side.setter)}" for at, player in side.court.items())
    return f"{side.name} lines up: {court}. Bench: {', '.join(side.bench) or 'nobody'}."


def contest_line(match: Match, rally: Rally) -> str:
    attack, defense = match.total(rally, rally.attacker), match.total(rally, rally.defender)
    attacker, defender = rally.player_of(rally.attacker), rally.player_of(rally.defender)
    if rally.contest == "serve":
        return f"{attacker} serves {attack} to position {rally.target}; {defender} passes {defense}."
    if rally.contest == "block":
        block = f"{defender} blocks {defense}" if defender else "nobody blocks"
        return f"{attacker} hits {attack} to position {rally.target}; {block}."
    return f"The {attack} goes past the block; {defender} digs with {defense}."


def totals_line(match: Match, rally: Rally) -> str:
    attack, defense = match.total(rally, rally.attacker), match.total(rally, rally.defender)
    return f"It stands at {_totals(rally.contest, attack, defense)}."


def _totals(contest: str | None, attack: Total | None, defense: Total | None) -> str:
    answer = "no block" if defense is None else f"{'block' if contest == 'block' else 'pass'} {defense}"
    return f"{'serve' if contest == 'serve' else 'hit'} {attack} against {answer}"


# For a person who plays.


def describe_view(view: View) -> str:
    lines, team, other = [], view.team, view.other_team
    if view.private:
        lines.append(f"You {view.score}, they {view.other_score}. {'You' if view.serving else 'They'} serve.")
    if any(other.court.values()):
        lines += _team_lines(view, other, "Their team")
    else:
        lines.append(f"Their picks: {_names(other.bench)}.")
    if view.decision == "draft":
        lines.append(f"Your picks: {_names(team.bench)}.")
    elif view.decision not in _CHOICES_OF_PLAYERS:
        lines += _team_lines(view, team, "Your team")
    elif court := [f"{position} {player}" for position, player in team.court.items() if player]:
        lines.append(f"Your court: {', '.join(court)}.")
    if view.private:
        held = {_explained(view, Move(card)): count for card, count in Counter(view.hand).items()}
        hand = [f"{card} ×{count}" if count > 1 else card for card, count in held.items()]
        lines.append(f"Your cards: {', '.join(hand) or 'none'}. They hold {other.hand_size}.")
    else:
        lines += _setter_lines(view)
    if view.decision in _CHOICES_OF_PLAYERS:
        lines.append(f"{_question(view)} Each skill shows its totals on faces 1 to 6.")
        lines.append(" " * _MENU_INDENT + _row(view, "", "", SKILLS, "serves", "hits"))
    else:
        lines.append(_question(view))
    return "\n".join(fill(line, _SCREEN, subsequent_indent="  ") if line.endswith(".") else line for line in lines)


def _setter_lines(view: View) -> list[str]:
    """The set zones of those on offer who have any, two players to a line."""
    cards = [view.players[option] for option in view.options if isinstance(option, str)]
    sets = [f"{card.name} {_sets(card)}" for card in cards if set(card.set_zones) != {DEFAULT_SET}]
    return [f"{'' if at else 'Sets:':<6}{'; '.join(sets[at : at + 2])}" for at in range(0, len(sets), 2)]


def _names(players: tuple[str, ...]) -> str:
    return ", ".join(players) or "none"


def _team_lines(view: View, team: Team, title: str) -> list[str]:
    """The court as a table, front row first. Once the team has rolled, the numbers are totals for that roll."""
    width = max(map(len, view.players)) + len(" (setter)")
    heading = title + (f", roll {team.roll}" if team.roll else "") + (", frozen" if team.frozen else "")
    lines = [f"{heading:<{width + 4}} serve  pass   hit block  serves to  hits to"]
    for position in (4, 3, 2, 5, 6, 1):
        if (player := team.court[position]) is None:
            lines.append(f"  {position} (empty)")
            continue
        card = view.players[player]
        totals = [rolled(card, skill, team.roll) for skill in SKILLS] if team.roll else _strengths(card)
        name = f"{player} (setter)" if player == team.setter else player
        numbers = "".join(f"{total:>6}" for total in totals)
        lines.append(f"  {position} {name:<{width}}{numbers}  {_zones(card.serve_zones):<11}{_zones(card.hit_zones)}")
    return [*lines, f"  Bench: {_names(team.bench)}."]


def _question(view: View) -> str:
    if view.pending:
        card = move_words(view.pending)
        voided = view.no_ways % 2
        return f"They voided your {card}. Answer?" if voided else f"Their {card} is about to take effect. Void it?"
    if view.ball and view.ball.contest:
        totals = _totals(view.ball.contest, view.ball.attack, view.ball.defense)
        return f"{'Your' if view.ball.ours else 'Their'} {totals}. Play a card?"
    return {
        "draft": "Pick a player.",
        "line_up": f"Who starts in position {view.position}?",
        "setter": "Who is your setter?",
        "between_points": "Any change before the serve?",
        "serve": "Where do you serve?",
        "set": "Where do you set?",
        "hit": "Where do you hit?",
        "replace": f"Who fills position {view.position}?",
    }[view.decision]


def describe_option(view: View, option: Option) -> str:
    if option is None:
        if view.decision == "draft":
            return f"A blind pick from the {len(view.face_down)} face down"
        return {"between_points": "Play on", "contest": "Play no card", "no_way": "Let it stand"}[view.decision]
    if isinstance(option, str):
        return _card_row(view, view.players[option])
    if isinstance(option, int):
        return _zone_line(view, option)
    if option.name == "substitution" and option.other:
        strengths = "/".join(map(str, _strengths(view.players[option.other])))
        return f"Bring on {option.other} ({strengths}) for {option.player}"
    if option.name == "free_agent" and option.player:
        return f"Free Agent for {_card_line(view.players[option.player])}"
    return _explained(view, option)


def _explained(view: View, move: Move) -> str:
    """A designer's card comes with what it does."""
    own = [f" ({effect_words(card)})" for card in view.rules.cards if card.name == move.name]
    return move_words(move) + "".join(own)


def _zone_line(view: View, zone: int) -> str:
    if view.decision != "set":
        return f"Position {zone}: {_skill(view, view.other_team, zone, 'pass')}"
    hitter, blocker = _skill(view, view.team, zone, "hit"), _skill(view, view.other_team, ACROSS[zone], "block")
    return f"Position {zone}: {hitter} against {blocker}"


def _skill(view: View, team: Team, position: int, skill: str) -> str:
    if (player := team.court[position]) is None:
        return "a hole"
    card = view.players[player]
    if view.rules.turn_roll == "point" and team.roll:
        return f"{player} ({skill} {rolled(card, skill, team.roll)})"
    return f"{player} ({skill} {_with_modifiers(card, skill)})"


def _card_row(view: View, card: Player) -> str:
    totals = ([str(rolled(card, skill, face)) for face in range(1, FACES + 1)] for skill in SKILLS)
    skills = ["".join(total if len(total) == 1 else f"({total})" for total in faces) for faces in totals]
    role = "".join(word[0] for word in card.role.upper().split("_"))
    return _row(view, card.name, role, skills, _zones(card.serve_zones), _zones(card.hit_zones))


def _row(view: View, name: str, role: str, skills: Sequence[str], serves: str, hits: str) -> str:
    columns = "".join(f"{skill:<9} " for skill in skills)
    return f"{name:<{max(map(len, view.players))}} {role:<3}{columns}{serves:<7}{hits}"


def _sets(card: Player) -> str:
    return "/".join(map(_zones, card.set_zones))


def _card_line(card: Player) -> str:
    skills = ", ".join(f"{skill} {_with_modifiers(card, skill)}" for skill in SKILLS)
    zones = f"serves to {_zones(card.serve_zones)}; hits to {_zones(card.hit_zones)}"
    if set(card.set_zones) != {DEFAULT_SET}:
        zones += f"; sets to {_sets(card)}"
    return f"{card.name}, {card.role.replace('_', ' ')}: {skills}; {zones}"


def _with_modifiers(card: Player, skill: str) -> str:
    """Such as "8 [X on 1, 9 on 5]"."""
    strength = _strengths(card)[SKILLS.index(skill)]
    totals = {face: rolled(card, skill, face) for face in range(1, FACES + 1)}
    odd = ", ".join(f"{total} on {face}" for face, total in totals.items() if total != strength)
    return f"{strength} [{odd}]" if odd else str(strength)


def _strengths(card: Player) -> tuple[int, int, int, int]:
    return card.serve, card.pass_, card.hit, card.block


def _zones(zones: tuple[int, ...]) -> str:
    return "".join(map(str, zones))
