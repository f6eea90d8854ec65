"""The studies as titled tables, for reports and charts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from volleysim.championship.accelerator.exact import solver
from volleysim.championship.accelerator.exact.chain import Flow
from volleysim.championship.accelerator.tables.numbering import cases_of
from volleysim.championship.rolls import FAILURES
from volleysim.championship.view import Hand, possible_hands, spell
from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import figure
from volleysim.core.policy import Optimal
from volleysim.core.study import Study
from volleysim.derived.accelerating import Accelerator
from volleysim.edits.words import listed
from volleysim.engines import engine_of
from volleysim.studies.answering import answered
from volleysim.studies.championship.questions import draft_matrix, rally, skill_values, usage, with_hands

if TYPE_CHECKING:
    from volleysim.championship.rules import Championship

#: A heat map with more hands a side than this cannot be read.
_MOST_HANDS = 21
#: Chances closer than this look the same in a title.
_ALIKE = 0.0005


def studies(game: Championship) -> dict[str, Study]:
    wanted = {}
    if game.skills:
        wanted["skill_values"] = "What is each skill worth?", _skill_values
    if game.hands is None and len(possible_hands(game)) > 1:
        wanted["draft_matrix"] = "Which cards should you pick?", _draft if game.pick == "secret" else _first_card
    if game.skills:
        wanted["when_to_play"] = "When should you play each skill?", _timing
    return answered(game, wanted | {"rally": ("How do rallies end?", _rally)}, None)


def _skill_values(game: Championship, question: str) -> Study:
    values = skill_values(game)
    every_order = values["shapley"].notna().all()
    alone = (values["alone_first"] + values["alone_second"]) / 2 - 0.5
    worth = (values["shapley"] if every_order else alone).sort_values(ascending=False, kind="stable")
    best, least = (f"{100 * value:.1f}" for value in worth.iloc[[0, -1]])
    leaders = [_words(name) for name in worth.index[worth > worth.iloc[0] - _ALIKE]]
    if len(leaders) == len(worth):
        title = f"{'Every skill' if len(worth) > 1 else _start(leaders[0])} adds {best} percentage points of win chance"
    else:
        title = (
            f"{_start(listed(leaders))} {'are' if len(leaders) > 1 else 'is'} worth most, {best} percentage points "
            f"of win chance; {_words(worth.index[-1])} adds {least}"
        )
    return Study(
        question=question,
        title=title,
        table=worth.rename(index=_words).to_frame("win chance added"),
        chart="bars",
        measure="win chance added",
        percent=True,
        note="Shapley values: what a card adds against an empty hand, averaged over both seats and every order of "
        "collecting the cards. Exact, under optimal play."
        if every_order
        else "What a card adds when held alone against an empty hand, over both seats. Exact, under optimal play.",
    )


def _draft(game: Championship, question: str) -> Study:
    options, matrix, solution = possible_hands(game), draft_matrix(game), engine_of(game).solve()
    rows, columns = np.array([solution.picks.get(spell(hand), (0, 0)) for hand in options]).T
    value = solution.value
    if rows.max() < 1 or columns.max() < 1:
        counts = np.count_nonzero(rows), np.count_nonzero(columns)
        title = f"No one hand is best: the first seat mixes {counts[0]} and the second {counts[1]}"
    else:
        first, second = (listed([_words(name) for name in options[mix.argmax()]]) for mix in (rows, columns))
        title = f"Both sides should take {first}"
        if first != second:
            title = f"The first seat should take {first}; the second {second}"
    strength = matrix.to_numpy().mean(axis=1) - matrix.to_numpy().mean(axis=0)
    shown = np.lexsort((-strength, rows + columns == 0))[:_MOST_HANDS]
    labels, legend = _labels([options[hand] for hand in shown], tuple(skill.name for skill in game.skills))
    table = matrix.iloc[shown, shown].set_axis(labels, axis=0).set_axis(labels, axis=1)
    cut = f" These are the strongest {len(shown)} of {len(options):,} hands." if len(shown) < len(options) else ""
    return Study(
        question=question,
        title=title,
        table=table.rename_axis(index="first seat's hand", columns="second seat's hand"),
        chart="heatmap",
        measure="first seat's chance to win",
        percent=True,
        reference=0.5,
        note=f"With the best picks the first seat wins {figure(value, '.1%')}. {legend}{cut} "
        "Exact, under optimal play.",
    )


def _first_card(game: Championship, question: str) -> Study:
    ranked = game.advise(roll="pick", hand=(), other_hand=(), score=game.start[::-1])
    chances = ranked.set_index(ranked["option"].map(lambda hand: _words(hand[0])).rename("first card"))["win_chance"]
    return Study(
        question=question,
        title=f"The second seat should open the pick with {chances.index[0]}",
        table=chances.to_frame("second seat's chance to win"),
        chart="bars",
        measure="second seat's chance to win",
        percent=True,
        reference=0.5,
        note="Exact, with the best picks and play from then on.",
    )


def _labels(hands: Sequence[Hand], skills: Hand) -> tuple[list[str], str]:
    """Short names for hands, and the sentence that explains them."""
    short = {name: "".join(word[:1] for word in name.split("_")).upper() for name in skills}
    if len(set(short.values()) - {""}) < len(skills):
        short = {name: chr(ord("A") + at) for at, name in enumerate(skills)}
    legend = ", ".join(f"{short[name]} is {_words(name)}" for name in skills)
    return [" ".join(short[name] for name in hand) for hand in hands], f"{legend}."


def _timing(game: Championship, question: str) -> Study:
    import pandas as pd

    if game.refresh == "rally":
        raise NotSolvableError("cards come back after each rally, so none is worth saving for a later score.")
    if not isinstance(engine_of(with_hands(game, (), ())), Accelerator):
        raise NotSolvableError(
            "plays are counted by score only under rally scoring, for cards of one use as published."
        )
    engine_of(with_hands(game, (game.skills[0].name,), ())).check_limits(Optimal(), exact="quickly")
    shares = {}
    for skill in game.skills:
        by_score = usage(game, skill.name).by_score
        leader = np.maximum(*np.indices(by_score.shape)).clip(max=game.target - 1)
        played = np.bincount(leader.ravel(), by_score.ravel())[max(game.start) :]
        shares[_words(skill.name)] = np.append(played, max(1 - played.sum(), 0))
    scores = [str(score) for score in range(max(game.start), game.target)]
    table = pd.DataFrame(shares, index=[*scores, "never"]).T.rename_axis(index="skill", columns="leader's score")
    late = table[scores[-1]]
    subject = f"{_start(str(late.idxmax()))} is most often kept for the end: it"
    if late.max() - late.min() < _ALIKE:
        subject = "Each skill" if len(late) > 1 else _start(late.index[0])
    return Study(
        question=question,
        title=f"{subject} is played at set point in {figure(late.max(), '.0%')} of sets",
        table=table,
        chart="heatmap",
        measure="share of sets in which it is played at that score",
        percent=True,
        note="For a side that holds just that card against an empty hand, over both seats. The last score includes any "
        "deuce. Exact, under optimal play.",
    )


def _rally(game: Championship, question: str) -> Study:
    if game._is_house_rule():
        raise NotSolvableError("it follows the published rally ball by ball, and a house rule may play it another way.")
    plain = game.replace(
        target=1, win_by=1, start=(0, 0), skills=(), hands=((), ()), scoring="rally", pick="secret", refresh="never"
    )
    by_ball = rally(plain, "never", "never")
    failures = [event for event in FAILURES.values() if event in by_ball]
    cases = cases_of(plain)
    served = dict(zip(plain.event_names(), Flow(cases, [solver.optimal(plain)] * 2).chain().events[0], strict=True))
    commonest = max(failures, key=served.__getitem__)
    return Study(
        question=question,
        title=f"Without cards the server wins {figure(served['server_won'], '.0%')} of rallies, "
        f"and {figure(served[commonest], '.0%')} end "
        + ("in a block" if commonest == "blocked" else f"in a {_words(commonest)}"),
        table=by_ball[failures].rename(columns=_words).rename_axis(index="incoming ball", columns="ending"),
        chart="stacked",
        measure="share of rallies",
        percent=True,
        note="How the rally ends, for either side, once that ball is coming and no card is played. "
        "The last row stands for every higher ball too. Exact.",
    )


def _words(name: object) -> str:
    return str(name).replace("_", " ")


def _start(text: str) -> str:
    return text[:1].upper() + text[1:]
