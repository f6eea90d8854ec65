"""Duel's questions for the report."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from volleysim.core.estimates import Estimate
from volleysim.core.policy import PolicyLike
from volleysim.core.study import Study
from volleysim.duel.cards import ENDINGS
from volleysim.duel.engine import DuelMatchup
from volleysim.duel.readable.wording import ENDING_WORDS, card_words
from volleysim.duel.rules import Duel, overridden
from volleysim.engines import engine_of, resolve
from volleysim.running.simulation import simulate
from volleysim.studies.duel.draft import draft_study
from volleysim.studies.duel.questions import drafted
from volleysim.studies.duel.trials import INTERVAL, Trial

#: Pairs of matches for each card, with the published roster size and target. More cards or longer matches get fewer.
_MATCHES = 8000
_LEAST_MATCHES = 200
#: The share of those in a mirrored trial, and in the tactician's second opinion on it.
_MIRRORED, _SECOND_OPINION = 1 / 4, 1 / 8


def studies(game: Duel, policy: PolicyLike, rng: int, progress: bool | None) -> dict[str, Study]:
    """With a policy, each verdict is set beside the tactician's."""
    player = engine_of(game).prepare(resolve(game, policy), progress)
    plain = DuelMatchup(game, player, player)
    usual = _MATCHES * plain.threaded / max(len(game.roster) / 25, 1) / max(game.target / 15, 1)

    def matches(share: float) -> int:
        return max(int(round(share * usual, -2)), _LEAST_MATCHES)

    def values(policy: PolicyLike, share: float, mirrored: bool) -> tuple[Trial, pd.DataFrame, pd.DataFrame]:
        trial = Trial(drafted(game), policy, matches(share), rng, None, progress, mirrored)
        cards = Trial(game, policy, matches(share), rng, None, progress, mirrored).cards()
        return trial, trial.players(), cards.rename(index=card_words)

    def endings(policy: PolicyLike, count: int) -> pd.DataFrame:
        table = simulate(game, policy, policy, matches=count, rng=rng, progress=progress).events.loc[[*ENDINGS]]
        table = table[INTERVAL].sort_values("value", ascending=False, kind="stable")
        return table.rename(index=ENDING_WORDS).rename_axis("ending")

    compared = player.name != game.default_policy
    share, caveats = _MIRRORED if compared else 1, f"{plain.notice} {game.caveat()}".strip()
    count = 2 * matches(share)
    ended = _endings(endings(player, count), f"Both sides played as {player.name}, in {count:,} matches. {caveats}")
    if parts := overridden(game):
        reason = f"The cards' values are left out, since they cannot be measured through an overridden {parts[0]}."
        return {"point_endings": replace(ended, note=f"{ended.note} {reason}")}
    trial, players, cards = values(player, share, compared)
    method = f"Both sides played as {player.name}, in {trial.matches:,} pairs of matches a card, on the same dice."
    found = {
        "player_values": _players(players, f"{method} {caveats}".strip()),
        "player_tiers": _tiers(trial.with_picks(players), player.name, caveats),
        "card_values": _cards(cards, f"{method} {caveats}".strip()),
        "point_endings": ended,
    }
    if compared:
        _, *seconds = values(None, _SECOND_OPINION, True)
        for name, second in zip(("player_values", "card_values"), seconds, strict=True):
            found[name] = _flagged(found[name], second)
        found["point_endings"] = _flagged(ended, endings(None, count))
        found["policy_gaps"] = _gaps(pd.concat([players, cards]), pd.concat(seconds), player.name, game.caveat())
        if isinstance(policy, str) and policy == game.strong_policy:
            draft = draft_study(game, player, matches=matches(share), rng=rng, progress=progress).studies()
            found |= {"first_pick": draft["first_pick"], "taken": draft["taken"]}
    return found


def _flagged(study: Study, second: pd.DataFrame) -> Study:
    """Say so if the tactician puts another row clearly above the study's first."""
    if second["low"].iloc[0] <= second.loc[study.table.index[0], "high"]:
        return study
    return replace(study, title=f"{study.title}. This flips under the tactician, where {second.index[0]} leads")


def _gaps(first: pd.DataFrame, second: pd.DataFrame, policy: str, caveat: str) -> Study:
    """The cards whose two intervals do not overlap, the widest gap first."""
    # A player may bear a bonus card's name, so the rows are paired by number.
    first, second = (frame.sort_index(kind="stable")[INTERVAL] for frame in (first, second))
    own, other = first.to_numpy(), second.to_numpy()
    apart = (own[:, 1] > other[:, 2]) | (other[:, 1] > own[:, 2])
    rows = [row for row in (-abs(own[:, 0] - other[:, 0])).argsort(kind="stable") if apart[row]]
    columns = {policy: _worded(first.iloc[rows], "+z.1%"), "tactician": _worded(second.iloc[rows], "+z.1%")}
    return Study(
        question="Which values depend on who plays?",
        title=f"The tactician clearly differs from {policy} on {len(rows) or 'none'} of the {len(first)} cards",
        table=pd.DataFrame(columns, pd.Index(first.index[rows], name="card")),
        chart="table",
        note=f"The win chance that a card adds, where the two intervals do not overlap. {caveat}".strip(),
    )


def _leader(values: pd.DataFrame, kind: str) -> str:
    """The finding, which names a best only as far as the intervals allow."""
    best, worst = values.iloc[0], values.iloc[-1]
    if best["low"] <= worst["high"]:
        return f"No {kind} is clearly worth more than another"
    rank = "the strongest" if best["low"] > values.iloc[1]["high"] else "among the strongest"
    plural = "" if rank == "the strongest" else "s"
    return f"{values.index[0]} is {rank} {kind}{plural}, worth {best['value']:+.0%} in win chance"


def _players(players: pd.DataFrame, note: str) -> Study:
    return Study(
        question="Which players are too strong?",
        title=_leader(players, "player"),
        table=players[INTERVAL],
        chart="bars",
        measure="win chance added over a team's last pick",
        percent=True,
        reference=0.0,
        note=f"A copy of the card takes the place of one team's last pick. {note}",
    )


def _tiers(players: pd.DataFrame, policy: str, caveat: str) -> Study:
    best = players["value"].iloc[0]
    thirds = (3 * players["value"] / (best if best > 0 else 1)).clip(0, 2).astype(int)
    tiers = thirds.map({2: "A", 1: "B", 0: "C"}).where(players["low"] > 0, "D")
    table = pd.DataFrame(
        {
            "tier": tiers,
            "role": players["role"].str.replace("_", " "),
            "win chance added": _worded(players[INTERVAL], "+z.1%"),
            "mean pick": _worded(players[["pick_order", "pick_low", "pick_high"]], ".1f"),
        }
    )
    top, spare = (int((tiers == tier).sum()) for tier in "AD")
    return Study(
        question="Which players should I draft?",
        title=f"The top tier holds {top} of the {len(players)} players, and the bottom tier {spare}",
        table=table,
        chart="table",
        note=(
            "Tier A adds at least two thirds as much as the best card, B at least one third, and C less. "
            f"D is not clearly above zero. The mean pick is when {policy} takes the card if it lies face up. " + caveat
        ).strip(),
    )


def _worded(intervals: pd.DataFrame, spec: str) -> list[str]:
    return ["" if pd.isna(row[0]) else format(Estimate(*row), spec) for row in intervals.to_numpy()]


def _cards(table: pd.DataFrame, note: str) -> Study:
    return Study(
        question="What is each bonus card worth?",
        title=_leader(table, "bonus card"),
        table=table,
        chart="bars",
        measure="win chance added by one more in the opening hand",
        percent=True,
        reference=0.0,
        note=note,
    )


def _endings(table: pd.DataFrame, note: str) -> Study:
    share = table["value"].iloc[0] / table["value"].sum()
    return Study(
        question="How do points end?",
        title=f"The commonest ending is the {table.index[0].lower()}, with {share:.0%} of points",
        table=table,
        chart="bars",
        measure="points a match",
        note=note.strip(),
    )
