import os
import uuid
from pathlib import Path

import pytest
from fake_endpoint import FakeEndpoint
from hypothesis import settings
from support import ROOT, Workflow, write_tiny_checkpoint

os.environ["OMP_NUM_THREADS"] = "1"  # on tiny models, more threads only wait for each other
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The released corpora, which are not part of the repository."""
    directory = Path(os.environ.get("MEDAUG_DATA_DIR", ROOT / "data")).resolve()
    if not (directory / "redhot").is_dir():
        pytest.skip("set MEDAUG_DATA_DIR to run the tests on real data")
    return directory


@pytest.fixture
def wordnet(real_data, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(real_data / "nltk_data"), *nltk.data.path])


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """A directory with a tiny random encoder of the named architecture, made on first use."""
    root = tmp_path_factory.mktemp("checkpoints")

    def get_checkpoint(architecture):
        directory = root / architecture
        return str(directory if directory.exists() else write_tiny_checkpoint(architecture, directory))

    return get_checkpoint


@pytest.fixture
def workflow(tmp_path):
    return Workflow(tmp_path / "a study")


@pytest.fixture
def endpoint():
    with FakeEndpoint() as server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def output_markers(tmp_path_factory, monkeypatch):
    """Keep the record of written outputs out of the user's cache, and apart for each test."""
    directory = tmp_path_factory.getbasetemp() / "markers" / uuid.uuid4().hex
    monkeypatch.setattr("medaug.core.outputs.get_cache_directory", lambda: directory)
