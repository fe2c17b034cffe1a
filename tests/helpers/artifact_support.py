"""Helpers for the tests of artifacts."""

from medaug.artifacts.settings import ArtifactSettings, GenerationSettings
from medaug.augment.registry import get_augmenter
from medaug.llm.settings import LlmSettings


def create_context(augmenter, kind="pairs", *, method=None, generation=(), llm=(), classes=None, shared=()):
    """The context of the data set `notes`. A `method` is a variant that shares the augmenter's generations."""
    return get_augmenter(augmenter).create_context(
        "notes",
        kind,
        method or augmenter,
        augmenter,
        GenerationSettings(**dict(generation)),
        LlmSettings(**dict(llm)),
        classes,
        ArtifactSettings(**dict(shared)),
    )
