"""`playtests`: from a score sheet to its findings."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from volleysim.core.checks import whole
from volleysim.core.dice import Rng, seed_of
from volleysim.core.errors import InputError, NotSolvableError, RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import hushable
from volleysim.core.race import Race
from volleysim.edits.paths import checked_paths
from volleysim.engines import resolve
from volleysim.files.text import assumed_encoding
from volleysim.playtesting import consistency, figures, fitting
from volleysim.playtesting.findings import Playtests
from volleysim.playtesting.model import Model, model_of
from volleysim.playtesting.scores import FinalScores
from volleysim.playtesting.sheets import PlayedMatch, ScoreSheet
from volleysim.playtesting.sources import Source, tidy
from volleysim.playtesting.variants import PACE, VariantFindings

MAX_VARIANTS = 20
MIN_MODEL_MATCHES, MAX_MODEL_MATCHES = 200, 200_000
_HOW_TO_GIVE_RULES = "A variant's rules go in variants= or --variant."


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
            optionally `rounds`, `minutes`, `first player`, `second player`, `variant` and `winner`.
        policy: The play that mistakes are measured from. None is the game's strongest fast policy.
        variants: The rules for each name in the `variant` column. A name such as `target=15` needs no entry, and
            any other stands for `game`.
        matches: How many the model plays with each pair of players. None is 20,000 in the dice games.
        rng: The model's seed. It is fixed by default, so that a sheet always gets the same verdict.
        encoding: That of a CSV file which is not Unicode.
        progress: None shows a bar on a terminal or in a notebook once the work passes a second.
    """
    with assumed_encoding(encoding):
        game, read = checked_game(game), ScoreSheet.of(sheet)
    count = None if matches is None else whole("matches", matches, MIN_MODEL_MATCHES, MAX_MODEL_MATCHES)
    models = _Models(game, variants or {}, policy, seed_of(rng), count)
    by_variant: dict[str, list[PlayedMatch]] = {}
    has_rules = all(map(models.has_own_rules, filter(None, read.variants())))
    for match in read.matches(models.objection, "" if has_rules else _HOW_TO_GIVE_RULES):
        ending = models.scores(match.variant).ending(match)
        by_variant.setdefault(_key(match.variant), []).append(match._replace(called=ending))
    if unused := [f'"{name}"' for name in variants or {} if _key(name) not in by_variant]:
        named = ", ".join(f'"{own[0].variant}"' for own in by_variant.values() if own[0].variant) or "none"
        raise InputError(f"no match is of the variant {' or '.join(unused)}. The sheet's variants are: {named}.")

    groups = [fitting.Group(models.of(key), own) for key, own in by_variant.items()]
    rate, rate_error = fitting.mistake_rate(groups)
    parts = [_variant(group, rate, len(groups)) for group in groups]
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
        minutes=fitting.minutes(groups),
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
        self._scores: dict[Model, FinalScores] = {}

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

    def scores(self, name: str) -> FinalScores:
        if (model := self.of(name)) not in self._scores:
            self._scores[model] = FinalScores(model)
        return self._scores[model]

    def objection(self, match: PlayedMatch) -> tuple[str, str] | None:
        try:
            self.of(match.variant)
        except RulesError as error:
            return "variant", f"{error.cause} {error.advice}".rstrip()
        objected = self.scores(match.variant).objection(match)
        if objected and match.variant and not self.has_own_rules(match.variant):
            return objected[0], f'{objected[1]} If "{match.variant}" has other rules, they must be given.'
        return objected


def _changed(game: Game, name: str) -> Game:
    """The rules that a name such as "target=15, start=0,3" stands for."""
    changes: dict[str, object] = {}
    for setting in re.split(r"[,;] ?(?=[^,;=]+=)", name):
        field, _, typed = map(str.strip, setting.partition("="))
        try:
            changes[field] = json.loads(f"[{typed}]" if "," in typed and typed[0] != "[" else typed)
        except (ValueError, RecursionError):
            changes[field] = typed
    for path in set(checked_paths(game, changes)) & set(game.path_fields):
        raise RulesError(f"{path} names a file, which a sheet cannot do.", advice="Give the variant a name instead.")
    return game.replace(**changes)


def _variant(group: fitting.Group, rate: Estimate, among: int) -> VariantFindings:
    model, matches, lowest = group.model, group.matches, Race.of(group.model.game).lowest_score
    noted = {name: int(np.isfinite(own).sum()) for name, own in (group.values | {PACE: group.minutes}).items()}
    # Each variant is a chance to raise a false alarm, so they share the level.
    fit = consistency.fit(group, consistency.LEVEL / among)
    return VariantFindings(
        name=matches[0].variant,
        game=model.game,
        matches=len(matches),
        noted={name: count for name, count in noted.items() if 0 < count < len(matches)},
        seen=figures.estimates(group.values, lowest, figures.by_match(model, model.strong_play)),
        expected=figures.expected(model),
        ranges=figures.ranges(model),
        seconds_per_round=fitting.pace([group], rate),
        closest=fit.who,
        p_value=min(fit.p_value * among, 1.0),
        equal_players=fit.equal_players,
        off=fit.off,
    )


def _pooled(groups: Sequence[fitting.Group], parts: Sequence[VariantFindings]) -> tuple[dict[str, Estimate], ...]:
    """What was seen over the whole sheet, and what the variants' models expect of the same matches."""
    if len(parts) == 1:
        return parts[0].seen, parts[0].expected
    values = {name: np.concatenate([own.values[name] for own in groups]) for name in figures.FIGURES}
    seen = figures.estimates(values, min(Race.of(part.game).lowest_score for part in parts))
    expected = {}
    for name in figures.FIGURES:
        if all(name in part.expected for part in parts):
            counts = [np.isfinite(group.values[name]).sum() for group in groups]
            weights = counts if name in seen else [part.matches for part in parts]
            ends = np.average([astuple(part.expected[name]) for part in parts], axis=0, weights=weights)
            expected[name] = Estimate(*ends.tolist())
    return seen, expected
