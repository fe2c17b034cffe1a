"""A record of what each job wrote, so that a rerun deletes nothing else."""

from collections.abc import Iterable
from pathlib import Path

from medaug.core.files import compute_content_digest, read_json, write_json
from medaug.study.cell import get_path

type _Entries = dict[str, str | None] | None  # a digest for each file, or None while the job runs


def _list_files(output: Path) -> list[Path]:
    if not output.is_dir():
        return [output] if output.exists() else []
    return [path for path in output.rglob("[!.]*") if not path.is_dir()]


def record_start(job_name: str) -> None:
    write_json(get_path("ledger", job=job_name), None)


def record_outputs(job_name: str, outputs: Iterable[Path]) -> None:
    """The files of a directory are recorded by name only, since a model may take gigabytes."""
    entries = {
        str(path): compute_content_digest(path) if path == output else None
        for output in outputs
        for path in _list_files(output)
    }
    write_json(get_path("ledger", job=job_name), entries, indent=-1)


def find_foreign_files(job_name: str, outputs: Iterable[Path]) -> list[Path]:
    """Return the files among `outputs` that the job did not write, or that were edited since."""
    paths, ledger = [path for output in outputs for path in _list_files(output)], get_path("ledger", job=job_name)
    if not ledger.exists():
        # Results of release 0.1 have no ledger. There, only the job's log shows that medaug wrote them.
        return [] if get_path("log", job=job_name).exists() else paths
    entries: _Entries = read_json(ledger, _Entries)  # type: ignore[arg-type]
    if entries is None:
        return []

    def is_recorded(path: Path) -> bool:
        return str(path) in entries and (
            entries[str(path)] is None or entries[str(path)] == compute_content_digest(path)
        )

    return [path for path in paths if not is_recorded(path)]
