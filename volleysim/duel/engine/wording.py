"""How a match reads: lines of the match report, and views and options for a person at the terminal."""

from __future__ import annotations

from collections import Counter

from volleysim.duel.cards import BOOSTS, SKILLS
from volleysim.duel.engine.state import Match, Rally, Side, rolled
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


def card_words(card: str) -> str:
    if card in BOOSTS:
        return f"{BOOSTS[card].skill.title()} Boost +{BOOSTS[card].amount}"
    return card.replace("_", " ").title()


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
    if view.decision == "draft":
        lines = [f"Their picks: {_names(view.other_team.bench)}.", f"Your picks: {_names(view.team.bench)}."]
        return "\n".join([*lines, "Pick a player."])
    hand = [card_words(card) + f" ×{count}" * (count > 1) for card, count in Counter(view.hand).items()]
    lines = [f"You {view.score}, they {view.other_score}. {'You' if view.serving else 'They'} serve."]
    lines += _team_lines(view, view.other_team, "Their team") + _team_lines(view, view.team, "Your team")
    if view.decision not in ("line_up", "setter"):
        lines.append(f"Your cards: {', '.join(hand) or 'none'}. They hold {view.other_team.hand_size}.")
    return "\n".join([*lines, _question(view)])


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
        name, numbers = player + " (setter)" * (player == team.setter), "".join(f"{total:>6}" for total in totals)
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
        return _card_line(view.players[option])
    if isinstance(option, int):
        return _zone_line(view, option)
    if option.name == "substitution" and option.other:
        strengths = "/".join(map(str, _strengths(view.players[option.other])))
        return f"Bring on {option.other} ({strengths}) for {option.player}"
    if option.name == "free_agent" and option.player:
        return f"Free Agent for {_card_line(view.players[option.player])}"
    return move_words(option)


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


def _card_line(card: Player) -> str:
    skills = ", ".join(f"{skill} {_with_modifiers(card, skill)}" for skill in SKILLS)
    zones = f"serves to {_zones(card.serve_zones)}; hits to {_zones(card.hit_zones)}"
    if set(card.set_zones) != {DEFAULT_SET}:
        zones += f"; sets to {'/'.join(map(_zones, card.set_zones))}"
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
