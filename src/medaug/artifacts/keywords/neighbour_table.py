"""The artifact that holds each keyword's nearest neighbours."""

from pathlib import Path
from typing import Annotated, Any, Self

from medaug.artifacts.base import ARTIFACTS, Artifact, ArtifactContext, Workspace
from medaug.artifacts.keywords.tables import Neighbour, read_neighbours, write_table
from medaug.artifacts.keywords.tfidf import Keywords
from medaug.artifacts.keywords.training import TrainedVectors
from medaug.artifacts.mesh import MeshGraph
from medaug.artifacts.sources import BIOWORDVEC_FILE
from medaug.core.settings import OPERATIONAL


@ARTIFACTS.register
class Neighbours(Artifact[list[Neighbour]]):
    name = "find_neighbours"
    path_pattern = "neighbours/{dataset}.tsv"

    dataset: str
    mesh: MeshGraph | None
    vectors_path: Annotated[Path | None, OPERATIONAL]
    """A file of pretrained vectors, or None for `TrainedVectors`."""

    @classmethod
    def from_context(cls, context: ArtifactContext, **other_wildcards: str) -> Self:
        named_paths = {"trained": None, "biowordvec": context.shared.resolve_data_dir() / BIOWORDVEC_FILE}
        vectors_path = named_paths.get(context.shared.vectors, Path(context.shared.vectors).expanduser())
        return cls(dataset=context.dataset, mesh=MeshGraph.find_optional(context), vectors_path=vectors_path)

    def list_dependencies(self, context: ArtifactContext) -> list[Artifact[Any]]:
        keywords = Keywords.from_context(context)
        return [keywords] if self.vectors_path else [keywords, TrainedVectors.from_context(context)]

    def list_external_files(self) -> list[Path]:
        mesh_files = self.mesh.list_external_files() if self.mesh else []
        return [*mesh_files, self.vectors_path] if self.vectors_path else mesh_files

    def write_file(self, workspace: Workspace) -> None:
        from medaug.artifacts.keywords.neighbours import find_neighbours, list_candidate_words  # imports numpy

        mesh = self.mesh.read_file(workspace) if self.mesh else None
        neighbours = find_neighbours(
            Keywords(dataset=self.dataset).read_file(workspace).values(),
            list_candidate_words(workspace.read_split("train"), mesh),
            self.vectors_path or TrainedVectors.locate_file(workspace, dataset=self.dataset),
            mesh,
        )
        write_table(self.resolve_path(workspace), Neighbour._fields, neighbours)

    def read_file(self, workspace: Workspace) -> list[Neighbour]:
        return read_neighbours(self.resolve_path(workspace))
