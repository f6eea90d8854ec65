"""Duel's questions for the report."""

from __future__ import annotations

import pandas as pd

from volleysim.core.estimates import Estimate
from volleysim.core.study import Study
from volleysim.duel.cards import ENDINGS
from volleysim.duel.engine.wording import ENDING_WORDS, card_words
from volleysim.duel.rules import Duel
from volleysim.duel.studies.questions import card_values, player_values
from volleysim.running.simulation import simulate

_INTERVAL = ["value", "low", "high"]
#: Matches for each card, with the published roster size and target. More cards or longer matches get fewer.
_MATCHES = 8000
_LEAST_MATCHES = 200


def studies(game: Duel, rng: int, progress: bool | None) -> dict[str, Study]:
    effort = max(len(game.roster) / 25, 1) * max(game.target / 15, 1)
    matches = max(int(round(_MATCHES / effort, -2)), _LEAST_MATCHES)
    players = player_values(game, matches=matches, rng=rng, progress=progress)
    cards = card_values(game, matches=matches, rng=rng, progress=progress)
    events = simulate(game, matches=2 * matches, rng=rng, progress=progress).events
    method = f"Tacticians played {matches:,} pairs of matches on the same dice for each card."
    return {
        "player_values": _players(players, f"{method} {game.caveat()}".strip()),
        "player_tiers": _tiers(players, game.caveat()),
        "card_values": _cards(cards, f"{method} {game.caveat()}".strip()),
        "point_endings": _endings(events, f"Tacticians played {2 * matches:,} matches. {game.caveat()}".strip()),
    }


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
        table=players[_INTERVAL],
        chart="bars",
        measure="win chance added over a team's last pick",
        percent=True,
        reference=0.0,
        note=f"A copy of the card takes the place of one team's last pick. {note}",
    )


def _tiers(players: pd.DataFrame, caveat: str) -> Study:
    best = players["value"].iloc[0]
    thirds = (3 * players["value"] / (best if best > 0 else 1)).clip(0, 2).astype(int)
    tiers = thirds.map({2: "A", 1: "B", 0: "C"}).where(players["low"] > 0, "D")
    table = pd.DataFrame(
        {
            "tier": tiers,
            "role": players["role"].str.replace("_", " "),
            "win chance added": _worded(players[_INTERVAL], "+z.1%"),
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
            "D is not clearly above zero. The mean pick is when a tactician takes the card if it lies face up. "
            + caveat
        ).strip(),
    )


def _worded(intervals: pd.DataFrame, spec: str) -> list[str]:
    return ["" if pd.isna(row[0]) else format(Estimate(*row), spec) for row in intervals.to_numpy()]


def _cards(cards: pd.DataFrame, note: str) -> Study:
    table = cards.rename(index=card_words)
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


def _endings(events: pd.DataFrame, note: str) -> Study:
    table = events.loc[list(ENDINGS), _INTERVAL].sort_values("value", ascending=False, kind="stable")
    table = table.rename(index=ENDING_WORDS).rename_axis("ending")
    share = table["value"].iloc[0] / table["value"].sum()
    return Study(
        question="How do points end?",
        title=f"The commonest ending is the {table.index[0].lower()}, with {share:.0%} of points",
        table=table,
        chart="bars",
        measure="points a match",
        note=note,
    )
