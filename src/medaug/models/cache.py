"""A content-addressed cache of trained models.

Snakemake reruns a job whenever an upstream job has run, even if that wrote the same bytes, and it first deletes the
job's output. So each cell keeps its model, or its unfinished run, in a directory that is no rule's output, named by
a digest of everything that decides the result. The output holds hard links to those files.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from medaug.core.files import MANIFEST_FILE, compute_content_digest, link_directory

log = logging.getLogger(__name__)

_LIBRARIES = ("torch", "transformers", "scikit-learn", "sklearn-crfsuite")


def train_once(
    fingerprint: str,
    input_paths: Sequence[Path],
    cache_directory: Path,
    output_directory: Path,
    train: Callable[[Path, Path], None],
) -> None:
    """Call `train(model_directory, scratch_directory)` unless the model is cached.

    `cache_directory` belongs to one cell. The scratch directory survives a kill.
    """
    key_parts = [
        fingerprint,
        os.environ.get("OMP_NUM_THREADS", ""),
        *map(version, _LIBRARIES),
        *map(compute_content_digest, input_paths),
    ]
    run_directory = cache_directory / hashlib.sha256("\n".join(key_parts).encode()).hexdigest()[:32]
    model_directory, scratch_directory = run_directory / "model", run_directory / "scratch"
    with FileLock(cache_directory / "lock"):  # an orphaned job of a killed Snakemake may still be running
        for entry in cache_directory.iterdir():
            if entry.is_dir() and entry != run_directory:
                shutil.rmtree(entry)
        if (model_directory / MANIFEST_FILE).exists():
            log.info("settings, code and inputs are unchanged, so the model is taken from %s", run_directory)
        else:
            shutil.rmtree(model_directory, ignore_errors=True)
            train(model_directory, scratch_directory)
        shutil.rmtree(scratch_directory, ignore_errors=True)
        link_directory(model_directory, output_directory)
