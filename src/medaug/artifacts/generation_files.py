"""Files of generated texts: what their artifacts have in common, and the file that a user supplies."""

from pathlib import Path, PurePath
from typing import Annotated, Self

import msgspec

from medaug.artifacts.base import ARTIFACTS, Artifact, ArtifactContext, Workspace
from medaug.core.errors import InputError
from medaug.core.files import read_json_lines, write_json_lines
from medaug.core.limits import check_file_size
from medaug.core.records import Generation
from medaug.core.settings import OPERATIONAL


def read_generations(path: Path) -> list[Generation]:
    """Read JSON Lines or CSV with the columns source_id and text, and optionally makes."""
    check_file_size(path)
    if path.suffix.lower() == ".jsonl":
        return [generation for _, generation in read_json_lines(path, Generation)]
    from medaug.formats.delimited import read_rows

    generations = []
    for location, row in read_rows(path, [["source_id"], ["text"]]):
        makes = row.get("makes", "").strip().lower() or "rewrite"
        fields = {"source_id": row["source_id"].strip(), "text": row["text"], "makes": makes}
        try:
            generations.append(msgspec.convert(fields, Generation))
        except msgspec.ValidationError as error:
            raise InputError(f"{location}: {error}") from None
    return generations


class GenerationFile(Artifact[list[Generation]]):
    """Proposed rewrites. A method that requires a subclass also gets the `generations` and `filter` settings."""

    dataset: str

    @classmethod
    def list_unfiltered(cls, context: ArtifactContext) -> list[GenerationFile]:
        return [cls.from_context(context)]

    @classmethod
    def list_required(cls, context: ArtifactContext) -> list[Artifact[list[Generation]]]:
        files = (ImportedGenerations if context.generation.generations else cls).list_unfiltered(context)
        if not (context.filtered and context.generation.filter):
            return [*files]
        # By name: an import would put the filter's code in the fingerprint of every unfiltered file.
        filtered_type = ARTIFACTS.get("filter_generations")
        return [filtered_type.from_context(context, prompt=file.get_stem()) for file in files]

    def get_stem(self) -> str:
        return PurePath(self.get_path() or "").stem

    def read_file(self, workspace: Workspace) -> list[Generation]:
        return [generation for _, generation in read_json_lines(self.resolve_path(workspace), Generation)]


def find_types_by_stem() -> dict[str, type[GenerationFile]]:
    """Return the types whose file name is fixed, by that name's stem. Any other stem is the name of a prompt."""
    return {
        stem: artifact_type
        for artifact_type in ARTIFACTS.list_values()
        if issubclass(artifact_type, GenerationFile)
        and "{" not in (stem := PurePath(artifact_type.path_pattern or "").stem)
    }


@ARTIFACTS.register
class ImportedGenerations(GenerationFile):
    """The user's file of generations, converted to JSON Lines."""

    name = "bring_generations"
    path_pattern = "generations/{dataset}/{method}/brought.jsonl"
    splits = ()

    method: str
    source_path: Annotated[Path, OPERATIONAL]

    @classmethod
    def from_context(cls, context: ArtifactContext, **other_wildcards: str) -> Self:
        if not context.generation.generations:
            raise InputError(f"the method '{context.method}' names no file of generations")
        path = Path(context.generation.generations).expanduser()
        return cls(dataset=context.dataset, method=context.method, source_path=path)

    def list_external_files(self) -> list[Path]:
        return [self.source_path]

    def write_file(self, workspace: Workspace) -> None:
        write_json_lines(self.resolve_path(workspace), read_generations(self.source_path))
