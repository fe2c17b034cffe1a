"""Directories of the installation and of the user."""

from pathlib import Path

from platformdirs import user_cache_path

PACKAGE_DIRECTORY = Path(__file__).parents[1]
SAMPLE_DIRECTORY = PACKAGE_DIRECTORY / "sample"
_BUNDLED_DIRECTORY = PACKAGE_DIRECTORY / "bundled"
# A wheel bundles the Snakefile and its directories. An editable install finds them at the root of the clone.
WORKFLOW_DIRECTORY = _BUNDLED_DIRECTORY if _BUNDLED_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parents[1]


def get_cache_directory() -> Path:
    return user_cache_path("medaug")
