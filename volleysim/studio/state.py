"""All of a designer's work on one game, as one value that never changes: a step of undo, and what is kept on disk."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from volleysim.analysis import Goal
from volleysim.analysis.goals import checked_pace
from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.game import Game
from volleysim.edits.changes import Change, differences
from volleysim.edits.leaves import Leaf
from volleysim.studio import cards, entries
from volleysim.studio.form import NAME, Form, keys_of
from volleysim.studio.transfers import Upload

PACE = "pace"


class Refusal(NamedTuple):
    """What was typed in a box, and why it was not taken."""

    text: str
    problem: str


class Brief(NamedTuple):
    """What can be read of the goals and the pace."""

    #: By metric. None is the default brief.
    goals: dict[str, Goal] | None
    #: Seconds for each round.
    pace: float | None
    #: By metric, or `PACE`.
    problems: dict[str, str]


@dataclass(frozen=True)
class State:
    form: Form
    baseline: Form
    #: The rules just after a file last replaced them or their cards. It stands in for cards that the baseline lacks.
    opened: Form
    #: By box.
    refused: Mapping[str, Refusal] = field(default_factory=dict)
    #: Who plays both sides. None is the game's usual policy.
    policy: str | None = None
    #: The goals by metric and the pace, as typed. An empty goal keeps its row. None is the default brief.
    goals: Mapping[str, str] | None = None
    pace: str = ""
    score_sheet: Upload | None = None
    #: Where each variant was that has been removed or brought back since the studio started, in order.
    moved: tuple[Path, ...] = ()

    @classmethod
    def of(cls, game: Game) -> State:
        form = Form(game)
        return cls(form, form, form)

    @property
    def game(self) -> Game:
        return self.form.game

    # The rules.

    def typed(self, box: str, text: str) -> State:
        """With what was typed in a box, or with the reason that it is refused."""
        return self._trying({box: text} | {key: each.text for key, each in self.refused.items() if key != box})

    def changed(self, game: Game, removed: str = "") -> State:
        """With a card added, or with the row `removed` taken out. What was refused may fit now."""
        state = self._with(game, removed)
        return state._trying({box: each.text for box, each in self.refused.items()})

    def with_cards(self, game: Game) -> State:
        """With cards from a file."""
        state = self.changed(game)
        return replace(state, opened=state.form)

    def with_rules(self, game: Game) -> State:
        """With other rules altogether."""
        form = self._with(game).form
        return replace(self, form=form, opened=form, refused={})

    def _with(self, game: Game, removed: str = "") -> State:
        return self if self.form.shows(game) else replace(self, form=Form(game, self.form, removed))

    def _trying(self, texts: Mapping[str, str]) -> State:
        """Values may each be wrong without another, so they are tried all together, in pairs, and one by one."""
        waiting = {
            box: text for box, text in texts.items() if (leaf := self.form.leaf(box)) and self.form.can_set(leaf)
        }
        boxes, state = list(waiting), self
        for together in [boxes, *([boxes[0], other] for other in boxes[1:]), *([box] for box in boxes)]:
            if together and all(box in waiting for box in together):
                with suppress(VolleysimError):
                    state = state._with(state._game_with({box: waiting[box] for box in together}))
                    waiting = {box: text for box, text in waiting.items() if box not in together}
        refused = {}
        for box, text in waiting.items():
            try:
                state = state._with(state._game_with({box: text}))
            except VolleysimError as error:
                refused[box] = Refusal(text, state._explained(error, box))
        return replace(state, refused=refused)

    def _game_with(self, texts: Mapping[str, str]) -> Game:
        changes: dict[str, object] = {}
        for box, text in texts.items():
            if leaf := self.form.leaf(box):
                changes[leaf.path] = entries.value_of(leaf, text)
                if leaf.card and leaf.path == f"{leaf.field}.{leaf.card}.{NAME}":
                    changes |= cards.mentions(self.game, leaf.field, leaf.card, text.strip())
        game, before = self.game.replace(**changes), self.baseline.game
        # A table's entry that is set back to 0 is no change, though the baseline may leave it out.
        return game if game == before or differences(before, game) else before

    def _explained(self, error: VolleysimError, box: str) -> str:
        """An error about this very value, or about the card or the list that holds it, goes by the box's label."""
        subject = ""
        if (leaf := self.form.leaf(box)) and error.field:
            with suppress(VolleysimError):
                ways = zip(keys_of(self.game, error.field), keys_of(self.game, leaf.path), strict=False)
                subject = leaf.label if all(one == other for one, other in ways) else ""
        return self.form.labels.explain(error, subject)

    def before(self, box: str) -> Leaf | None:
        """What a box is marked against."""
        return self.baseline.leaf(box) or self.opened.leaf(box)

    @cached_property
    def changes(self) -> list[Change]:
        """From the baseline. Where a file has replaced a table of cards, the edits to those cards follow."""
        found = differences(self.baseline.game, self.game)
        if replaced := tuple(f"{change.path}." for change in found if change.path in self.form.tables):
            found += [change for change in differences(self.opened.game, self.game) if change.path.startswith(replaced)]
        return found

    # The brief.

    @cached_property
    def brief(self) -> Brief:
        goals, pace, problems = {}, None, {}
        try:
            seconds = entries.seconds(self.pace)
            checked_pace(seconds)
            pace = seconds
        except VolleysimError as error:
            problems[PACE] = self.form.labels.explain(error, "The pace" if error.field else "")
        for name, text in (self.goals or {}).items():
            try:
                if text and name == "minutes" and pace is None:
                    raise InputError("A goal for minutes needs the pace of play.", advice="Fill it in below.")
                if text:
                    goals[name] = Goal.of(name, text)
            except VolleysimError as error:
                problems[name] = self.form.labels.explain(error, "The goal" if error.field else "")
        return Brief(None if self.goals is None else goals, pace, problems)
