"""Plugins: Python files of the user's that register augmenters and artifacts."""

import hashlib
import sys
from pathlib import Path
from types import ModuleType

from medaug.core.errors import InputError

_paths_by_module: dict[str, str] = {}


def load_plugin(path: str) -> None:
    """Execute the file as a module. Loading it again replaces what it registered."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"the plugin {path} does not exist")
    name = f"medaug_plugin_{hashlib.sha256(bytes(file.resolve())).hexdigest()[:12]}"
    # pydantic and dataclasses look a class's module up in sys.modules.
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = _paths_by_module[name] = path
    # Not importlib's loader, which would write a __pycache__ directory beside the file.
    exec(compile(file.read_bytes(), path, "exec"), module.__dict__)


def find_plugin_path(module_name: str) -> str | None:
    """Return the path that was given to `load_plugin`, if that call created the module."""
    return _paths_by_module.get(module_name)
