from pathlib import Path

import pytest

from medaug.formats.columns import Columns
from medaug.formats.reading import read_normalized_file


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parents[1] / "inputs/reading"


@pytest.fixture(scope="session")
def read_content(tmp_path_factory):
    """Return a function that saves `content` under `name`, and reads it with the given columns."""
    directory = tmp_path_factory.mktemp("formats")

    def read_saved_content(content, name="rows.csv", **columns):
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_normalized_file(directory / name, Columns(**columns))

    return read_saved_content
