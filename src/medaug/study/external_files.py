"""Files from outside results/. They count by their content, not by their path or modification time."""

from pathlib import Path
from typing import Annotated, Self

from medaug.core.downloads import DOWNLOADS, Download
from medaug.core.errors import InputError
from medaug.core.files import compute_content_digest
from medaug.core.settings import OPERATIONAL, Settings


def find_download(path: Path, data_dir: Path) -> Download | None:
    return next((download for download in DOWNLOADS.list_values() if data_dir / download.name == path), None)


def read_signature(path: Path) -> str:
    """Return a value that changes with every write to the file, or to a file in the directory."""
    paths = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    return ",".join(f"{status.st_size}:{status.st_mtime_ns}" for status in map(Path.stat, paths))


class ExternalFile(Settings):
    """A file as it was when the run was planned."""

    path: Annotated[Path, OPERATIONAL]
    suffix: str
    digest: str | None  # None for a download that has no published checksum
    signature: Annotated[str | None, OPERATIONAL] = None

    @classmethod
    def from_path(cls, path: Path, data_dir: Path) -> Self:
        download = find_download(path, data_dir)
        if download and not (path.exists() and download.sha256):
            return cls(path=path, suffix=path.suffix, digest=download.sha256)
        if not path.exists():
            raise InputError(f"{path}: not found")
        signature = read_signature(path)
        return cls(path=path, suffix=path.suffix, digest=compute_content_digest(path), signature=signature)

    def check_unchanged(self) -> None:
        """Without this, results of the edited file would be recorded under the digest of the planned one."""
        may_differ = self.digest and read_signature(self.path) != self.signature
        if may_differ and compute_content_digest(self.path) != self.digest:
            raise InputError(f"{self.path} changed after this run was planned. Run the same command again.")
