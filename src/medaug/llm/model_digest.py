"""Identify a model directory by its content."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from medaug.core.files import compute_content_digest, write_text

_MODEL_SUFFIXES = (".safetensors", ".bin", ".json", ".txt", ".model", ".tiktoken", ".jinja")
_MIN_MEMOIZED_BYTES = 1 << 20
_TIMESTAMP_RESOLUTION_NS = 50_000_000


def _list_model_files(directory: Path) -> list[Path]:
    """Exclude what loading does not read, such as a model card or a trainer's checkpoint subdirectories."""
    paths = [*directory.glob("[!.]*"), *directory.glob("additional_chat_templates/*")]
    return sorted(path for path in paths if path.suffix in _MODEL_SUFFIXES and path.is_file())


def _compute_file_digest(path: Path, memo_directory: Path) -> str:
    """Hash a large file once for each version. Its ctime changes even if a copy restores the size and mtime."""
    status = path.stat()
    # A file that was just written could be written again under the same timestamp.
    if status.st_size < _MIN_MEMOIZED_BYTES or time.time_ns() - status.st_ctime_ns < _TIMESTAMP_RESOLUTION_NS:
        return compute_content_digest(path)
    memo_path = memo_directory / f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if memo_path.exists():
        return memo_path.read_text()
    digest = compute_content_digest(path)
    with suppress(OSError):  # a read-only cache is still usable
        write_text(memo_path, digest)
    return digest


def compute_model_digest(directory: Path, memo_directory: Path) -> str:
    lines = [
        f"{path.relative_to(directory).as_posix()}:{_compute_file_digest(path, memo_directory)}"
        for path in _list_model_files(directory)
    ]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def get_last_change_ns(directory: Path) -> int:
    """Return when the content at this path last changed, whether by a write, a move, a deletion or a new symlink."""
    symlinks = [parent for parent in directory.absolute().parents if parent.is_symlink()]
    paths = [directory, *_list_model_files(directory)]
    statuses = [path.stat() for path in paths] + [path.lstat() for path in paths + symlinks]
    return max(max(status.st_mtime_ns, status.st_ctime_ns) for status in statuses)
