"""What a competent user would write instead of volleysim.

Each peer plays the published rules, Trolley Volley with `expected_points` on both sides or the Championship with no
skills, and returns the first seat's wins. It counts nothing else. In C there is also the Championship with its cards.
"""

import ctypes
import random
import subprocess
import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path

import numba
import numpy as np

import volleysim as vs
from volleysim.championship.accelerator.exact.tabulate import strategy_of
from volleysim.championship.accelerator.tables.numbering import cases_of
from volleysim.championship.rolls import ROLLS, Stage
from volleysim.core.dice import Stream
from volleysim.core.tabulation import thresholds
from volleysim.engines import engine_of
from volleysim.trolley.view import keeps, view_of

POWERS = 6 ** np.arange(6)[::-1]


@cache
def trolley_tables():
    """By ordered roll of the six dice: a bit for each die that `expected_points` re-rolls, and their points."""
    game, policy = vs.Trolley(), vs.policies.ExpectedPoints()
    player, _ = engine_of(game).pair(policy, policy).players(Stream(0), Stream(0))
    rules = game._volley()

    @cache
    def decide(offense, defense):
        kept = player(view_of("offense", offense, defense, 0, 0))
        answer = player(view_of("defense", defense, kept, 0, 0))
        return kept, answer, rules.gains[rules.outcome(offense, defense)]

    rerolls, points = [], []
    for roll in product(range(1, 7), repeat=6):
        *keeps, gain = decide(tuple(sorted(roll[:4])), tuple(sorted(roll[4:])))
        sides = zip((roll[:4], roll[4:]), keeps, strict=True)
        again = [dice[:at].count(face) >= kept.count(face) for dice, kept in sides for at, face in enumerate(dice)]
        rerolls.append(sum(bit << die for die, bit in enumerate(again)))
        points.append(gain)
    return np.array(rerolls, np.uint8), np.array(points, np.uint8)


def one_at_a_time(face):
    """Both games as plain loops over `face()`, which rolls 0 to 5. They serve as they are, and under Numba."""

    def trolley(matches, rerolls, points, dice, scores):
        wins = 0
        for _ in range(matches):
            scores[0] = scores[1] = seat = 0
            while scores[seat] < 25:
                roll = final = 0
                for die in range(6):
                    dice[die] = face()
                    roll = 6 * roll + dice[die]
                for die in range(6):
                    final = 6 * final + (face() if rerolls[roll] >> die & 1 else dice[die])
                scores[seat] += points[final]
                if not points[final]:
                    seat = 1 - seat
            wins += seat == 0
        return wins

    def championship(matches, scores):
        wins = 0
        for _ in range(matches):
            scores[0] = scores[1] = server = 0
            while scores[server] < 5:
                receiver, ball = 1 - server, face() + 1
                while True:
                    value = face() + face() + face() + 3 - ball
                    if value > 0:
                        value -= face() + 1
                    if value > 0:
                        value -= face() + 1
                    if value <= 0:
                        break
                    value -= face() + 1
                    receiver, ball = receiver ^ (value > 0), abs(value)
                server = 1 - receiver
                scores[server] += 1
            wins += server == 0
        return wins

    return trolley, championship


def python():
    trolley, championship = one_at_a_time(partial(random.Random(1).randrange, 6))
    tables = [table.tolist() for table in trolley_tables()]
    return lambda n: trolley(n, *tables, [0] * 6, [0, 0]), lambda n: championship(n, [0, 0])


def plain_numba():
    numba.njit(lambda: np.random.seed(1))()  # noqa: NPY002  # Numba's own generator, not NumPy's.
    face = numba.njit(inline="always")(lambda: np.random.randint(0, 6))  # noqa: NPY002
    trolley, championship = map(numba.njit, one_at_a_time(face))
    dice, scores = np.zeros(6, np.int64), np.zeros(2, np.int64)
    return lambda n: trolley(n, *trolley_tables(), dice, scores), lambda n: championship(n, scores)


@cache
def _c_library():
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("plain.c"), Path(folder, "plain.so")
        subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True)
        library = ctypes.CDLL(str(built))
    library.trolley.argtypes = ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p
    library.championship.argtypes = (ctypes.c_int64,)
    library.championship_with_cards.argtypes = library.trolley.argtypes
    library.trolley.restype = library.championship.restype = library.championship_with_cards.restype = ctypes.c_int64
    return library


def plain_c():
    library = _c_library()
    return lambda n: library.trolley(n, *(table.ctypes.data for table in trolley_tables())), library.championship


def plain_c_with_cards():
    """The published Championship with `optimal` on both sides, from a table of that policy."""
    game = vs.Championship()
    cases, strategy = cases_of(game), strategy_of(game, vs.policies.Optimal())
    hands, table = cases.hands[0], strategy.tables[0]
    bits, effects = hands.holds @ 2 ** np.arange(6), game.skills[-1].effects  # Lucky Shot has them all, in order.
    rows = table.row(*np.indices((5, 5, len(hands), len(hands))))
    policy, picks = np.zeros((5, 5, 64, 64, 5, 44, 2), np.uint8), np.zeros((2, 64))
    for at, roll in enumerate(ROLLS):
        plays = [(1 << cases.skills.index(skill), effects.index(effect)) for skill, effect in cases.plays[roll]]
        numbers = table.rows[:, cases.origin[Stage(roll)] :][:, : cases.top[roll] + 1]
        policy[:, :, bits[:, None], bits, at, : numbers.shape[1]] = np.array([(0, 0), *plays], np.uint8)[numbers][rows]
    picks[:, bits[hands.openings]] = strategy.picks
    picks = thresholds(picks)
    return lambda n: _c_library().championship_with_cards(n, policy.ctypes.data, picks.ctypes.data)


def array_steps(xp):
    """Both games as (target, dice a step, step) over arrays of matches, for NumPy or JAX.

    A state's rows are the leading side's score, the other score, the leading side's seat, and the ball.
    The leading side is the one on offense, or the one that last sent the ball over or won a rally.
    """
    rerolls, points = map(xp.asarray, trolley_tables())

    def volley(state, dice):
        mine, yours, seat, ball = state
        again = rerolls[POWERS @ dice[:6]] >> xp.arange(6, dtype=xp.uint8)[:, None] & 1
        gain = points[POWERS @ xp.where(again, dice[6:], dice[:6])]
        swap = gain == 0
        return xp.where(swap, yours, mine + gain), xp.where(swap, mine, yours), seat ^ swap, ball

    def exchange(state, dice):
        mine, yours, seat, ball = state
        value = dice[0] + dice[1] + dice[2] - dice[3] - dice[4] + 1 - xp.where(ball < 0, dice[6] + 1, ball)
        failed, value = value <= 0, value - dice[5] - 1
        swap = value > 0
        ball = xp.where(failed, -1, abs(value))
        return xp.where(swap, yours, mine + failed), xp.where(swap, mine, yours), seat ^ swap, ball

    return (25, 12, volley), (5, 7, exchange)


def vectorised_numpy():
    generator = np.random.default_rng(1)

    def play(target, dice, step, matches):
        state, wins = [np.full(matches, value, np.int8) for value in (0, 0, 0, -1)], 0
        while len(state[0]):
            state = step(state, generator.integers(6, size=(dice, len(state[0])), dtype=np.int8))
            playing = state[0] < target
            wins += int(np.count_nonzero(state[2][~playing] == 0))
            state = [row[playing] for row in state]
        return wins

    return [partial(play, *game) for game in array_steps(np)]


def batched_jax():
    import jax
    import jax.numpy as jnp

    @partial(jax.jit, static_argnums=(0, 1, 2, 3))
    def play(target, dice, step, matches):
        def advance(carried):
            key, state = carried
            key, now = jax.random.split(key)
            after = jnp.stack(step(state, jax.random.randint(now, (dice, matches), 0, 6)))
            return key, jnp.where(state[0] < target, after, state)

        start = jax.random.key(1), jnp.zeros((4, matches), jnp.int32).at[3].set(-1)
        _, state = jax.lax.while_loop(lambda carried: (carried[1][0] < target).any(), advance, start)
        return (state[2] == 0).sum()

    return [lambda n, game=game: int(play(*game, n)) for game in array_steps(jnp)]


def icepool_minimax():
    """The expected points of one volley under minimax play, exactly."""
    import icepool

    rules = vs.Trolley()._volley()
    points = cache(lambda offense, defense: rules.gains[rules.outcome(offense, defense)])

    @cache
    def rerolled(kept, count):
        return icepool.d6.pool(count - len(kept)).expand().map(lambda dice: tuple(sorted(kept + dice)), star=False)

    @cache
    def value(attack_kept, guard_kept):
        return icepool.map(points, rerolled(attack_kept, 4), rerolled(guard_kept, 2), star=False).mean()

    @cache
    def defended(attack_kept, defense):
        return min(value(attack_kept, kept) for kept in keeps(defense))

    def attacked(offense, defense):
        return max(defended(kept, defense) for kept in keeps(offense))

    return icepool.map(attacked, rerolled((), 4), rerolled((), 2), star=False).mean()
