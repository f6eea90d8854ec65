"""The modules that have moved since a release. Pickles and programs still find them under their old names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_HOMES = {
    "core.checkpoint": "running.checkpoint",
    "core.counting": "core.compiled.counting",
    "core.engine": "running.engine",
    "core.exact": "running.exact",
    "core.executors": "running.executors",
    "core.fastdice": "core.compiled.fastdice",
    "core.jit": "core.compiled.jit",
    "core.pairing": "running.pairing",
    "core.records": "core.compiled.records",
    "core.simulation": "running.simulation",
    "championship.match": "championship.view",
    "championship.strategy": "championship.tables.strategy",
    "duel.state": "duel.engine.state",
    "duel.values": "duel.studies.questions",
    "trolley.cheat_sheets": "trolley.studies.cheat_sheets",
    "trolley.strategy": "trolley.tables.strategy",
}


class _Forwarder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        moved = name.startswith("volleysim.") and name.removeprefix("volleysim.") in _HOMES
        return ModuleSpec(name, self) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty module will do, since it is replaced at once."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"volleysim.{_HOMES[module.__name__.removeprefix('volleysim.')]}")


sys.meta_path.append(_Forwarder())
