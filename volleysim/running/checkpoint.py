"""The file that lets an interrupted job go on where it stopped."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from volleysim._version import __version__
from volleysim.core.dice import STREAM_VERSION, Rng, seed_of
from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike, policy_for
from volleysim.core.saved import Data
from volleysim.core.tally import Tally
from volleysim.engines import engine_of
from volleysim.files.atomic import write_text
from volleysim.files.paths import PathLike, as_path
from volleysim.files.text import MEGABYTE, read_text

T = TypeVar("T")

CHECKPOINT_FORMAT = 1
MAX_CHECKPOINT = 100 * MEGABYTE
#: A kill loses about this many seconds of work.
SAVE_SECONDS = 2.0


@dataclass(frozen=True)
class Played:
    """The matches of a run that are done, and their tally. An executor finishes them out of order."""

    tally: Tally
    #: In order, and never touching.
    spans: tuple[range, ...] = ()

    def plus(self, matches: range, tally: Tally) -> Played:
        merged: list[range] = []
        for span in sorted([*self.spans, matches], key=lambda span: span.start):
            joins = merged and merged[-1].stop == span.start
            merged.append(range(merged.pop().start, span.stop) if joins else span)
        return Played(self.tally + tally, tuple(merged))

    def missing(self, count: int) -> list[range]:
        """The gaps in the first `count` matches."""
        starts, stops = [0, *(span.stop for span in self.spans)], [*(span.start for span in self.spans), count]
        return list(filter(None, map(range, starts, stops)))

    def to_data(self) -> Data:
        return {"matches": [[span.start, span.stop] for span in self.spans], "tally": self.tally.to_data()}

    @classmethod
    def from_data(cls, data: Data) -> Played:
        played = cls(Tally.from_data(data["tally"]), tuple(range(start, stop) for start, stop in data["matches"]))
        ends = [0, *(end for span in played.spans for end in (span.start, span.stop))]
        if ends != sorted(ends) or sum(map(len, played.spans)) != played.tally.matches:
            raise ValueError("its counts do not add up")
        return played


class Checkpoint:
    """What a job has done so far. It is saved every few seconds and on leaving; with no path, nothing is kept.

    Args:
        path: The caller checks that it can be written, before it tabulates or solves.
        rng: None adopts the stored seed, if there is one.
        question: Returns what the job is, by aspect, as JSON types. A file that differs in any aspect is refused.
    """

    def __init__(self, path: PathLike | None, rng: Rng, question: Callable[[], Data]) -> None:
        self._path, self.seed = path, seed_of(rng)
        self._played: dict[str, Played] = {}
        self._finished: Data = {}
        self._unsaved, self._due = False, math.inf
        if path is not None:
            self._question = json.loads(json.dumps(question()))
            # An empty file is what a temporary-file helper hands over.
            if as_path(path).exists() and as_path(path).stat().st_size:
                self._resume(read_text(path, MAX_CHECKPOINT), adopt_seed=rng is None)
            self._due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._unsaved:
            self._save()

    def played(self, key: str, matches: int, empty: Tally) -> Played:
        """How far a run of `matches` has come."""
        played = self._played.get(key)
        if played is None:
            return Played(empty)
        shared_alike = len(played.tally.by_training) in (0, len(empty.by_training))
        if played.tally.batches.shape != empty.batches.shape or played.tally.target != empty.target or not shared_alike:
            raise self._refusal("is damaged: its counts do not fit its rules")
        if played.spans and played.spans[-1].stop > matches:
            raise self._refusal(f"has reached match {played.spans[-1].stop:,}, past the {matches:,} asked for")
        return Played(empty + played.tally, played.spans)

    def keep_played(self, key: str, played: Played) -> None:
        if self._path is not None:
            self._played[key] = played
            self._changed()

    def finished(self, key: str, read: Callable[[Any], T]) -> T | None:
        """What was kept under `key`, if anything."""
        if key not in self._finished:
            return None
        with self._reading():
            return read(self._finished[key])

    def keep_finished(self, key: str, write: Callable[[], Any]) -> None:
        """Replace a run's tally with the little that is needed of it."""
        if self._path is not None:
            self._finished[key] = write()
            self._played.pop(key, None)
            self._changed()

    def _changed(self) -> None:
        self._unsaved = True
        if time.monotonic() >= self._due:
            self._save()

    def _save(self) -> None:
        assert self._path is not None
        began = time.monotonic()
        data = {
            "format": CHECKPOINT_FORMAT,
            "kind": "checkpoint",
            "versions": {"volleysim": __version__, "streams": STREAM_VERSION},
            "seed": self.seed,
            "question": self._question,
            "played": {key: played.to_data() for key, played in self._played.items()},
            "finished": self._finished,
        }
        write_text(self._path, json.dumps(data, separators=(",", ":")) + "\n")
        # However large the file grows, saving takes a twentieth of the time at most.
        self._unsaved, self._due = False, began + max(SAVE_SECONDS, 20 * (time.monotonic() - began))

    def _resume(self, text: str, adopt_seed: bool) -> None:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict) or data.get("kind") != "checkpoint":
            raise InputError(f"{self._path} is not a checkpoint, or is damaged. It was left alone; give another path.")
        with self._reading():
            if data["format"] > CHECKPOINT_FORMAT:
                raise InputError(
                    f"{self._path} is in checkpoint format {data['format']}, and this volleysim reads up to "
                    f"{CHECKPOINT_FORMAT}. Upgrade volleysim."
                )
            if (streams := data["versions"]["streams"]) != STREAM_VERSION:
                raise self._refusal(f"was played on version {streams} of the random streams, not {STREAM_VERSION}")
            for aspect, now in self._question.items():
                if aspect == "code":  # Version 0.1 kept none.
                    for part in (part for part, then in data["question"].get(aspect, {}).items() if then != now[part]):
                        raise self._refusal(f"was made before a change in the code of its {part}")
                elif data["question"][aspect] != now and not (aspect == "policies" and _had_tables(data, now)):
                    raise self._refusal(f"differs in its {aspect}{_difference(data['question'][aspect], now)}")
            if type(seed := data["seed"]) is not int or not 0 <= seed < 1 << 128:
                raise ValueError("its seed is not valid")
            if seed != self.seed and not adopt_seed:
                raise self._refusal(f"has the seed {seed}, not {self.seed}")
            self.seed, self._finished = seed, dict(data["finished"])
            self._played = {key: Played.from_data(played) for key, played in data["played"].items()}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise self._refusal(f"is damaged ({type(error).__name__}: {error})") from None

    def _refusal(self, problem: str) -> InputError:
        return InputError(
            f"the checkpoint {self._path} {problem}.",
            advice="Repeat the first call to resume it, or delete the file or give another path to start afresh.",
        )


def resumed_policy(game: Game, policy: PolicyLike, path: PathLike | None, seat: int = 0) -> PolicyLike:
    """Where none is named, a stored checkpoint goes on with the built-in that it began with.

    If that is the usual one it stays unnamed, so that a result still says when it is a stand-in.
    """
    stored = next(iter(stored_policies(game, path)[seat:]), "")
    if not stored or (policy is None and stored == engine_of(game).usual_policy()):
        return policy
    return policy_for(game, policy, lambda: stored)


def stored_policies(game: Game, path: PathLike | None) -> list[str]:
    """The built-in behind each of a checkpoint's policies, or "". `Checkpoint` says what is wrong with a bad file."""
    with suppress(InputError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if path is not None:
            names = [name.split()[0] for name in json.loads(read_text(path, MAX_CHECKPOINT))["question"]["policies"]]
            return [name if name in game.policies() else "" for name in names]
    return []


def _had_tables(data: Data, policies: list[str]) -> bool:
    """Version 0.2 knew a derived table by a layout that is gone. Its name and the digest of its code must do."""
    return len(stored := data["question"]["policies"]) == len(policies) and all(
        then == now or then.rpartition(" (behaviour ")[0] == now.rpartition(" (play ")[0] != ""
        for then, now in zip(stored, policies, strict=True)
    )


def _difference(then: Any, now: Any) -> str:
    """The first thing that changed, where it is short enough to show."""
    if isinstance(then, dict) and isinstance(now, dict):
        name = next(name for name in now | then if then.get(name, ...) != now.get(name, ...))
        return f": {name}{_difference(then.get(name), now.get(name))}"
    shown = f" (then {json.dumps(then)}, now {json.dumps(now)})"
    return shown if len(shown) <= 120 else ""
