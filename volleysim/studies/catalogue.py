"""Which studies each game has."""

from __future__ import annotations

import dataclasses

from volleysim.championship.rules import Championship
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.study import Study
from volleysim.duel.rules import Duel
from volleysim.series.rules import BestOf
from volleysim.trolley.rules import Trolley


def studies_of(game: Game, rng: int, progress: bool | None, policy: PolicyLike) -> dict[str, Study]:
    if isinstance(game, BestOf):
        scope, players = "These figures are for one set, since each starts afresh.", {"policy": policy}
        found = game.game.studies(rng=rng, progress=progress, **(players if policy else {}))
        return {name: dataclasses.replace(one, note=f"{scope} {one.note}".rstrip()) for name, one in found.items()}
    if isinstance(game, Trolley):
        from volleysim.studies.trolley import report as trolley

        return trolley.studies(game, progress)
    if isinstance(game, Championship):
        from volleysim.studies.championship import report as championship

        return championship.studies(game)
    if isinstance(game, Duel):
        from volleysim.studies.duel import report as duel

        return dict(duel.studies(game, policy, rng, progress))
    return {}
