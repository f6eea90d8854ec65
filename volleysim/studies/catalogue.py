"""Which studies each game has. Each follows the rules, or says why it cannot."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from volleysim.championship.rules import Championship
from volleysim.core.checks import capital
from volleysim.core.errors import InputError, NotSolvableError, unknown
from volleysim.core.game import Game, is_users, one_set
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import Progress
from volleysim.core.study import Study
from volleysim.duel.rules import Duel
from volleysim.engines import engine_of
from volleysim.files.cache import DiskCache
from volleysim.phases.game import PhasedGame
from volleysim.studies import cheat_sheets, choices, rounds
from volleysim.studies.asking import Question, check_patience
from volleysim.studies.championship import cards
from volleysim.trolley.rules import Trolley

T = TypeVar("T")

_KEPT = DiskCache("studies", (".",), most_bytes=5_000_000)


def studies_of(
    game: Game, rng: int, progress: bool | None, policy: PolicyLike, names: Sequence[str] = (), full: bool = True
) -> dict[str, Study]:
    """Those that are named or, with no names, all of them."""
    if (rules := one_set(game)) is not game:
        if _brings_its_own(rules):
            found = _among(rules.studies(rng=rng, progress=progress), names)
        else:
            found = studies_of(rules, rng, progress, policy, names, full)
        scope = "These figures are for one set, since each starts afresh."
        return {name: replace(one, note=f"{scope} {one.note}".rstrip()) for name, one in found.items()}
    if isinstance(game, Duel):
        from volleysim.studies.duel import report as duel

        found = _among(dict(duel.studies(game, policy, rng, progress, full)), names)
        return {name: replace(one, game=game) for name, one in found.items()}
    questions = _among(_questions(game, rng, policy) if isinstance(game, PhasedGame) else {}, names)
    wanted = {name: one for name, one in questions.items() if full or one.essential}
    found = {}
    with Progress(progress, len(wanted), game.title, "studies") as bar:
        for name, question in wanted.items():
            found[name] = replace(_answer(question), question=question.words, game=game)
            bar.advance()
    return found


def separate_studies(game: Game) -> list[str]:
    """The names of a game's studies, if each can be worked out without the others."""
    rules = one_set(game)
    return list(_questions(rules, 0, None)) if isinstance(rules, PhasedGame) and not _brings_its_own(rules) else []


def essential_studies(game: Game, rng: int, progress: bool | None, policy: PolicyLike = None) -> dict[str, Study]:
    """Those of the short report, without working out the rest. A game that brings its own studies shows them all."""
    if _brings_its_own(one_set(game)):
        return game.studies(rng=rng, progress=progress)
    if not isinstance(game, PhasedGame) or is_users(game) or game._is_house_rule():
        return studies_of(game, rng, progress, policy, full=False)
    # Those of the dice games are exact, and follow from the fields alone.
    key = json.dumps(game.to_data())
    if kept := _KEPT.load(key):
        kinds = {one.kind: one for one in (Study, cheat_sheets.CheatSheet)}
        return {name: kinds[data["kind"]].from_data(data, lambda _: game) for name, data in json.loads(kept).items()}
    found = studies_of(game, rng, progress, policy, full=False)
    _KEPT.store(key, json.dumps({name: json.loads(one.to_json()) for name, one in found.items()}).encode())
    return found


def idle_cards(game: Game) -> tuple[str, ...]:
    """The cards that add next to nothing to the hand that holds them."""
    rules = one_set(game)
    return cards.idle_cards(rules) if isinstance(rules, Championship) else engine_of(game).idle_cards()


def _brings_its_own(game: Game) -> bool:
    return type(game).studies is not Game.studies


def _among(known: dict[str, T], names: Sequence[str]) -> dict[str, T]:
    for name in names:
        if name not in known:
            raise InputError(unknown("study", name, known))
    return {name: known[name] for name in names or known}


def _questions(game: PhasedGame, rng: int, policy: PolicyLike) -> dict[str, Question]:
    # These import pandas, which the workbench should not wait for.
    from volleysim.studies.championship import report as championship
    from volleysim.studies.trolley import report as trolley

    own: dict[str, Question] = {}
    if isinstance(game, Trolley):
        own = trolley.questions(game)
    elif isinstance(game, Championship):
        own = championship.questions(game)
    # The Championship's sheet is slow to find, and its own studies already say what to pick and when to play it.
    rules, essential = (12, False) if isinstance(game, Championship) else (10, True)
    return own | {
        "cheat_sheet": Question(cheat_sheets.QUESTION, partial(_cheat_sheet, game, rules), essential),
        "choices": Question(choices.QUESTION, partial(choices.choices, game, policy=policy, rng=rng), not own),
        "round_points": Question(
            rounds.question(game), partial(rounds.round_points, game, policy, policy, rng=rng), not own
        ),
    }


def _cheat_sheet(game: Game, rules: int) -> Study:
    check_patience(game, "vs.cheat_sheet")
    return cheat_sheets.cheat_sheet(game, rules)


def _answer(question: Question) -> Study:
    import pandas as pd

    try:
        return replace(question.answer(), essential=question.essential)
    except NotSolvableError as error:
        why = pd.DataFrame({"why": [capital(error.cause)]}, index=pd.Index([question.words], name="question"))
        title = "This study does not apply to these rules"
        return Study(question=question.words, title=title, table=why, chart="table", applies=False)
