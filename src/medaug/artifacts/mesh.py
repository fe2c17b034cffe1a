"""The MeSH headings and their graph, in the two files that BioWordVec was trained with."""

import gzip
import pickle
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NoReturn, Self

from medaug.artifacts.base import Artifact, ArtifactContext, Workspace
from medaug.artifacts.sources import MESH_FILES
from medaug.core.errors import InputError
from medaug.core.files import read_text
from medaug.core.settings import OPERATIONAL


@dataclass(frozen=True)
class Mesh:
    """Headings are in lower case, with hyphens for spaces."""

    edges: list[tuple[str, str]]

    @cached_property
    def adjacent(self) -> dict[str, list[str]]:
        """The adjacency lists of the undirected graph."""
        adjacent: dict[str, set[str]] = defaultdict(set)
        for first, second in self.edges:
            adjacent[first].add(second)
            adjacent[second].add(first)
        return {heading: sorted(adjacent[heading]) for heading in sorted(adjacent)}

    @cached_property
    def broader(self) -> dict[str, list[str]]:
        """Mostly a heading's parents and drug classes. A `see also` is excluded only if it is bidirectional."""
        broader, edges = defaultdict(list), set(self.edges)
        for child, parent in sorted(edges):
            if (parent, child) not in edges:
                broader[child].append(parent)
        return dict(broader)

    def find_ancestors(self, heading: str) -> set[str]:
        ancestors: set[str] = set()
        stack = [heading]
        while stack:
            unvisited = set(self.broader.get(stack.pop(), ())) - ancestors
            ancestors |= unvisited
            stack += unvisited
        return ancestors


class _RestrictedUnpickler(pickle.Unpickler):
    """Loads built-in containers only, since a pickle can otherwise execute code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


def read_mesh(data_dir: Path) -> Mesh:
    names_path, graph_path = (data_dir / name for name in MESH_FILES)
    try:
        with gzip.open(names_path) as file:
            names = _RestrictedUnpickler(file).load()
    except (pickle.UnpicklingError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{names_path} is not a table of MeSH names: {error}") from None
    if not isinstance(names, dict):
        raise InputError(f"{names_path} is not a table of MeSH names: expected a dict, got {type(names).__name__}")
    edges = []
    for line_number, line in enumerate(read_text(graph_path).splitlines(), 1):
        match line.split():
            case [first, second] if first in names and second in names:
                edges.append((names[first], names[second]))
            case [_, *_]:
                raise InputError(f"{graph_path}, line {line_number}: expected two ids from {names_path.name}")
    return Mesh(edges)


class MeshGraph(Artifact[Mesh]):
    name = "mesh_graph"
    splits = ()

    data_dir: Annotated[Path, OPERATIONAL]

    @classmethod
    def from_context(cls, context: ArtifactContext, **other_wildcards: str) -> Self:
        return cls(data_dir=context.shared.resolve_data_dir())

    @classmethod
    def find_optional(cls, context: ArtifactContext) -> Self | None:
        """Return None if the files are missing and the context does not allow fetching optional files."""
        graph = cls.from_context(context)
        available = context.fetch_optional_files or all(path.exists() for path in graph.list_external_files())
        return graph if available else None

    def list_external_files(self) -> list[Path]:
        return [self.data_dir / name for name in MESH_FILES]

    def read_file(self, workspace: Workspace) -> Mesh:
        return read_mesh(self.data_dir)
