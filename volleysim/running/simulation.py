"""Playing matches: `simulate`, `sample` and `replay`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import VolleysimError
from volleysim.core.executors import ExecutorLike, checked_executor, thread_count
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import Progress, hushable
from volleysim.core.race import DRAW, FIRST, ending_of
from volleysim.core.records import CALLED, EVENTS, FIRST_SCORE, LENGTH, SECOND_SCORE
from volleysim.core.replay import Log, Replay, seat_names
from volleysim.core.results import Result
from volleysim.core.saved import Data
from volleysim.engines import engine_of, resolve
from volleysim.files.atomic import check_writable
from volleysim.files.paths import PathLike
from volleysim.running.checkpoint import Checkpoint, resumed_policy
from volleysim.running.fingerprint import question
from volleysim.running.jobs import MAX_MATCHES, CallSizer, Job
from volleysim.running.pairing import Pairing
from volleysim.running.precision import Extent
from volleysim.running.runs import Run, play

if TYPE_CHECKING:
    import pandas as pd

MAX_SAMPLE = 5_000_000
_DEFAULT_SAMPLE = 10_000


@hushable
def simulate(
    game: Game,
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    swap_seats: bool = False,
    threads: int | None = None,
    executor: ExecutorLike = None,
    progress: bool | None = None,
    checkpoint: PathLike | None = None,
    precision: float | None = None,
) -> Result:
    """Play policy `a` against policy `b`.

    Args:
        game: The rules.
        a: The policy in the first seat: a name, a policy object or a function. None is the game's strongest fast one.
        b: The policy in the second seat.
        matches: How many to play. None is 1,000,000 in the dice games, and fewer in Duel.
        rng: An integer seed, whatever else `numpy.random.default_rng` takes as one, or None for fresh entropy.
        swap_seats: Give `a` the second seat in odd-numbered matches.
        threads: None uses every core that the process may use. The result does not depend on it.
        executor: A `concurrent.futures.Executor` or a Dask client, to play there. The result does not depend on it.
        progress: None shows a bar on a terminal or in a notebook once the run passes a second.
        checkpoint: A file that keeps the count so far. The same call resumes from it, and so does one for more matches.
        precision: Stop once the win rate's interval is within this on each side, as 0.002 for 0.2 points. `matches` is
            then the most to play, and None sets no limit.
    """
    extent, workers, pool = Extent(matches, precision), thread_count(threads), checked_executor(executor)
    if checkpoint is not None:
        check_writable(checkpoint)  # Before tabulating or solving.
        a, b = (resumed_policy(game, policy, checkpoint, seat) for seat, policy in enumerate((a, b)))
    pairing = Pairing.of(game, a, b, swap_seats, progress)

    def aspects() -> Data:
        settings = {"swap_seats": pairing.swap_seats, **extent.settings}
        given = resolve(game, a), resolve(game, b)
        return question("simulate", game, given, pairing.policies) | {"settings": settings}

    with Checkpoint(checkpoint, rng, aspects) as kept:
        run = Run("run", Job(pairing, kept.seed), *extent.of(pairing), kept, progress)
        ((_, ending),) = play([run], workers, pool)
    if isinstance(ending, VolleysimError):
        raise ending
    return pairing.result(kept.seed, ending, extent.shortfall(ending))


@hushable
def sample(
    game: Game,
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    matches: int | None = None,
    rng: Rng = None,
    swap_seats: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """A row for each match that `simulate` plays with the same arguments; 10,000 at most by default.

    The columns are `winner` (a seat, 0 or 1, and missing for a draw), `a_seat`, `score_0` and `score_1` by seat,
    `length`, and each event. The seed is in `frame.attrs["seed"]`.
    """
    import pandas as pd

    count = None if matches is None else whole("matches in a sample", matches, 1, MAX_SAMPLE)
    seed = seed_of(rng)
    pairing = Pairing.of(game, a, b, swap_seats, progress)
    count = count or min(_DEFAULT_SAMPLE, pairing.matchups[0].default_matches)
    events = game.event_names()
    rows = np.empty((count, EVENTS + len(events)), np.int32)
    with Progress(progress, count, game.title, "matches") as bar:
        for call in CallSizer().calls(range(count)):
            for _, own, records in pairing.play(keys_of(seed), call, drama=False):
                rows[own.start : own.stop : own.step] = records
            bar.advance(len(call))
    seat = (ending_of(rows[:, FIRST_SCORE], rows[:, SECOND_SCORE], rows[:, CALLED]) - FIRST).astype(np.int32)
    drawn = seat == DRAW - FIRST
    columns = {
        "winner": pd.arrays.IntegerArray(seat, drawn) if drawn.any() or engine_of(game).can_draw() else seat,
        "a_seat": np.arange(count, dtype=np.int32) % len(pairing.matchups),
        "score_0": rows[:, FIRST_SCORE],
        "score_1": rows[:, SECOND_SCORE],
        "length": rows[:, LENGTH],
    }
    columns |= zip(events, rows[:, EVENTS:].T, strict=True)
    # A copy would double the memory that the largest sample needs.
    frame = pd.DataFrame(columns, index=pd.RangeIndex(count, name="match"), copy=False)
    frame.attrs["seed"] = seed
    return frame


def replay(
    game: Game, a: PolicyLike = None, b: PolicyLike = None, *, rng: Rng = None, match: int = 0, swap_seats: bool = False
) -> Replay:
    """Match number `match` of the run that `simulate` plays with the same arguments, roll by roll."""
    match, seed = whole("match", match, 0, MAX_MATCHES - 1), seed_of(rng)
    pairing = Pairing.of(game, a, b, swap_seats)
    a_seat = match % len(pairing.matchups)
    by_seat = pairing.names[a_seat], pairing.names[1 - a_seat]
    log = Log(game, match, names=seat_names(by_seat))
    pairing.matchups[a_seat].play_readably(keys_of(seed), match, log)
    return log.replay(by_seat, seed)
