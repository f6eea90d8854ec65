"""What a team can see when it decides. Players appear by name, and `View.players` has their cards."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from volleysim.duel.fields import DuelFields
from volleysim.duel.roster import Player

Decision: TypeAlias = Literal[
    "draft", "line_up", "setter", "between_points", "serve", "set", "hit", "contest", "no_way", "replace"
]
Contest: TypeAlias = Literal["serve", "block", "dig"]
Total: TypeAlias = int | Literal["X"]

#: The blocker that a hit from each position meets.
ACROSS = {4: 2, 3: 3, 2: 4, 5: 2, 6: 3, 1: 4}


class Move(NamedTuple):
    """A bonus card with its targets, or a substitution.

    `Move("substitution", leaving, entering)`, `Move("swap", one, other)`, `Move("ouch", victim)`,
    `Move("free_agent", player)` with None for a blind pick, and `Move(card)` for the rest.
    """

    name: str
    player: str | None = None
    other: str | None = None

    def __repr__(self) -> str:
        return f"Move({', '.join(repr(part) for part in self if part is not None)})"


Option: TypeAlias = Move | str | int | None


class Team(NamedTuple):
    """What both sides know of a team."""

    #: The player in each position, 1 to 6. None is a hole.
    court: Mapping[int, str | None]
    bench: tuple[str, ...]
    setter: str | None
    #: For each player who has been in a substitution, the only one that it may now be substituted for.
    pairs: Mapping[str, str]
    injured: tuple[str, ...]
    #: The Turn Roll, or the latest roll under `turn_roll="action"`. None before the point's first.
    roll: int | None
    #: What either team's cards add to its total in this contest.
    boost: int
    frozen: bool
    #: Whether it has made its one substitution of this break.
    substituted: bool
    hand_size: int


class Ball(NamedTuple):
    """Where a rally stands."""

    #: Whether the deciding team is the one that serves, sets or hits.
    ours: bool
    #: None while a zone is being picked.
    contest: Contest | None
    #: The position of the server or hitter, and the opposing position that it picked. None until known.
    origin: int | None
    target: int | None
    #: In a contest: the serve or hit total, and the pass or block total, with boosts. A hole has no total.
    attack: Total | None
    defense: Total | None
    #: In a contest: whether the deciding team stands to lose it.
    losing: bool
    #: In a contest: whether the last turn was a pass, so that another pass settles it.
    passed: bool
    #: Good digs so far in this point.
    digs: int


class View(NamedTuple):
    """One decision, and everything that the deciding team can see."""

    decision: Decision
    options: tuple[Option, ...]
    #: 0 for Team 1, which picks first, and 1 for Team 2.
    seat: int
    score: int
    other_score: int
    serving: bool
    team: Team
    other_team: Team
    #: The team's own bonus cards.
    hand: tuple[str, ...]
    #: Every bonus card played so far, the latest last.
    discards: tuple[str, ...]
    pile_size: int
    #: The pool. The face-down players are in the roster's order, which says nothing of the order of their pile.
    face_up: tuple[str, ...]
    face_down: tuple[str, ...]
    #: None outside a rally.
    ball: Ball | None
    #: For "line_up" and "replace": the position to fill.
    position: int | None
    #: For "no_way": the card that began the chain, and how many No Ways followed. After an odd number it is ours.
    pending: Move | None
    no_ways: int
    #: For a "replace" just after a point: whether the team won that point.
    won_point: bool | None
    #: Every player's card, by name.
    players: Mapping[str, Player]
    rules: DuelFields

    @property
    def private(self) -> bool:
        """Whether the other team must look away, because the hand is in view."""
        return self.decision not in ("draft", "line_up", "setter")

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._asdict().items() if name != "players")
        return f"View({', '.join(shown)})".replace("mappingproxy", "")
