"""A cluster job plans again when it starts. A snapshot gives it the config and digests of its submission."""

import hashlib
import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from medaug.core.files import write_text
from medaug.study.external_files import ExternalFile
from medaug.workflow.snakemake_compat import STATE_DIRECTORY

_PATH_VARIABLE = "MEDAUG_CONFIG_SNAPSHOT"


class Snapshot(BaseModel):
    config: dict[str, Any]
    external_files: dict[Path, ExternalFile] = {}


def save_config_snapshot(snapshot: Snapshot) -> None:
    text = snapshot.model_dump_json()
    path = STATE_DIRECTORY.resolve() / "medaug" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
    write_text(path, text)
    os.environ[_PATH_VARIABLE] = str(path)


def restore_config_snapshot() -> Snapshot | None:
    path = os.environ.get(_PATH_VARIABLE)
    return Snapshot.model_validate_json(Path(path).read_bytes()) if path else None
