"""The Championship's own studies as titled tables, for reports and charts."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from volleysim.championship.rolls import FAILURES, ROLLS
from volleysim.championship.rules import Championship
from volleysim.championship.view import hand_name, possible_hands
from volleysim.core.checks import capital, titled
from volleysim.core.estimates import figure, points_of_chance
from volleysim.core.policy import Optimal
from volleysim.core.study import Study
from volleysim.core.zerosum import equilibrium
from volleysim.edits.words import listed
from volleysim.engines import engine_of, resolve
from volleysim.studies.asking import Question
from volleysim.studies.championship.cards import RealHands
from volleysim.studies.championship.deals import with_hands
from volleysim.studies.championship.questions import rally

_MOST_HANDS = 6
#: Chances closer than this look the same in a title.
_ALIKE = 0.0005
#: A hand that gives up less than this against the best pick is viable.
_VIABLE = 0.02


def questions(game: Championship) -> dict[str, Question]:
    real, wanted = cache(partial(_real_hands, game)), {}
    if game.skills:
        wanted["skill_values"] = Question("What is each card worth?", partial(_skill_values, game, real), True)
    if game.hands is None and len(possible_hands(game)) > 1:
        pick = partial(_draft if game.pick == "secret" else _first_card, game)
        wanted["draft_matrix"] = Question("Which cards should you pick?", pick, True)
    if game.skills:
        wanted["when_to_play"] = Question("When should you play each card?", partial(_timing, game, real), True)
    return wanted | {"rally": Question("How do rallies end?", partial(_rally, game))}


def _real_hands(game: Championship) -> RealHands:
    engine_of(with_hands(game, (), ())).check_limits(Optimal(), exact="quickly")
    return RealHands(game)


def _held(real: RealHands) -> str:
    if real.roughly:
        return "The pick is too large to solve, so the hands are made of the cards that add most to one rally."
    return "Each card is in the best hand that holds it, against the other side's best pick."


def _skill_values(game: Championship, real: Callable[[], RealHands]) -> Study:
    worth = pd.Series({titled(skill.name): real().worth(skill.name) for skill in game.skills})
    worth = worth.iloc[np.argsort(-worth.round(10).to_numpy(), kind="stable")]
    leaders, best = list(worth.index[worth > worth.iloc[0] - _ALIKE]), points_of_chance(worth.iloc[0])
    if len(leaders) == len(worth):
        title = f"{'Every card' if len(worth) > 1 else leaders[0]} adds {best} to your chance of winning"
    else:
        least = "nothing" if worth.iloc[-1] < _ALIKE else points_of_chance(worth.iloc[-1])
        title = (
            f"{listed(leaders)} {'add' if len(leaders) > 1 else 'adds'} most to your chance of winning, {best}; "
            f"{worth.index[-1]} adds {least}"
        )
    return Study(
        title=title,
        table=worth.rename_axis("card").to_frame("chance added"),
        chart="bars",
        measure="chance to win that it adds",
        percent=True,
        reference=0.0,
        note=f"What a hand would lose without the card. {_held(real())} Exact, under best play.",
    )


def _draft(game: Championship) -> Study:
    pick = engine_of(game).pick_matrix()
    assert pick is not None
    hands, (_, firsts, seconds) = pick.first_options, equilibrium(pick.chances)
    chances = (pick.chances @ seconds + 1 - firsts @ pick.chances) / 2
    first, second = (hand_name(hands[mix.argmax()]) for mix in (firsts, seconds))
    if min(firsts.max(), seconds.max()) < 1:
        usual = hand_name(hands[(firsts + seconds).argmax()])
        title = f"No one hand is best: vary your pick, and most often take {usual}"
    else:
        title = f"Pick {first}" if first == second else f"If you serve first, pick {first}; if not, {second}"
    shown, viable = (
        np.argsort(-chances.round(10), kind="stable")[:_MOST_HANDS],
        (chances > chances.max() - _VIABLE).sum(),
    )
    labels = pd.Index([hand_name(hands[at]) for at in shown], name="hand")
    return Study(
        title=title,
        table=pd.DataFrame({"chance to win": chances[shown]}, index=labels),
        chart="bars",
        measure="chance to win against the best pick",
        percent=True,
        reference=0.5,
        note=f"{viable} of the {len(hands):,} hands {'is' if viable == 1 else 'are'} within {100 * _VIABLE:g} points "
        "of the best. Exact, under best play, over both seats.",
    )


def _first_card(game: Championship) -> Study:
    ranked = game.advise(roll="pick", hand=(), other_hand=(), score=game.start[::-1])
    chances = ranked.set_index(ranked["option"].map(hand_name).rename("first card"))["win_chance"]
    return Study(
        title=f"Whoever picks first should take {chances.index[0]}",
        table=chances.to_frame("chance to win"),
        chart="bars",
        measure="chance to win of the side that picks first",
        percent=True,
        reference=0.5,
        note="Exact, with the best picks and play from then on.",
    )


def _timing(game: Championship, real: Callable[[], RealHands]) -> Study:
    rows = {}
    for skill in game.skills:
        played, kind, when = real().when(skill.name)
        when = {"always": "whenever you may", "almost always": "almost whenever you may"}.get(when, when)
        rows[titled(skill.name)] = played, f"on the {kind}, {when}" if played and kind in ROLLS else when
    card = max(rows, key=lambda card: round(rows[card][0], 9))
    return Study(
        title=f"Play {card} {rows[card][1]}" if rows[card][0] else "No card is ever played",
        table=pd.DataFrame(
            [(f"{played:.2f}", f"{capital(when)}.") for played, when in rows.values()],
            index=pd.Index(list(rows), name="card"),
            columns=["plays a set", "when"],
        ),
        chart="table",
        note=f"What best play does. The value is the running total before the roll. {_held(real())}",
    )


def _rally(game: Championship) -> Study:
    plain = game.replace(skills=(), hands=((), ()), pick="secret")
    by_ball, never = rally(plain, "never", "never"), resolve(plain, "never")
    failures = [event for event in FAILURES.values() if event in by_ball]
    served = dict(zip(plain.event_names(), engine_of(plain).first_round(never, never).events.tolist(), strict=True))
    commonest = max(failures, key=served.__getitem__)
    words = {event: event.replace("_", " ").replace("blocked", "block") for event in failures}
    return Study(
        title=f"Without cards the server wins {figure(served['server_won'], '.0%')} of rallies, "
        f"and {figure(served[commonest], '.0%')} end in a {words[commonest]}",
        table=by_ball[failures].rename(columns=words).rename_axis(index="incoming ball", columns="ending"),
        chart="stacked",
        measure="share of rallies",
        percent=True,
        note="How the rally ends, for either side, once that ball is coming and no card is played. "
        "The last row stands for every higher ball too. Exact.",
    )
