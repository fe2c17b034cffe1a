"""Regular expressions for wildcard constraints. They give each file exactly one rule."""

import re
from collections.abc import Iterable
from typing import Any

from medaug.artifacts.base import Artifact
from medaug.core.downloads import DOWNLOADS
from medaug.study.plan import Plan
from medaug.study.settings import list_reserved_tables

WILDCARD_CONSTRAINTS = {
    **dict.fromkeys(("dataset", "model", "method", "checkpoint", "name"), r"[^/]+"),
    "table": r"[^/.]+",
    "amount": r"n0|[nx][1-9]\d*",
    "seed": r"0|[1-9]\d*",
    "split": "train|dev|validation|test",
}


def match_any(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


def _match_other_segment(names: Iterable[str]) -> str:
    return f"(?!(?:{match_any(names)})/)[^/]+"


def get_cell_constraints(plan: Plan) -> dict[str, dict[str, str]]:
    """A cell is trained, or assembled from an ensemble's members, or assembled from a data set's folds."""
    folded = [name for name, dataset in plan.study.datasets.items() if dataset.folds and not dataset.repeated]
    ensembles = [name for name, model in plan.study.models.items() if model.get_requirements().members]
    return {
        "trained": {"dataset": _match_other_segment(folded), "model": _match_other_segment(ensembles)},
        "ensemble": {"dataset": _match_other_segment(folded), "model": match_any(ensembles)},
        "folds": {"dataset": match_any(folded), "model": r"[^/]+"},
    }


def match_missing_downloads(plan: Plan) -> str:
    """Only these have a rule, so that nothing can overwrite or delete a file that the user put there."""
    return match_any(name for name in DOWNLOADS.list_names() if not (plan.data_dir / name).exists())


def match_grid_tables() -> str:
    """Match the name of any table but those that have a rule of their own."""
    return rf"(?!(?:{'|'.join(list_reserved_tables())})\.)[^/.]+"


def get_artifact_constraints(plan: Plan, artifact_type: type[Artifact[Any]]) -> dict[str, str]:
    methods = (name for name, method in plan.methods.items() if method.augmenter)
    return artifact_type.get_wildcard_constraints({name: plan.create_artifact_context(None, name) for name in methods})


def get_artifact_job_name(artifact_type: type[Artifact[Any]]) -> str:
    """Return the rule's name and a path segment for each of its wildcards."""
    return "/".join([artifact_type.name, *re.findall(r"\{\w+\}", artifact_type.path_pattern or "")])
