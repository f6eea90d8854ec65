"""What each player card and each bonus card is worth."""

from __future__ import annotations

from typing import TYPE_CHECKING

from volleysim.core.dice import Rng
from volleysim.core.errors import InputError
from volleysim.core.game import checked_game, one_set
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import hushable
from volleysim.duel.rules import Duel
from volleysim.studies.duel.values import Valuation

if TYPE_CHECKING:
    import pandas as pd


@hushable
def player_values(
    game: Duel,
    policy: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """The win chance that each player card adds, best first.

    Each match is played as drafted, and again on the same dice with a copy of the card in place of one team's last
    pick. The seats take turns to get it. Fixed `teams` are set aside, since there would be no last pick.

    Args:
        game: The rules.
        policy: Both teams' policy. None is the coach.
        matches: How many for each card. None is 4,000 with the coach, 20,000 with another bot on the kernel,
            200 with a function and 40 with `search`.
        rng: An integer seed, a NumPy Generator or SeedSequence, or None for fresh entropy.
        threads: None uses every core that the process may use. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.

    Returns:
        By player: `value`, `low`, `high`; `role`; and `pick_order`, `pick_low`, `pick_high`, the mean number of the
        pick that takes the card when it is dealt face up. A card that nobody takes counts as one past the last pick.
        It prints its caveats, and `frame.attrs` has the `seed`, `matches`, `policy`, `caveat` and `notice`.
    """
    valuation = Valuation(drafted(checked_duel(game)), policy, matches, rng, threads, progress)
    players, picks = valuation.players(), valuation.pick_orders()
    players["role"] = players.index.map({card.name: card.role for card in game.roster})
    players[picks.columns] = picks
    return players


@hushable
def card_values(
    game: Duel,
    policy: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """The win chance that one more copy of each bonus card in the opening hand adds, best first.

    Each match is played as dealt, and again on the same dice with the extra card, which comes from outside the deck.
    The arguments are those of `player_values`, and the columns are `value`, `low`, `high`.
    """
    return Valuation(checked_duel(game), policy, matches, rng, threads, progress).cards()


def drafted(game: Duel) -> Duel:
    if game.teams is None:
        return game
    return game.replace(teams=None, team_size=min(map(len, game.teams)), face_up=min(game.face_up, len(game.roster)))


def checked_duel(game: object) -> Duel:
    if not isinstance(rules := checked_game(game), Duel):
        advice = "Pass the rules of one set, game.game." if isinstance(one_set(rules), Duel) else ""
        raise InputError(f"game must be Volleyball Duel, such as vs.Duel(), not {rules.title}.", advice=advice)
    return rules
