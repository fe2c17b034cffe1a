"""Locate the files of a pretrained model, in a directory or on the Hugging Face hub."""

from collections.abc import Sequence
from pathlib import Path

from medaug.core.errors import InputError

_SMALL_FILE_PATTERNS = ("*.json", "*.txt", "*.model", "*.jinja")
_WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")
# Any one of these sets of files defines a tokenizer.
_VOCABULARY_PATTERNS = (
    ("tokenizer.json",),
    ("vocab.txt",),
    ("vocab.json", "merges.txt"),
    ("*.model",),
    ("tekken.json",),
)


def find_local_directory(checkpoint: str) -> Path | None:
    directory = Path(checkpoint).expanduser()
    return directory if directory.is_dir() else None


def summarize_error(error: Exception) -> str:
    """Return the first line of a library's message."""
    return str(error).strip().partition("\n")[0]


def _has_weights(directory: Path) -> bool:
    """A sharded checkpoint must have all of its shards."""
    for pattern in _WEIGHT_PATTERNS:
        if files := sorted(directory.glob(pattern)):
            return "-of-" not in files[0].stem or len(files) == int(files[0].stem.rpartition("-")[2])
    return False


def _has_vocabulary(directory: Path) -> bool:
    return any(all(any(directory.glob(pattern)) for pattern in patterns) for patterns in _VOCABULARY_PATTERNS)


def _find_cached_snapshot(checkpoint: str) -> Path | None:
    """Return the hub cache's directory for `checkpoint`, if that holds a config and weights."""
    from huggingface_hub import try_to_load_from_cache

    config_path = try_to_load_from_cache(checkpoint, "config.json")
    if isinstance(config_path, str) and _has_weights(Path(config_path).parent):
        return Path(config_path).parent
    return None


def _download_files(checkpoint: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(checkpoint, revision=revision, allow_patterns=list(patterns), ignore_patterns="*/*"))


def _locate_checkpoint(checkpoint: str, pattern_groups: Sequence[Sequence[str]]) -> Path:
    """Unless the checkpoint is local or cached, download each group of files until there are weights."""
    try:
        if directory := find_local_directory(checkpoint) or _find_cached_snapshot(checkpoint):
            return directory
        for patterns in pattern_groups:
            if _has_weights(directory := _download_files(checkpoint, patterns)):
                break
    except (OSError, ValueError) as error:
        raise InputError(
            f"the model '{checkpoint}' is not a directory, and cannot be downloaded from the Hugging Face hub: "
            f"{summarize_error(error)}"
        ) from None
    assert directory
    return directory


def _complete_snapshot(checkpoint: str, directory: Path) -> None:
    """Download the tokenizer files that another program left out, from the commit of the cached weights."""
    if _has_vocabulary(directory) and (directory / "tokenizer_config.json").exists():
        return
    try:
        # The client sends no request if its cached file listing shows that nothing is missing.
        _download_files(checkpoint, _SMALL_FILE_PATTERNS, revision=directory.name)
    except (OSError, ValueError) as error:
        if not _has_vocabulary(directory):
            raise InputError(
                f"the cached model '{checkpoint}' has no tokenizer files, and they cannot be downloaded: "
                f"{summarize_error(error)}"
            ) from None


def check_checkpoint_exists(checkpoint: str) -> None:
    if not (_locate_checkpoint(checkpoint, [["config.json"]]) / "config.json").exists():
        raise InputError(f"'{checkpoint}' has no config.json, so it is not a transformers model")


def fetch_checkpoint(checkpoint: str) -> Path:
    """Return a directory with weights and a tokenizer.

    A cached model is never updated, so a study keeps one version and works offline.
    """
    # The weights come last, so that they mark a download as complete.
    directory = _locate_checkpoint(checkpoint, [_SMALL_FILE_PATTERNS, *([pattern] for pattern in _WEIGHT_PATTERNS)])
    if not _has_weights(directory):
        raise InputError(f"'{checkpoint}' has no weights for PyTorch, or lacks some of their shards")
    if not find_local_directory(checkpoint):
        _complete_snapshot(checkpoint, directory)
    if not _has_vocabulary(directory):
        raise InputError(
            f"'{checkpoint}' has no tokenizer files: expected tokenizer.json, vocab.txt, "
            f"vocab.json with merges.txt, or a SentencePiece .model file in {directory}"
        )
    return directory
