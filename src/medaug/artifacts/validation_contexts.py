"""The contexts of the validation rows, which a method that builds rows from contexts must exclude."""

from medaug.artifacts.base import Artifact, Workspace


class ValidationContexts(Artifact[set[str]]):
    name = "validation_contexts"
    splits = ("validation",)

    def read_file(self, workspace: Workspace) -> set[str]:
        return {record.context or "" for record in workspace.read_split("validation")}
