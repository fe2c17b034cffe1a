"""Resolve the artifacts that an augmenter requires, in the workflow and outside it."""

from typing import Any

from medaug.artifacts.base import Artifact, ArtifactContext, Workspace
from medaug.augment.registry import Augmenter, Corpus


def list_required_artifacts(augmenter: Augmenter, context: ArtifactContext) -> list[Artifact[Any]]:
    """Return the artifacts that `load_corpus` reads, without their dependencies."""
    return [artifact for required in augmenter.requires for artifact in required.list_required(context)]


def load_corpus(augmenter: Augmenter, context: ArtifactContext, workspace: Workspace) -> Corpus:
    """Read the training examples and the required artifacts, whose files must exist."""
    artifacts = {
        required: [artifact.read_file(workspace) for artifact in required.list_required(context)]
        for required in augmenter.requires
    }
    return Corpus(workspace.read_examples(), workspace.task.inference, artifacts)
