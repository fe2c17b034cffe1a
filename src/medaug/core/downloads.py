"""Public data files, fetched into `data_dir` and verified by checksum."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from medaug.core.errors import InputError
from medaug.core.registry import Registry


@dataclass(frozen=True)
class Download:
    name: str  # the path relative to data_dir
    base_url: str
    remote_name: str
    sha256: str | None

    @property
    def mirror_key(self) -> str:
        return self.name.partition("/")[0]

    def fetch(self, data_dir: Path, mirrors: Mapping[str, str] | None = None) -> Path:
        """Download the file unless it exists. It appears only once it is complete and its checksum matches."""
        path = data_dir / self.name
        if path.exists():
            return path
        import pooch

        url = f"{(mirrors or {}).get(self.mirror_key, self.base_url)}/{self.remote_name}"
        try:
            pooch.retrieve(url, self.sha256 and f"sha256:{self.sha256}", fname=path.name, path=path.parent)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot download {url}: {error}\nYou can also put the file at {path}.") from None
        return path


DOWNLOADS = Registry[Download]("download", "medaug.corpora", "medaug.artifacts")
