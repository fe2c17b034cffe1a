"""Digests of source code. Snakemake would miss an imported module, and judge a script by its modification time."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from medaug.core.directories import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY

# These cannot change an output. Settings enter a fingerprint by value, and planning code by the job that it creates.
_IGNORED_MODULES = {
    *(f"medaug.core.{name}" for name in ("errors", "memory", "progress", "limits", "gpu_locks", "hub", "downloads")),
    *(f"medaug.study.{name}" for name in ("plan", "cell", "grid", "methods", "code_digest", "external_files")),
    "medaug.jobs.base",
}
_SCORING_MODULES = {"medaug.tasks.metrics", "medaug.evaluate.counts", "medaug.evaluate.scoring"}
_SCORING_METHODS = {"align_predictions", "count_outcomes", "compute_metrics"}


def find_module_file(name: str) -> Path | None:
    package, *parts = name.split(".")
    base = (WORKFLOW_DIRECTORY if parts[:1] == ["studies"] else PACKAGE_DIRECTORY).joinpath(*parts)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if package == "medaug" else ()
    return next((path for path in candidates if path.is_file()), None)


@cache
def _parse_module(name: str, scoring: bool) -> tuple[bytes, list[str]]:
    """Return a digest that ignores comments, docstrings and layout, and the names that the module imports."""
    path = Path(name) if name.endswith(".py") else find_module_file(name)
    assert path, name
    tree, imports = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=module, level=level):
                parent = resolve_name("." * level + (module or ""), name.rpartition(".")[0])
                imports += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
            case ast.Import():
                imports += [alias.name for alias in node.names]
            case ast.Module() | ast.ClassDef() | ast.FunctionDef():
                node.body = [
                    statement
                    for statement in node.body
                    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
                    and (scoring or getattr(statement, "name", None) not in _SCORING_METHODS)
                ]
    return hashlib.sha256(ast.unparse(tree).encode()).digest(), list(filter(find_module_file, imports))


@cache
def _compute_digest(roots: frozenset[str], scoring: bool) -> str:
    ignored = _IGNORED_MODULES if scoring else _IGNORED_MODULES | _SCORING_MODULES
    digests: dict[str, bytes] = {}
    pending = list(roots)
    while pending:
        if (name := pending.pop()) not in digests:
            digests[name], imports = _parse_module(name, scoring)
            pending += [other for other in imports if other not in ignored and not other.endswith(".settings")]
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:16]


def compute_code_digest(roots: Iterable[str], *, scoring: bool) -> str:
    """Digest `roots` (module names, or paths of .py files) and all that they import from medaug.

    Without `scoring`, the code of the metrics is left out, so that a new metric retrains nothing.
    """
    return _compute_digest(frozenset(roots), scoring)
