"""Duel's questions for the report."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from volleysim.core.estimates import Estimate
from volleysim.core.executors import task_pool
from volleysim.core.policy import PolicyLike
from volleysim.core.study import Study
from volleysim.duel.cards import ENDINGS
from volleysim.duel.coach.trained import Trained
from volleysim.duel.engine import DuelEngine, DuelMatchup
from volleysim.duel.readable.wording import ENDING_WORDS, card_words
from volleysim.duel.rules import Duel, overridden
from volleysim.edits.words import listed
from volleysim.engines import resolve
from volleysim.running.simulation import simulate
from volleysim.studies.duel.draft import adds, study_of
from volleysim.studies.duel.draft_matches import Drafts
from volleysim.studies.duel.questions import drafted
from volleysim.studies.duel.values import INTERVAL, Valuation

#: Pairs of matches for each card, with the published roster size and target. More cards or longer matches get fewer.
_MATCHES, _LEAST_MATCHES = 1200, 200
#: Drafts, and matches for the endings, for each of those pairs.
_WHOLE_MATCHES = 6
#: A chart of the few that matter has so many bars, and a title so many names.
_BARS, _NAMED = 8, 3


def studies(game: Duel, policy: PolicyLike, rng: int, progress: bool | None, full: bool = True) -> dict[str, Study]:
    """Unless `full`, only those of the short report. In full, a policy that is named is set beside the tactician."""
    player = DuelEngine(game).prepare(resolve(game, policy), progress)
    plain = DuelMatchup(game, player, player)
    usual = _MATCHES / max(len(game.roster) / 25, 1) / max(game.target / 15, 1) if plain.threaded else 0
    pairs = max(int(round(usual, -2)), _LEAST_MATCHES)
    matches = pairs * _WHOLE_MATCHES if plain.threaded else pairs

    def endings(reason: str = "") -> Study:
        events = simulate(game, player, player, matches=matches, rng=rng, progress=progress).events
        notes = f"Both sides played as {player.name}, in {matches:,} matches.", plain.notice, reason
        return _endings(events, " ".join(filter(None, notes)))

    def valuation(rules: Duel, policy: PolicyLike) -> Valuation:
        return Valuation(rules, policy, pairs, rng, None, progress, mirrored=True)

    if parts := overridden(game):
        reason = f"The cards' values are left out, since they cannot be measured through an overridden {parts[0]}."
        return {"point_endings": replace(endings(reason), essential=True)}
    of_players, cards = valuation(drafted(game), player), valuation(game, player).cards().rename(index=card_words)
    of_draft: dict[str, Study] = {}
    if isinstance(player, Trained):
        with task_pool("Duel's draft", matches, None, None, progress) as pool:
            draft = study_of(Drafts(pool, drafted(game), player, matches, rng), pd.DataFrame())
        picks = draft.picks[["pick", "pick_low", "pick_high"]]
        if game.teams is None:
            of_draft = {"first_pick": draft.first_pick_study(), "taken": draft.taken_study(_BARS)}
            of_draft = {name: replace(study, essential=True) for name, study in of_draft.items()}
    else:
        picks = of_players.pick_orders()
    # Valuing every player is most of the work, so the short report values those that are drafted first.
    earliest = list(picks.iloc[:, 0].dropna().nsmallest(_BARS).index)
    players = of_players.players(() if full else earliest)
    best = {
        "best_players": _best_players(players[players.index.isin(earliest)] if earliest else players),
        "best_cards": _best_cards(cards),
    }
    if not full:
        return best | of_draft
    found = {
        "player_values": _players(players),
        "player_tiers": _tiers(game, players, picks, player.name),
        "card_values": _cards(cards),
        "point_endings": endings(),
    }
    if policy is not None and player.name != "tactician":
        second = (
            valuation(drafted(game), "tactician").players(),
            valuation(game, "tactician").cards().rename(index=card_words),
        )
        found["policy_gaps"] = _gaps(pd.concat([players, cards]), pd.concat(second), player.name)
    return best | found | of_draft


def _gaps(first: pd.DataFrame, second: pd.DataFrame, policy: str) -> Study:
    """The cards whose two intervals do not overlap, the widest gap first."""
    # A player may bear a bonus card's name, so the rows are paired by number.
    first, second = (frame.sort_index(kind="stable")[INTERVAL] for frame in (first, second))
    own, other = first.to_numpy(), second.to_numpy()
    apart = (own[:, 1] > other[:, 2]) | (other[:, 1] > own[:, 2])
    rows = [row for row in (-abs(own[:, 0] - other[:, 0])).argsort(kind="stable") if apart[row]]
    columns = {policy: _worded(100 * first.iloc[rows]), "tactician": _worded(100 * second.iloc[rows])}
    return Study(
        question="Which values depend on who plays?",
        title=f"The tactician clearly differs from {policy} on {len(rows) or 'none'} of the {len(first)} cards",
        table=pd.DataFrame(columns, pd.Index(first.index[rows], name="card")),
        chart="table",
        note="The points that a card adds to the chance of winning, where the two intervals do not overlap.",
    )


def _leaders(values: pd.DataFrame) -> list[str]:
    """The best and those that may be as good, or none if that is all of them."""
    near = values.index[values["high"] >= values["low"].iloc[0]]
    return [] if len(near) == len(values) else list(near[:_NAMED])


def _bars(values: pd.DataFrame, question: str, title: str, method: str) -> Study:
    return Study(
        question=question,
        title=title,
        table=pd.DataFrame(values[INTERVAL]),
        chart="bars",
        measure="added to the chance of winning",
        percent=True,
        reference=0.0,
        note=f"{method} {values.attrs['note']}",
    )


def _players(players: pd.DataFrame) -> Study:
    title = "No player is clearly worth more than another"
    if _leaders(players):
        idle = int((players["low"] <= 0).sum())
        title = f"{players.index[0]} {adds(players['value'].iloc[0])}"
        if idle:
            title += f", and {idle} of the {len(players)} players do no better than a last pick"
    method = "A copy of the card takes the place of one team's last pick."
    return _bars(players, "What is each player worth?", title, method)


def _best_players(players: pd.DataFrame) -> Study:
    study = replace(_players(players), title="None of the first picks is clearly better than the others")
    if leaders := _leaders(players):
        whose = "it" if len(leaders) == 1 else leaders[0]
        study = replace(study, title=f"Draft {listed(leaders, 'or')} first: {whose} {adds(players['value'].iloc[0])}")
    return replace(study, question="Whom should I draft first?", table=study.table.head(_BARS), essential=True)


def _tiers(game: Duel, players: pd.DataFrame, picks: pd.DataFrame, policy: str) -> Study:
    best, roles = players["value"].iloc[0], {card.name: card.role.replace("_", " ") for card in game.roster}
    thirds = (3 * players["value"] / (best if best > 0 else 1)).clip(0, 2).astype(int)
    tiers = thirds.map({2: "A", 1: "B", 0: "C"}).where(players["low"] > 0, "D")
    table = pd.DataFrame(
        {
            "tier": tiers,
            "role": players.index.map(roles),
            "points added": _worded(100 * players[INTERVAL]),
            "mean pick": _worded(picks.loc[players.index]),
        }
    )
    top = list(players.index[tiers == "A"])
    named = top if len(top) <= _NAMED else [*top[: _NAMED - 1], f"{len(top) - _NAMED + 1} more"]
    return Study(
        question="In what order should I draft?",
        title=f"Take {listed(named)} ahead of the rest" if top else "No player is clearly better than a last pick",
        table=table,
        chart="table",
        note=(
            "Tier A adds at least two thirds as much to the chance of winning as the best card, B at least one third, "
            f"and C less. D is no clear gain. The mean pick is when {policy} takes the card if it lies face up."
        ),
    )


def _worded(intervals: pd.DataFrame) -> list[str]:
    return ["" if pd.isna(row[0]) else format(Estimate(*row), "z.1f") for row in intervals.to_numpy()]


def _cards(cards: pd.DataFrame) -> Study:
    title = "No bonus card is clearly worth more than another"
    if leaders := _leaders(cards):
        rank = "the best bonus card" if len(leaders) == 1 else "among the best bonus cards"
        title = f"{leaders[0]} is {rank}: one more {adds(cards['value'].iloc[0])}"
    return _bars(cards, "What is each bonus card worth?", title, "One team starts with one more copy of the card.")


def _best_cards(cards: pd.DataFrame) -> Study:
    study = _cards(cards)
    return replace(study, question="Which bonus cards matter most?", table=study.table.head(_BARS), essential=True)


def _endings(events: pd.DataFrame, note: str) -> Study:
    table = events.loc[[*ENDINGS], INTERVAL].sort_values("value", ascending=False, kind="stable")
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
