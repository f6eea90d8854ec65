"""What an engine answers about one set of rules. `volleysim.engines.engine_of` picks the engine."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from volleysim.core.errors import NotSolvableError, PolicyError
from volleysim.core.policy import Policy, Tabulated
from volleysim.core.race import Race

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from volleysim.core.dice import Dice
    from volleysim.core.game import Game, Matchup, Player
    from volleysim.core.replay import Log, Replay
    from volleysim.core.solution import Solution
    from volleysim.core.visits import Pick, Round, Visits


@dataclass(frozen=True, eq=False)
class Reply(Tabulated):
    """A best response that knows how often it beats the policy that it answers, over both seats."""

    chance: float


class Engine(Protocol):
    """An engine is cheap, and is made afresh for each call. One that subclasses this inherits the refusals below."""

    @property
    @abstractmethod
    def game(self) -> Game: ...

    # Playing.

    def usual_policy(self) -> str:
        """The policy that plays where none is named."""
        return self.game.default_policy

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        """Work to do once a call for each policy, such as tabulating a function."""
        return policy

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        raise PolicyError(f"{self.game.title} has too many cases to tabulate. Pass the policy to simulate as it is.")

    @abstractmethod
    def pair(self, first: Policy, second: Policy) -> Matchup:
        """Seat two prepared policies. Raises if either is not for this game, or if the match cannot end."""

    @abstractmethod
    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        """Play one whole match on the readable engine, and tell `log` what happens."""

    def can_draw(self) -> bool:
        """Whether the rules allow a drawn match."""
        return Race.of(self.game).draws

    # Best play.

    def solve(self) -> Solution:
        raise not_solvable(self.game)

    def best_response(self, policy: Policy) -> Policy:
        """The policy that beats a prepared `policy` most often, from either seat."""
        raise not_solvable(self.game)

    def option_values(self, view: Any) -> Sequence[float]:
        """The deciding side's chance to win after each of `view.options`, if both play optimally from then on."""
        raise not_solvable(self.game)

    def values_options(self) -> bool:
        """Whether `option_values` is worth trying."""
        return self.game.solvable

    def win_chances(self, replay: Replay) -> Sequence[float]:
        """The first seat's chance under optimal play, at the start of a replay and after each of its steps."""
        raise not_solvable(self.game)

    def pick_values(self) -> dict[str, tuple[float, float]]:
        """Where a match opens with a secret pick: each option's chance against best play, from each seat."""
        return {}

    def idle_cards(self) -> tuple[str, ...]:
        """The cards that add next to nothing to the hand that holds them."""
        return ()

    def draft_cards(self) -> tuple[str, ...]:
        """The cards that the sides draft before a match, if `pair_with_card` can tell what each is worth."""
        return ()

    def pair_with_card(self, policy: Policy, card: str) -> tuple[Matchup, Matchup]:
        """A prepared policy against itself, with a copy of `card` for one seat's last pick, and then the other's."""
        raise PolicyError(f"{self.game.title} has no draft of cards.")

    def pick_matrix(self) -> Pick | None:
        """None unless a match opens with a secret choice."""
        return None

    def restricted_chances(self, never: Callable[[Any, Any], Any]) -> tuple[float, float]:
        """From the first seat and from the second, the chance of a side that is barred from some options.

        Both play their best, and the other side knows. `never` is as in `restrict`.
        """
        raise not_solvable(self.game)

    def find_view(self, score: tuple[int, int], shown: Mapping[str, Any]) -> Any:
        """The view that has these fields, at the deciding side's score. Raises unless they tell one position."""
        raise not_solvable(self.game)

    def option_points(self, view: Any) -> Sequence[float]:
        """After each option: side 0's points in this round less the other's, if both play for those alone."""
        raise not_solvable(self.game)

    # How often things come up.

    def scores(self) -> dict[str, NDArray[np.int64]]:
        """Each standing that a deciding side can see: `score`, `other_score` and, if views have it, `round`."""
        raise not_solvable(self.game)

    def visits(self, policy: Policy, other: Policy | None, groups: NDArray[np.integer], valued: bool = False) -> Visits:
        """The choices that a prepared `policy` meets against `other`. `groups` numbers a group for each of `scores`.

        Values are under best play. With no `other` it meets its best response, and they are under those two.
        """
        raise not_solvable(self.game)

    def decisions_that_matter(self, first: Policy, second: Policy, stake: float) -> float:
        """How many choices a match has, for both sides, where a random option costs at least `stake` of a win."""
        raise not_solvable(self.game)

    def first_round(self, first: Policy, second: Policy, thrown: int | None = None) -> Round:
        """With `thrown`, from its opening throw on, given that outcome, counting from 0 in ascending order."""
        raise not_solvable(self.game)

    # What all that costs.

    def check_limits(self, policy: Policy, exact: bool | str = False) -> None:
        """Raise before any work if this resolved policy is past a limit or, with `exact`, if its chain is.

        `exact="quickly"` comes from a caller that can simulate, and may also refuse a chain that would take minutes.
        """
        return

    def cost(self) -> float:
        """Roughly what exact figures cost, where the published dice games cost 1. A search budgets by it."""
        return 1.0


def not_solvable(game: Game) -> NotSolvableError:
    return NotSolvableError(f"{game.title} has no exact solution.", advice="Use simulate for an estimate.")
