"""Entries by name, discovered by importing the modules of some packages."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any

from medaug.core.errors import InputError
from medaug.core.settings import format_unknown_name


class Registry[T]:
    """A module of `packages` registers its entries on import, so a new entry needs no edit elsewhere."""

    def __init__(self, description: str, *packages: str) -> None:
        self.description, self._packages = description, packages
        self._entries: dict[str, tuple[T, str]] = {}
        self._is_loaded = False

    def register[V](self, value: V, module: str | None = None) -> V:
        """Store `value` under `value.name`, and return it. `module` defaults to that of a class."""
        entry: Any = value
        self._entries[entry.name] = entry, module or entry.__module__
        return value

    def _iterate_module_names(self) -> Iterator[str]:
        for package in self._packages:
            for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
                yield f"{package}.{module.name}"

    def _load_entries(self) -> dict[str, tuple[T, str]]:
        if not self._is_loaded:
            for module in self._iterate_module_names():
                importlib.import_module(module)
            self._is_loaded = True
        return self._entries

    def _get_entry(self, name: str) -> tuple[T, str]:
        if name not in self._entries:  # a module of the same name is tried first, which avoids importing the others
            for module in self._iterate_module_names():
                if module.endswith(f".{name}"):
                    importlib.import_module(module)
        if name not in self._entries and name not in self._load_entries():
            raise InputError(format_unknown_name(self.description, name, self._entries))
        return self._entries[name]

    def get(self, name: str) -> T:
        return self._get_entry(name)[0]

    def get_module(self, name: str) -> str:
        return self._get_entry(name)[1]

    def list_names(self) -> list[str]:
        return sorted(self._load_entries())

    def list_values(self) -> list[T]:
        return [self.get(name) for name in self.list_names()]
