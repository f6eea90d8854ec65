"""The readable engine: a match of Trolley Volley, as the rules tell it."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, Literal

from volleysim.core.dice import WORD_CAPACITY
from volleysim.core.tabulation import View
from volleysim.trolley.scoring import DERAIL, NO_TROLLEY, Hand, Volley

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.game import Player
    from volleysim.core.replay import Log
    from volleysim.trolley.rules import Trolley


class TrolleyView(View):
    """What one side sees when it chooses which dice to keep."""

    fields = ("role", "dice", "other_dice", "score", "other_score", "options")

    role: Literal["offense", "defense"]
    dice: Hand
    #: Offense sees defense's roll. Defense sees the dice that offense kept.
    other_dice: Hand
    score: int
    other_score: int
    #: See `keeps`.
    options: tuple[Hand, ...]


@lru_cache(maxsize=1 << 14)
def keeps(hand: Hand) -> tuple[Hand, ...]:
    """Every distinct choice of dice to keep: the most dice first, then in ascending order."""
    return tuple(dict.fromkeys(keep for size in range(len(hand), -1, -1) for keep in combinations(hand, size)))


def view_of(role: str, dice: Hand, other_dice: Hand, score: int, other_score: int) -> TrolleyView:
    return TrolleyView(
        role=role, dice=dice, other_dice=other_dice, score=score, other_score=other_score, options=keeps(dice)
    )


def play(game: Trolley, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
    rules, score, offense = game._volley(), list(game.start), 0
    while max(score) < game.target:
        gain = _play_volley(rules, players, offense, score, dice, log)
        score[offense] += gain
        if not gain:
            offense = 1 - offense
        log.end_step((score[0], score[1]), position=offense)


def _play_volley(
    rules: Volley, players: tuple[Player, Player], offense: int, score: list[int], dice: Dice, log: Log
) -> int:
    """Play one volley with the seat `offense` on offense, and return what it scores."""
    defense = 1 - offense

    def roll(count: int, kept: Hand = ()) -> Hand:
        return tuple(sorted(kept + dice.roll(rules.sides, count - len(kept))))

    dice.new_word()
    attack, guard = roll(rules.offense_dice), roll(rules.defense_dice)
    log.say(f"{log.names[offense]} rolls {spell(attack)} on offense, {log.names[defense]} rolls {spell(guard)}.")
    attack_kept = players[offense](view_of("offense", attack, guard, score[offense], score[defense]))
    guard_kept = players[defense](view_of("defense", guard, attack_kept, score[defense], score[offense]))
    if needs_two_words(rules):
        dice.new_word()
    attack, guard = roll(rules.offense_dice, attack_kept), roll(rules.defense_dice, guard_kept)
    log.say(f"Offense keeps {spell(attack_kept)} and ends with {spell(attack)}.")
    log.say(f"Defense keeps {spell(guard_kept)} and ends with {spell(guard)}.")

    outcome = rules.outcome(attack, guard)
    log.count(rules.outcomes[outcome])
    gain = rules.gains[outcome]
    if outcome in (DERAIL, NO_TROLLEY):
        verdict = "Derailed" if outcome == DERAIL else "No trolley"
    else:
        verdict = f"Trolley {spell(tuple(rules.best_trolley(attack, guard) or ()))} scores {gain}"
    log.say(f"{verdict}." if gain else f"{verdict}: {log.names[defense]} takes offense.")
    return gain


def needs_two_words(rules: Volley) -> bool:
    """Whether the dice are too many for one random word to serve both the roll and the re-roll."""
    return bool(rules.sides ** (2 * (rules.offense_dice + rules.defense_dice)) > WORD_CAPACITY)


def spell(dice: Hand) -> str:
    return " ".join(map(str, dice)) or "nothing"
