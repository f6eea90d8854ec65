"""A template that starts from an earlier one, and runs again only the phases that read something that has changed."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from volleysim.derived.exploring.runs import PhaseNotes
from volleysim.derived.exploring.template import Nodes, Setting, Template, held_in
from volleysim.derived.nodes import END, LINK, READ, ROLL, SCORE, SECRET, START, WRITE
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Call
from volleysim.phases.values import Identity, identity


def unchanged(
    notes: Mapping[object, PhaseNotes], old: Mapping[str, Hashable], new: Mapping[str, Hashable]
) -> set[object]:
    """The phases that have read nothing that differs between the two."""
    changed = {name for name in old if old[name] != new[name]}
    return {phase for phase, noted in notes.items() if changed.isdisjoint(noted.read)}


class Revised(Template):
    """Nodes are copied in the order that exploring would find them, so it comes out as a fresh template would."""

    def __init__(self, game: PhasedGame, setting: Setting, old: Nodes) -> None:
        super().__init__(game, setting, wary=False)
        self._old, self._kept = old, unchanged(old.notes, old.values, self.values) - {None}
        self._throws, self._branches, self._points = list(old.throws), list(old.branches), list(old.points)
        #: By old node, its copy. And by copied `READ` node, the old one.
        self._copies, self._originals = dict[int, int](), dict[int, int]()
        for phase in self._kept:
            noted = old.notes[phase]
            self.notes[phase] = replace(noted, read={*noted.read}, sample={**noted.sample})
            self.score_readers[phase] = [*old.score_readers.get(phase, ())]

    def begin(self) -> None:
        """A template from the disk belongs to nobody else, so if nothing has changed it need not be copied."""
        old = self._old
        if isinstance(old, Template) or self._kept != old.notes.keys() - {None}:
            return super().begin()
        call = self.runner.opening()
        if old.links.get((call[0], identity(call[1]))) != 0:  # The match opens with another call.
            return super().begin()
        vars(self).update(vars(old), values=self.values, notes=self.notes, score_readers=self.score_readers)
        self.held = list(map(held_in, self.holdings))
        self.call = self.first_call = call
        self._first, self.root = 0, self.kinds.index(START)

    def release(self) -> None:
        """Let go of the earlier template, and of the runs from it that these rules never come to."""
        self._old, self._copies, self._originals = Nodes(), {}, {}
        calls = {self.origins[link] for link in self.links.values()}
        for phase in self._kept:
            noted = self.notes[phase]
            noted.sample = {way: run for way, run in noted.sample.items() if run.call in calls}
            self.score_readers[phase] = [reader for reader in self.score_readers[phase] if reader.call in calls]

    def _explore_call(self, call: Call, key: Identity) -> int:
        link = self._old.links.get((call[0], key)) if call[0] in self._kept else None
        if link is None:
            return super()._explore_call(call, key)
        self.call = call
        return self._copy(self._old.children[self._old.starts[link]])

    def _read_with(self, reader: int, value: int) -> int:
        if reader in self._originals:
            number = self._old.holding_numbers.get(identity(self.holdings[value]), -1)
            if (child := self._old.reads.get((self._originals[reader], number))) is not None:
                self.call = self.readers[reader].call
                return self._copy(child)
        return super()._read_with(reader, value)

    def _copy(self, node: int) -> int:
        old, copies = self._old, self._copies
        if node in copies:
            return copies[node]
        kind, detail = old.kinds[node], old.details[node]
        if kind == LINK:
            copy = self.link(old.origins[node])
        elif kind == READ:
            copy = self.reader(detail, old.readers[node])
            self._originals[copy] = node
        else:
            children = tuple([copies.get(child) or self._copy(child) for child in old.children_of(node)])
            copy = self._with_children(kind, detail, children)
        copies[node] = copy
        return copy

    def _with_children(self, kind: int, detail: int, children: tuple[int, ...]) -> int:
        if kind <= SECRET:
            return self.choice(kind, self._old.decisions[detail : detail + (2 if kind == SECRET else 1)], children)
        if kind == ROLL:
            return self.node(ROLL, self.throws.setdefault(self._throws[detail], len(self.throws)), children)
        if kind == SCORE:
            places = np.argsort(np.argsort(children)).astype(np.int32)
            row = places[np.frombuffer(self._branches[detail], np.int32)]
            return self.branch(row.tobytes(), tuple(sorted(children)))
        if kind == END:
            detail = self.effect(END, self._points[detail])
        elif kind == WRITE:
            detail = self.effect(WRITE, (detail & 1, self._old.holdings[detail >> 1]))
        return self.node(kind, detail, children)
