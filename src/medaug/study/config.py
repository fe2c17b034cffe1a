"""Layers of the config: the bundled defaults and studies, the user's config.yaml, and the command line."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from medaug.core.directories import WORKFLOW_DIRECTORY
from medaug.core.errors import InputError
from medaug.core.files import read_text

USER_CONFIG = Path("config.yaml")
# An entry that states one of these keys is a complete definition. It replaces an entry of the same name.
_DEFINING_KEYS = {
    "datasets": {"task", "format"},
    "models": {"kind"},
    "methods": {"augmenter", "combine"},
    "llms": {"base_url"},
    "tables": {"dataset"},
}


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.load(read_text(path), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: expected a mapping of keys to values, got {type(config).__name__}")
    return config


def merge_mappings(base: Any, override: Any) -> Any:
    """Merge mappings recursively. Any other value of `override` replaces that of `base`."""
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: merge_mappings(base.get(key), value) for key, value in override.items()}}


def _list_defined_names(config: Mapping[str, Any], section: str) -> set[str]:
    entries = config.get(section)
    items = entries.items() if isinstance(entries, Mapping) else ()
    return {name for name, entry in items if isinstance(entry, Mapping) and _DEFINING_KEYS[section] & entry.keys()}


def override_bundled_config(bundled: Mapping[str, Any], user: Mapping[str, Any]) -> dict[str, Any]:
    """A table of a replaced data set is dropped with it, unless the user's config names that table."""
    base = dict(bundled)
    for section in _DEFINING_KEYS.keys() & bundled.keys():
        defined = _list_defined_names(user, section)
        base[section] = {name: entry for name, entry in bundled[section].items() if name not in defined}
    datasets = _list_defined_names(user, "datasets")
    base["tables"] = {
        name: table
        for name, table in base.get("tables", {}).items()
        if table["dataset"] not in datasets or name in (user.get("tables") or ())
    }
    return merge_mappings(base, user)


def load_config(overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`overrides` are the values of --configfile and --config."""
    paths = [WORKFLOW_DIRECTORY / USER_CONFIG, *sorted(WORKFLOW_DIRECTORY.glob("studies/*/config.yaml"))]
    has_user_config = USER_CONFIG.exists() and not USER_CONFIG.samefile(paths[0])
    user = merge_mappings(read_config(USER_CONFIG) if has_user_config else {}, overrides or {})
    return override_bundled_config(reduce(merge_mappings, map(read_config, paths)), user)
