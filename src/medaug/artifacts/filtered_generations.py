"""A file of generations with the filter's verdicts."""

from typing import Annotated, Any, Self

from medaug.artifacts.base import ARTIFACTS, Artifact, ArtifactContext, Workspace
from medaug.artifacts.generation_files import GenerationFile, find_types_by_stem, read_generations
from medaug.core.files import write_json_lines
from medaug.core.settings import OPERATIONAL, get_entry


def _find_unfiltered_file(context: ArtifactContext, stem: str) -> GenerationFile:
    # By name: an import would put the LLM client's code in the fingerprint of filtered keyword swaps.
    artifact_type = find_types_by_stem().get(stem) or ARTIFACTS.get("generate")
    assert issubclass(artifact_type, GenerationFile)
    return get_entry("prompt", stem, {file.get_stem(): file for file in artifact_type.list_unfiltered(context)})


@ARTIFACTS.register
class FilteredGenerations(GenerationFile):
    name = "filter_generations"
    path_pattern = "filtered/{dataset}/{method}/{prompt}.jsonl"
    environment = "models"
    memory_mb = 2500
    minutes = 60
    uses_gpu = True

    method: str
    prompt: str
    """The stem of the unfiltered file."""
    checkpoint: str
    unfiltered_path: Annotated[str, OPERATIONAL]

    @classmethod
    def from_context(cls, context: ArtifactContext, **other_wildcards: str) -> Self:
        stem = other_wildcards["prompt"]
        return cls(
            dataset=context.dataset,
            method=context.method,
            prompt=stem,
            checkpoint=context.shared.filter_model,
            unfiltered_path=_find_unfiltered_file(context, stem).get_path() or "",
        )

    def list_dependencies(self, context: ArtifactContext) -> list[Artifact[Any]]:
        return [_find_unfiltered_file(context, self.prompt)]

    def list_checkpoints(self) -> list[str]:
        return [self.checkpoint]

    def write_file(self, workspace: Workspace) -> None:
        from medaug.artifacts.filtering.check import filter_generations

        generations = read_generations(workspace.root / self.unfiltered_path)
        verdicts = filter_generations(generations, workspace.read_examples(), self.checkpoint)
        write_json_lines(self.resolve_path(workspace), verdicts)
