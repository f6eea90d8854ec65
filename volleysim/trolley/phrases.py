"""Trolley Volley's fields, and changes to them, in the words of its rulebook."""

from typing import Any

from volleysim.core.estimates import counted
from volleysim.core.phrases import Phrase


def _faces(role: str) -> Phrase:
    def says(_: object, faces: tuple[int, ...] | None, game: Any) -> str:
        return f"{role}'s dice show {', '.join(map(str, faces)) if faces else f'1 to {game.sides}'}"

    return Phrase(f"{role}'s die faces", says)


def _rerolls(old: int, new: int, _: object) -> str:
    return f"Each side has {counted(new, 're-rolls')}, not {old}" if new else "The first roll stands, with no re-roll"


def _catch_up(old: int, new: int, _: object) -> str:
    if not new:
        return "Offense gets no extra die when it is behind"
    rule = f"Offense rolls one more die when it is {new} or more behind"
    return f"{rule}, not {old}" if old else rule


PHRASES = {
    "offense_dice": Phrase("Offense's dice", "Offense rolls {new:dice}, not {old}"),
    "defense_dice": Phrase("Defense's dice", "Defense rolls {new:dice}, not {old}"),
    "sides": Phrase("Sides of a die", "The dice have {new} sides, not {old}"),
    "points.*": Phrase("Points for a trolley of {key}", "A trolley of {key} scores {new:points}, not {old:d}"),
    "derail_count": Phrase("Dice alike that derail", "It takes {new} alike to derail, not {old}"),
    "link": Phrase(
        "Defense die in a trolley",
        {
            "shown": "A trolley counts if a defense die shows any of its faces",
            "needed": "A trolley counts only if it needs a defense die",
        },
    ),
    "rerolls": Phrase("Re-rolls", _rerolls),
    "defense_points.derail": Phrase(
        "Defense's points for a derail", "Defense scores {new:points} for a derail, not {old:d}"
    ),
    "defense_points.no_trolley": Phrase(
        "Defense's points for no trolley", "Defense scores {new:points} when there is no trolley, not {old:d}"
    ),
    "next_offense": Phrase(
        "Who takes offense next",
        {
            "scorer": "Offense stays on if it scored",
            "alternate": "The roles swap after every volley",
            "trailer": "The side that is behind takes offense",
        },
    ),
    "declares_first": Phrase(
        "Who picks up first",
        {"offense": "Offense picks up its dice first", "defense": "Defense picks up its dice first"},
    ),
    "offense_faces": _faces("Offense"),
    "defense_faces": _faces("Defense"),
    "catch_up": Phrase("Deficit for an extra die", _catch_up),
}
