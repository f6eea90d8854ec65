"""`playtests`: from a score sheet to its findings."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, seed_of
from volleysim.core.errors import InputError, NotSolvableError, RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import hushable
from volleysim.edits.paths import checked_paths
from volleysim.engines import resolve
from volleysim.playtesting import consistency, figures, fitting
from volleysim.playtesting.findings import Playtests, Variant
from volleysim.playtesting.model import Floats, Model, features, model_of
from volleysim.playtesting.sheets import SCORES, Match, ScoreSheet
from volleysim.playtesting.sources import Source, tidy

MAX_VARIANTS = 20
MIN_MODEL_MATCHES, MAX_MODEL_MATCHES = 200, 200_000


@hushable
def playtests(
    game: Game,
    sheet: Source,
    policy: PolicyLike = None,
    *,
    variants: Mapping[str, Game] | None = None,
    matches: int | None = None,
    rng: Rng = 0,
    encoding: str | None = None,
    progress: bool | None = None,
) -> Playtests:
    """Set the matches of a score sheet beside what the rules lead to.

    Args:
        game: The rules that were played.
        sheet: A CSV or xlsx file, or a DataFrame. A row is a match, with `first score` and `second score`, and
            optionally `rounds`, `minutes`, `first player`, `second player` and `variant`.
        policy: The play that mistakes are measured from. None is the game's strongest fast policy.
        variants: The rules for each name in the `variant` column. A name such as `target=15` needs no entry, and
            any other stands for `game`.
        matches: How many the model plays with each pair of players. None is 20,000 in the dice games.
        rng: The model's seed. It is fixed by default, so that a sheet always gets the same verdict.
        encoding: That of a CSV file which is not Unicode.
        progress: None shows a bar on a terminal or in a notebook once the work passes a second.
    """
    game, read = checked_game(game), ScoreSheet.of(sheet, encoding)
    count = None if matches is None else whole("matches", matches, MIN_MODEL_MATCHES, MAX_MODEL_MATCHES)
    models = _Models(game, variants or {}, policy, seed_of(rng), count)
    by_variant: dict[str, list[Match]] = {}
    for match in read.matches(models.objection):
        by_variant.setdefault(_key(match.variant), []).append(match)
    if unused := [f'"{name}"' for name in variants or {} if _key(name) not in by_variant]:
        named = ", ".join(f'"{own[0].variant}"' for own in by_variant.values() if own[0].variant) or "none"
        raise InputError(f"no match is of the variant {' or '.join(unused)}. The sheet's variants are: {named}.")

    groups = [_group(models.of(key), own) for key, own in by_variant.items()]
    rate, rate_error = fitting.mistake_rate(groups)
    parts = [_variant(*pair, rate, len(groups)) for pair in zip(groups, by_variant.values(), strict=True)]
    seen, expected = _pooled(groups, parts)
    notices = read.notices()
    if same := [f'"{part.name}"' for part in parts if part.name and not models.has_own_rules(part.name)]:
        notices.append(f"No other rules were given for {' and '.join(same)}, so the game's own were used.")
    return Playtests(
        game=game,
        variants={part.name: part for part in parts},
        seen=seen,
        expected=expected,
        seconds_per_round=fitting.pace(groups, rate),
        mistake_rate=rate,
        rate_error=rate_error,
        base=resolve(game, policy),
        model_matches=min(group.model.matches for group in groups),
        seed=models.seed,
        notices=tuple(notices),
    )


def _key(name: str) -> str:
    return re.sub(" ?= ?", "=", tidy(str(name)).casefold())


class _Models:
    """The model of each variant, made when a row first names it."""

    def __init__(self, game: Game, given: Mapping[str, Game], policy: PolicyLike, seed: int, count: int | None) -> None:
        if not isinstance(given, Mapping):
            raise InputError('variants must map names to rules, as in {"short": game.replace(target=15)}.')
        self._game, self._policy, self.seed, self._count = game, policy, seed, count
        self._given = {_key(name): checked_game(rules) for name, rules in given.items()}
        self._made: dict[str, Model] = {}

    def has_own_rules(self, name: str) -> bool:
        return _key(name) in self._given or "=" in name

    def of(self, name: str) -> Model:
        if (key := _key(name)) not in self._made:
            if len(self._made) == MAX_VARIANTS:
                raise InputError(f"a sheet has at most {MAX_VARIANTS} variants (the limit), and this has more.")
            rules = self._given.get(key) or (_changed(self._game, name) if "=" in name else self._game)
            try:
                self._made[key] = model_of(rules, resolve(rules, self._policy), self.seed, self._count)
            except NotSolvableError as error:
                raise NotSolvableError(error.cause, advice="Name another policy to measure the players by.") from None
        return self._made[key]

    def objection(self, name: str, first: int, second: int) -> tuple[str, str] | None:
        try:
            model = self.of(name)
        except RulesError as error:
            return "variant", str(error)
        if not (objected := model.objection(first, second)):
            return None
        hint = f' If "{name}" has other rules, give them with variants= or --variant.'
        return SCORES[objected[0]], objected[1] + hint * (bool(name) and not self.has_own_rules(name))


def _changed(game: Game, name: str) -> Game:
    """The rules that a name such as "target=15, start=0,3" stands for."""
    changes: dict[str, Any] = {}
    for setting in re.split(r"[,;] ?(?=[^,;=]+=)", name):
        field, _, typed = map(str.strip, setting.partition("="))
        try:
            changes[field] = json.loads(f"[{typed}]" if "," in typed and typed[0] != "[" else typed)
        except (ValueError, RecursionError):
            changes[field] = typed
    for path in set(checked_paths(game, changes)) & set(game.path_fields):
        raise RulesError(f"{path} names a file, which a sheet cannot do.", advice="Give those rules with variants=.")
    return game.replace(**changes)


def _numbers(matches: Sequence[Match]) -> Floats:
    return np.array([(match.first, match.second, match.rounds) for match in matches], np.float64)


def _group(model: Model, matches: Sequence[Match]) -> fitting.Group:
    minutes = np.array([match.minutes for match in matches])
    values = figures.by_match(model.game, _numbers(matches))
    return fitting.Group(model, features(model.game, _numbers(matches)), minutes, values)


def _variant(group: fitting.Group, matches: Sequence[Match], rate: Estimate, among: int) -> Variant:
    model = group.model
    # Each variant is a chance to raise a false alarm, so they share the level.
    fit = consistency.fit(model, group.rows, matches, consistency.LEVEL / among)
    return Variant(
        name=matches[0].variant,
        game=model.game,
        matches=len(matches),
        seen=figures.estimates(group.values, figures.by_match(model.game, model.strong_play)),
        expected=figures.expected(model),
        ranges=figures.ranges(model),
        seconds_per_round=fitting.pace([group], rate),
        closest=fit.who,
        p_value=min(fit.p_value * among, 1.0),
        equal_players=fit.equal_players,
        off=fit.off,
    )


def _pooled(groups: Sequence[fitting.Group], parts: Sequence[Variant]) -> tuple[dict[str, Estimate], ...]:
    """What was seen over the whole sheet, and what the variants' models expect of the same matches."""
    if len(parts) == 1:
        return parts[0].seen, parts[0].expected
    seen = figures.estimates({name: np.concatenate([own.values[name] for own in groups]) for name in figures.FIGURES})
    expected = {}
    for name in figures.FIGURES:
        if all(name in part.expected for part in parts):
            counts = [np.isfinite(group.values[name]).sum() for group in groups]
            weights = counts if name in seen else [part.matches for part in parts]
            ends = np.average([astuple(part.expected[name]) for part in parts], axis=0, weights=weights)
            expected[name] = Estimate(*ends.tolist())
    return seen, expected
