"""How `playtests` grows with a sheet's rows, and how often its verdicts and intervals are right."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from measuring import Row, at_most, best_times

import volleysim as vs
from volleysim.playtesting import playtests

GAME, USUAL, SHEETS = vs.Trolley(target=15), 60, 200
RATE, SECONDS = 0.35, 20


def sheets(game, policy, count, rows=USUAL):
    frame = vs.sample(game, policy, policy, matches=count * rows, rng=1)[["score_0", "score_1", "length"]]
    frame.columns = ["first score", "second score", "rounds"]
    frame["minutes"] = np.random.default_rng(0).gamma(4 * frame["rounds"], SECONDS / 4) / 60
    return [frame.iloc[at * rows : (at + 1) * rows] for at in range(count)]


def peak(job):
    tracemalloc.start()
    job()
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return used


def rows():
    with tempfile.TemporaryDirectory() as folder:
        jobs = {}
        for size in USUAL, 10 * USUAL:
            sheets(GAME, None, 1, size)[0].to_csv(path := Path(folder, f"{size}.csv"), index=False)
            jobs[size] = partial(playtests, GAME, path)
        times, peaks = list(best_times(jobs).values()), list(map(peak, jobs.values()))
    for what, (usual, tenfold) in ("time", times), ("memory", peaks):
        yield at_most(f"`playtests`: {what} for 600 rows, against 60, once the model is played", tenfold / usual, 10)

    def share(what, hits, target, met):
        return Row(
            f"`playtests` on {len(hits)} sheets of 60: {what}", f"{np.mean(hits):.1%}", target, met(np.mean(hits))
        )

    found = {
        policy: [playtests(GAME, sheet) for sheet in sheets(GAME, policy, SHEETS)]
        for policy in ("optimal", "rulebook", vs.with_mistakes("optimal", RATE))
    }
    alarms = [not each.consistent for own in found.values() for each in own]
    yield share("false alarms, with strong and weak players", alarms, "≤ 5%", lambda share: share <= 0.05)
    alike = [sheet.assign(variant=np.resize(list("abcd"), USUAL)) for sheet in sheets(GAME, None, SHEETS // 2)]
    told_apart = [playtests(GAME, sheet).differences["clear"].any() for sheet in alike]
    yield share("four variants with the same rules are told apart", told_apart, "≤ 5%", lambda share: share <= 0.05)
    scores = [sheet.iloc[:, :2] for sheet in sheets(GAME.replace(start=(9, 0)), None, SHEETS)]
    caught = [not playtests(GAME, sheet).consistent for sheet in scores]
    yield share("a head start of 9 is caught from the scores alone", caught, "≥ 90%", lambda share: share >= 0.9)
    for name, truth in ("seconds_per_round", SECONDS), ("mistake_rate", RATE):
        covers = [getattr(each, name).low <= truth <= getattr(each, name).high for each in [*found.values()][-1]]
        yield share(f"`{name}` covers the truth", covers, "about 95%", lambda share: 0.91 <= share <= 0.99)
