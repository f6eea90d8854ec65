"""Volleyball Duel's fields, and changes to them, in the words of its rulebook."""

from collections.abc import Sequence
from pathlib import PurePath

from volleysim.core.checks import titled
from volleysim.core.estimates import counted
from volleysim.core.phrases import Phrase
from volleysim.duel.cards import BonusCard
from volleysim.duel.fields import invented_roster
from volleysim.duel.roster import Player
from volleysim.edits.words import listed, reordered

_SKILLS = ("serve", "pass", "hit", "block")


def _modifier(skill: str, face: int) -> Phrase:
    def says(old: int | str, new: int | str, player: Player) -> str:
        was, now = ("a fault" if mark == "X" else f"{mark:+}" if mark else "0" for mark in (old, new))
        return f"{player.name}'s {skill} on a {face} is {now}, not {was}"

    meaning = f"Added to the {skill} when the Turn Roll is {face}. X is a fault."
    return Phrase(f"{{card}}'s {skill} on a {face}", says, meaning)


def _zones(label: str, verb: str, when: str = "") -> Phrase:
    def says(old: Sequence[int], new: Sequence[int], player: Player) -> str:
        return f"{player.name} {verb} to position {listed(new, 'or')}{when}, not {listed(old, 'or')}"

    return Phrase(f"{{card}}'s {label}{when}", says, f"The court positions that the player {verb} to{when}.")


def _role(old: str, new: str, player: Player) -> str:
    return f"{player.name}'s role is {new.replace('_', ' ')}, not {old.replace('_', ' ')}"


def _new_player(_: object, player: Player, __: object) -> str:
    strengths = f"serve {player.serve}, pass {player.pass_}, hit {player.hit} and block {player.block}"
    return f"{player.name} joins the roster, with {strengths}"


def _roster(old: Sequence[Player], new: Sequence[Player], _: object) -> str:
    if reordered(old, new):
        return "The roster's players are in another order"
    sources = [getattr(old, "source", "the earlier one"), getattr(new, "source", "your own")]
    # A page may be sent to others, so it shows the folders only if they are all that tells the files apart.
    names = [PurePath(source).name for source in sources]
    was, now = (
        "the invented one" if cards == invented_roster() else f"{name} ({len(cards)} players)"
        for cards, name in zip((old, new), sources if names[0] == names[1] else names, strict=True)
    )
    return f"The roster is {now}, not {was}"


def _does(card: BonusCard) -> str:
    whose = "the other team's" if card.side == "other" else "its own team's"
    change = f"adds {card.amount} to" if card.amount > 0 else f"takes {-card.amount} from"
    effects = [f"{change} {whose} {listed(card.skills, 'or')}"] if card.amount else []
    if card.draw:
        effects.append(f"draws {counted(card.draw, 'cards')}")
    return listed(effects or ["does nothing"])


def _teams(_: object, teams: Sequence[Sequence[str]] | None, __: object) -> str:
    if teams is None:
        return "The teams are drafted"
    return f"The teams are fixed: {' against '.join(', '.join(team) for team in teams)}"


PHRASES = {
    "roster": Phrase(says=_roster),
    "roster.*": Phrase(says=_new_player),
    "roster.*.role": Phrase(says=_role, help="The player's role."),
    **{f"roster.*.{skill}": Phrase(help=f"The player's strength on a {skill}.") for skill in _SKILLS},
    **{f"roster.*.{skill}_{face}": _modifier(skill, face) for skill in _SKILLS for face in range(1, 7)},
    **{f"roster.*.set_{face}": _zones("set", "sets", f" on a {face}") for face in range(1, 7)},
    "roster.*.serve_zones": _zones("serve zones", "serves"),
    "roster.*.hit_zones": _zones("hit zones", "hits"),
    "cards.*": Phrase(says=lambda _, card, __: f"A new bonus card, {titled(card.name)}, {_does(card)}"),
    "cards.*.*": Phrase(says=lambda _, __, card: f"{titled(card.name)} {_does(card)}"),
    "deck.*": Phrase("Copies of {key}", "The deck has {new:copies} of {key}, not {old:d}"),
    "face_up": Phrase("Players face up", "The draft deals {new:players} face up, not {old}"),
    "team_size": Phrase("Team size", "Each team has {new} players, not {old}"),
    "hand_size": Phrase("Bonus cards dealt", "Each team is dealt {new:bonus cards}, not {old}"),
    "teams": Phrase("Fixed teams", _teams),
    "turn_roll": Phrase(
        "Turn Rolls", {"point": "Each team rolls once a point", "action": "Each touch of the ball has its own roll"}
    ),
    "reroll_after": Phrase("Digs before new Turn Rolls", "Both teams roll again after {new:digs}, not {old}"),
    "draft": Phrase(
        "Draft order",
        {"alternate": "The teams take turns to draft", "snake": "The draft snakes: one pick, then two each in turn"},
    ),
    "first_serve": Phrase("Who serves first", "The {new} seat serves first"),
    "side_out_draw": Phrase("Cards drawn on a side-out", "A side-out draws {new:bonus cards}, not {old}"),
}
