import csv

import pytest
from support import SAMPLE

from medaug.core.files import write_json, write_json_lines
from medaug.datasets.preparation import prepare_dataset
from medaug.datasets.settings import DatasetSource
from medaug.study.cell import get_path


@pytest.fixture(scope="session")
def sample_datasets():
    sources = {name: DatasetSource(format=name) for name in ("nli4ct", "redhot_pio")}
    return {name: prepare_dataset(source, source.corpus.list_files(source, SAMPLE)) for name, source in sources.items()}


@pytest.fixture
def results(tmp_path, monkeypatch):
    """Changes to an empty directory, and gives access to the files that a job reads and writes there."""
    monkeypatch.chdir(tmp_path)

    class Results:
        def write_split(self, dataset, split, records, task=None):
            write_json_lines(get_path("split", dataset=dataset, split=split), records)
            if task:
                write_json(get_path("task", dataset=dataset), task)

        def read_table(self, table):
            with get_path("table", table=table, suffix="csv").open(encoding="utf-8") as file:
                return list(csv.DictReader(file))

        def read_text(self, table, suffix):
            return get_path("table", table=table, suffix=suffix).read_text(encoding="utf-8")

    return Results()
