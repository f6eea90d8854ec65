"""Lazy names for a public package's `__init__.py`, which may pass on names from the floors above it."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def front_door(
    namespace: dict[str, Any], homes: Mapping[str, Sequence[str]], submodules: Sequence[str] = ()
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`. `homes` has, by module of the package, the names to take from it."""

    def find(name: str) -> object:
        if name in submodules:
            return import_module(f"{namespace['__name__']}.{name}")
        for home, names in homes.items():
            if name in names:
                namespace[name] = getattr(import_module(f"volleysim.{home}"), name)
                return namespace[name]
        raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")

    return find, lambda: list(namespace["__all__"])
