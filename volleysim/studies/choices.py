"""`vs.choices`: how often each option is offered and taken, when, and what it is worth."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np

from volleysim.core.checks import capital, flag, whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import counted, mean_count, points_of_chance
from volleysim.core.game import Game, Player, checked_game, one_set
from volleysim.core.policy import Mistakes, Optimal, Policy, PolicyLike
from volleysim.core.progress import Progress, hushable
from volleysim.core.replay import Log
from volleysim.core.saved import Data, GameLoader
from volleysim.core.study import Study, frame_from_data, frame_to_data
from volleysim.edits.words import listed
from volleysim.engines import engine_of, resolve
from volleysim.running.pairing import Pairing
from volleysim.studies import worth as handicaps
from volleysim.studies.fitting import Case, RuleSearch
from volleysim.studies.positions import Floats, Position, asked, clauses, phased, positions_in, score_groups

if TYPE_CHECKING:
    import pandas as pd

QUESTION = "Which options are taken, and when?"
MAX_MATCHES = 1_000_000
#: The most options of one kind of choice that get a row, that a chart shows, and that a sentence names.
_MOST_ROWS, _MOST_BARS, _MOST_NAMED = 16, 10, 3
#: The most groups of scores that are told apart.
GROUPS = 36
#: In telling when an option is taken, a condition must put right this share of the cases.
_CONDITION_PRICE = 0.03
_RARE = 0.01

#: A kind of choice, and the name of an option.
Key: TypeAlias = tuple[str, str]


class Offer(NamedTuple):
    """An option in one position. Axis: group of scores."""

    position: Position
    offered: Floats
    taken: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Choices(Study):
    """A row for each option of each kind of choice."""

    kind: ClassVar[str] = "choices"

    frame: pd.DataFrame
    #: The `decision` and `option` of each that is offered and never taken, with a row or without.
    never_taken: tuple[Key, ...]

    def to_frame(self) -> pd.DataFrame:
        """`offered` and `taken` are times a match, for both sides together. Simulated ones have their intervals."""
        return self.frame.copy()

    @property
    def columns(self) -> list[str]:
        return ["Choice", *(name.capitalize() for name in self.frame.columns[1:] if "_" not in name)]

    @property
    def rows(self) -> list[list[str]]:
        def cell(row: dict[Any, Any], name: str) -> str:
            if name in ("option", "when"):
                return str(row[name])
            if name == "worth":
                return points_of_chance(row[name])
            spread = f" ({row[f'{name}_low']:.2f} to {row[f'{name}_high']:.2f})" if f"{name}_low" in row else ""
            return ("<0.01" if 0 < row[name] < 0.005 else f"{row[name]:.2f}") + spread

        names = [name.lower() for name in self.columns[1:]]
        return [[row["decision"], *(cell(row, name) for name in names)] for row in self.frame.to_dict("records")]

    def to_data(self) -> Data:
        return super().to_data() | {"frame": frame_to_data(self.frame), "never_taken": self.never_taken}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader, **more: Any) -> Self:
        never = tuple((decision, option) for decision, option in data["never_taken"])
        return super().from_data(data, load_game, frame=frame_from_data(data["frame"]), never_taken=never)


@hushable
def choices(
    game: Game,
    worth: bool = False,
    *,
    policy: PolicyLike = None,
    matches: int = 200,
    rng: Rng = None,
    progress: bool | None = None,
) -> Choices:
    """How often best play is offered each option and takes it, and when. It is exact.

    Args:
        game: The rules. Where they cannot be solved, the options are counted in simulated matches.
        worth: Also find what a side loses by never taking each option, which costs a solution a row.
        policy: Who plays both sides, in place of best play.
        matches: How many to simulate, if any are.
        rng: Their seed.
        progress: Whether to show a bar. By default it shows once the work takes a while.
    """
    engine, matches, seed = engine_of(checked_game(game)), whole("matches", matches, 2, MAX_MATCHES), seed_of(rng)
    player = Optimal() if policy is None else resolve(game, policy)
    try:
        rules = phased(game)
        engine.check_limits(Optimal() if flag("worth", worth) else player)
        prepared = engine.prepare(player)
        offers = offers_of(rules, prepared, prepared)
    except NotSolvableError as error:
        if worth:
            raise
        return _simulated(game, resolve(game, policy), matches, seed, progress, error.cause)
    # Each side meets a choice as often as the other, over both seats.
    rows = {
        key: {"offered": 2 * _total(some, "offered"), "taken": 2 * _total(some, "taken")}
        for key, some in offers.items()
    }
    shown: dict[Key, dict[str, Any]] = {key: dict(rows[key]) for key in _commonest(rows)}
    needless = _needless(rules, [key for key in shown if not rows[key]["taken"]]) if worth and policy is None else []
    with Progress(progress, len(shown), "Choices", "options") as bar:
        for key, row in shown.items():
            if worth:
                barred = partial(_is_named, rules, key)
                row["worth"] = 0.0 if key in needless else handicaps.worth(game, never=barred).value
            row["when"] = when_taken(offers[key])
            bar.advance()
    who = "best play" if policy is None else f'"{player.name}"'
    return _result(game, shown, rows, who, f"Exact, under {who}.")


def offers_of(game: Game, policy: Policy, other: Policy, groups: int = GROUPS) -> dict[Key, list[Offer]]:
    """Where one prepared policy is offered each option."""
    engine, found = engine_of(game), defaultdict(list)
    group_of, scores = score_groups(engine, groups)
    for position, taken, _ in positions_in(phased(game), engine.visits(policy, other, group_of), scores):
        taken = taken if position.follows_score else taken.sum(axis=0, keepdims=True)
        offered, by_name = taken.sum(axis=1), dict[str, Floats]()
        for name, times in zip(position.names, taken.T, strict=True):
            by_name[name] = by_name[name] + times if name in by_name else times
        for name, times in by_name.items():
            found[position.kind, name].append(Offer(position, offered, times))
    return found


def when_taken(offers: Sequence[Offer]) -> str:
    """The two conditions at most that best tell the times that it is taken from the times that it is not."""
    taken, offered = _total(offers, "taken"), _total(offers, "offered")
    if not taken or offered - taken < 1e-9 * offered:
        return "always" if taken else "never"
    if taken > (1 - _RARE) * offered:
        return "almost always"
    shares = [np.column_stack([one.taken / taken, (one.offered - one.taken) / (offered - taken)]) for one in offers]
    cases = [Case(one.position.features, 1, (0, 1), share) for one, share in zip(offers, shares, strict=True)]
    search = RuleSearch(cases, range(1, 2), longest=2, price=_CONDITION_PRICE)
    (rule,) = search.with_one_more(())
    # The share of its takings that the conditions miss, plus the share of its refusals that they fit.
    errors = search.cost((rule,)) - _CONDITION_PRICE * len(rule.conditions)
    if errors > 0.8:
        return "at random" if offers[0].position.view.secret else "in no simple pattern"
    must, must_not = clauses([search.conditions[at] for at in rule.conditions])
    how = ("rarely, and " if taken < _RARE * offered else "") + ("mostly" if errors < 0.5 else "more often")
    if not must:
        return f"{how} when it is not so that {must_not}"
    return f"{how} when {must}, unless {must_not}" if must_not else f"{how} when {must}"


def _total(offers: Sequence[Offer], what: str) -> float:
    return float(np.concatenate([one.taken if what == "taken" else one.offered for one in offers]).sum())


def _needless(game: Game, unused: list[Key]) -> list[Key]:
    """Those that best play does without, whatever its opponent does. They are worth nothing, and need no solution."""
    if not unused:
        return []
    offers = offers_of(game, Optimal(), Mistakes(Optimal(), 1.0), groups=1)
    return [key for key in unused if not _total(offers[key], "taken")]


def _is_named(game: Game, key: Key, view: Any, option: object) -> bool:
    return (game.name_choice(view), game.name_option(view, option)) == key


def _commonest(rows: dict[Key, dict[str, float]]) -> list[Key]:
    ranked = sorted(rows, key=lambda key: (-round(rows[key]["taken"], 9), -round(rows[key]["offered"], 9), key))
    kinds = dict.fromkeys(kind for kind, _ in ranked)
    return [key for kind in kinds for key in [key for key in ranked if key[0] == kind][:_MOST_ROWS]]


def _simulated(game: Game, policy: Policy, matches: int, seed: int, progress: bool | None, why: str) -> Choices:
    rules, keys = one_set(game), keys_of(seed)
    (matchup,), engine = Pairing.of(rules, policy, policy, swap_seats=False).matchups, engine_of(rules)
    counts, sums, squares = (Counter[tuple[Key, str]]() for _ in range(3))

    def watched(player: Player, view: Any) -> object:
        kind, option = asked(rules.name_choice, view), player(view)
        for name in {asked(rules.name_option, view, one) for one in view.options}:
            counts[(kind, name), "offered"] += 1
        counts[(kind, rules.name_option(view, option)), "taken"] += 1
        return option

    with Progress(progress, matches, "Choices", "matches") as bar:
        for match in range(matches):
            dice, *coins = keys.streams(match)
            first, second = (partial(watched, player) for player in matchup.players(*coins))
            engine.play_match((first, second), dice, Log(rules, match, narrated=False))
            sums.update(counts)
            squares.update({key: count**2 for key, count in counts.items()})
            counts.clear()
            bar.advance()
    rows: dict[Key, dict[str, float]] = defaultdict(dict)
    for key in dict.fromkeys(key for key, _ in sums):
        for what in "offered", "taken":
            mean = sums[key, what] / matches
            error = (max(squares[key, what] / matches - mean**2, 0) / (matches - 1)) ** 0.5
            found = mean_count(mean, error, matches, matches)
            rows[key] |= {what: found.value, f"{what}_low": found.low, f"{what}_high": found.high}
    note = f'From {counted(matches, "matches")} of "{policy.name}" against itself (seed {seed}), with 95% intervals.'
    shown = {key: rows[key] for key in _commonest(rows)}
    return _result(game, shown, rows, f'"{policy.name}"', f"{note} {capital(why)}")


def _result(
    game: Game, shown: dict[Key, dict[str, Any]], rows: dict[Key, dict[str, float]], who: str, note: str
) -> Choices:
    import pandas as pd

    if not rows:
        raise NotSolvableError(f"{game.title} has no choice to make.")
    frame = pd.DataFrame([{"decision": kind, "option": name, **row} for (kind, name), row in shown.items()])
    several = frame["decision"].nunique() > 1

    def label(key: Key) -> str:
        return f'"{key[1]}" ({key[0]})' if several else f'"{key[1]}"'

    never = sorted(key for key, row in rows.items() if not row["taken"])
    unit = "match" if one_set(game) is game else "set"  # The sets of a best-of each start afresh.
    valued, exact = "worth" in frame, "taken_low" not in frame
    measure = "worth" if valued else "taken"
    ranked = sorted(shown, key=lambda key: -round(shown[key][measure], 9))[:_MOST_BARS]
    top = shown[ranked[0]][measure]
    title = f"{capital(who)} takes {label(ranked[0])} most often, {top:.1f} times a {unit}"
    # The usual option of a choice is no news. When to leave it is.
    usual = dict(reversed(list(shown)))
    telling = [key for key in ranked if usual[key[0]] != key[1] and shown[key].get("when", "").startswith("mostly")]
    for key in telling[:1]:
        title = f"{capital(who)} takes {label(key)} {shown[key]['taken']:.1f} times a {unit}, {shown[key]['when']}"
    if valued:
        loss = f"a side that gives it up loses {points_of_chance(top)} of its chance to win"
        title = f"{label(ranked[0])} matters most: {loss}"
    if never:
        others = [counted(len(never) - _MOST_NAMED, "other options")] if len(never) > _MOST_NAMED else []
        unused = listed([*map(label, never[:_MOST_NAMED]), *others], "or")
        note = f"{capital(who)} {'never takes' if exact else 'never took'} {unused}. {note}"
    if len(shown) < len(rows):
        note += f" Only the {_MOST_ROWS} commonest options of each choice have a row."
    columns = {measure: measure} if exact else {"taken": "value", "taken_low": "low", "taken_high": "high"}
    bars = pd.DataFrame([shown[key] for key in ranked])[list(columns)].rename(columns=columns)
    return Choices(
        question=QUESTION,
        title=title,
        table=bars.set_axis(pd.Index([f"{kind}: {name}" if several else name for kind, name in ranked], name="option")),
        chart="bars",
        measure="chance to win that is lost without it" if valued else f"times taken in a {unit}",
        percent=valued,
        reference=0.0 if valued else None,
        note=f"The counts are for both sides together, in one {unit}. {note}",
        game=game,
        frame=frame,
        never_taken=tuple(never),
    )
