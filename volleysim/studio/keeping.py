"""The working state on disk, so that neither a stop nor a crash loses it.

Each studio that runs has a file of its own, since two may share a folder.
"""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game, is_users
from volleysim.files.atomic import write_text
from volleysim.files.text import read_bytes
from volleysim.storage import MAX_RESULT_FILE, rules_from_text, rules_text
from volleysim.studio.form import Form
from volleysim.studio.state import State
from volleysim.studio.transfers import Upload
from volleysim.studio.variants import VariantStore, made_folder, oldest_first


class _Kept(BaseModel):
    """Rules are kept as the text of a rules file, and so open in any later release."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1
    #: The rules that the command was given.
    start: str
    rules: str
    baseline: str
    opened: str
    #: What was typed, by path.
    refused: dict[str, str]
    policy: str | None
    goals: dict[str, str] | None
    pace: str
    score_sheet: Upload | None
    settings: dict[str, JsonValue]


class WorkFile:
    def __init__(self, store: VariantStore, start: Game) -> None:
        self._store, self._start, self._start_text = store, start, ""
        self._path = store.folder / "working" / f"{secrets.token_hex(4)}.json"
        #: What the panels' own controls are set to.
        self.settings: dict[str, JsonValue] = {}
        #: What a designer must hear of `resume`.
        self.news: list[str] = []

    def resume(self) -> State:
        """The newest work. Rules that cannot be gone on with, as when the command names others, become variants."""
        state = State.of(self._start)
        for path in oldest_first(self._path.parent, "*.json")[::-1]:
            try:
                kept = _Kept.model_validate_json(read_bytes(path, MAX_RESULT_FILE))
                found = self._state(kept, state.form)
                if self._start_text:
                    self._rescue(kept, found, path)
                    path.unlink(missing_ok=True)
                    continue
                own_rules = is_users(self._start) or self._start.changes()
                if own_rules and rules_text(self._start) != kept.start:
                    self._rescue(kept, found, path)
                    found = replace(found, form=state.form, baseline=state.form, opened=state.form, refused={})
                state, self.settings = found, kept.settings
                self._start_text = rules_text(self._start) if own_rules else kept.start
                self.write(state)
                path.unlink(missing_ok=True)
            except (VolleysimError, ValidationError, OSError) as error:
                why = error.cause if isinstance(error, VolleysimError) else "it is damaged, or from a later release."
                with suppress(OSError):
                    path = path.rename(path.with_suffix(".unread"))
                self.news.append(f"Earlier work is in {path}, but it cannot be opened: {why}")
        return state

    def write(self, state: State) -> None:
        self._start_text = self._start_text or rules_text(self._start)
        kept = _Kept(
            start=self._start_text,
            rules=_text(state.form),
            baseline=_text(state.baseline),
            opened=_text(state.opened),
            refused={leaf.path: each.text for box, each in state.refused.items() if (leaf := state.form.leaf(box))},
            policy=state.policy,
            goals=None if state.goals is None else dict(state.goals),
            pace=state.pace,
            score_sheet=state.score_sheet,
            settings=self.settings,
        )
        made_folder(self._path.parent)
        write_text(self._path, kept.model_dump_json(indent=1))

    @staticmethod
    def _state(kept: _Kept, form: Form) -> State:
        forms = []
        for text in kept.baseline, kept.opened, kept.rules:
            game = rules_from_text(text, "its rules")
            forms.append(form := form if form.shows(game) else Form(game, form))
        baseline, opened, _ = forms
        policy = kept.policy if kept.policy in form.game.policies() else None
        state = State(form, baseline, opened, {}, policy, kept.goals, kept.pace, kept.score_sheet)
        for box, leaf in form.boxes():
            if leaf.path in kept.refused:
                state = state.typed(box, kept.refused[leaf.path])
        return state

    def _rescue(self, kept: _Kept, state: State, path: Path) -> None:
        when = datetime.fromtimestamp(path.stat().st_mtime)
        for what, text, game in ("rules", kept.rules, state.game), ("baseline", kept.baseline, state.baseline.game):
            if text != kept.start and game not in [variant.game for variant in self._store.variants()]:
                name = self._store.save(game, f"Unsaved {what} of {when:%d %b %Y, %H:%M} ({path.stem[:4]})")
                self.news.append(f'Your earlier work is among the variants, as "{name}".')


@lru_cache(maxsize=16)
def _text(form: Form) -> str:
    return rules_text(form.game)
