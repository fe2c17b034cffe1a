import subprocess
import sys

import pytest
from support import write_mesh, write_vectors

from medaug.artifacts import prompting
from medaug.augment.engine import sort_in_draw_order
from medaug.augment.standalone import augment_records
from medaug.core.downloads import Download
from medaug.core.records import Record
from medaug.llm.exchange import Reply

SENTENCES = [Record(str(day), f"She had a rash on day {day}.", label="a") for day in range(10)]
PAIRS = [Record(label, f"It helps, {label}.", "Aspirin daily", label) for label in ("supports", "refutes", "unclear")]


@pytest.fixture
def llm_requests(monkeypatch):
    requests = []

    def complete_requests(_llm, new_requests, _cache_directory):
        requests.extend(new_requests)
        return {request: Reply(f"Never, {index} times.", "complete") for index, request in enumerate(requests)}

    monkeypatch.setattr(prompting, "complete_requests", complete_requests)
    return requests


@pytest.fixture
def fetched_names(monkeypatch):
    names = []

    def fetch(download, data_dir):
        names.append(download.name)
        write_mesh(data_dir, [("aspirin", "analgesics")])

    monkeypatch.setattr(Download, "fetch", fetch)
    return names


def test_with_a_count_only_the_rows_drawn_first_are_sent(llm_requests):
    rows, _ = augment_records(SENTENCES, "chat", count=4, seed=7)
    expected = [record for _, record in sort_in_draw_order(SENTENCES, 7)[:4]]
    assert [row.source_id for row in rows] == [record.id for record in expected]
    assert len(llm_requests) == 4 * 3


@pytest.mark.parametrize(("per_example", "samples"), [(1, 3), (5, 5), (101, 101)])
def test_there_are_at_least_as_many_samples_as_rows_per_example(llm_requests, per_example, samples):
    augment_records(SENTENCES[:1], "chat", per_example=per_example)
    assert [request.sample for request in llm_requests] == list(range(samples))


def test_mesh_is_fetched_for_the_mesh_method_and_contradiction_names_a_label(tmp_path, fetched_names):
    options = {"entailment": "supports", "contradiction": "refutes", "data_dir": tmp_path}
    rows, _ = augment_records(PAIRS, "mesh", count=1, **options)
    assert rows[0].label == "supports" and fetched_names == ["mesh/MeSH_dic.pkl.gz"]


def test_keyword_uses_mesh_only_if_it_is_in_data_dir(tmp_path, fetched_names):
    vectors = write_vectors(tmp_path / "v.bin", {"rash": [1, 0], "exanthema": [1, 0.1]})
    options = {"count": 1, "vectors": vectors, "filtered": False, "data_dir": tmp_path}
    records = [Record("1", "The rash", label="a")]
    assert not augment_records(records, "keyword", **options)[0] and not fetched_names
    write_mesh(tmp_path, [("exanthema", "skin-diseases")])
    assert augment_records(records, "keyword", **options)[0][0].text == "The exanthema"


def test_a_method_without_requirements_creates_no_directory_and_imports_no_heavy_library():
    program = """
import sys
from medaug.augment import standalone
from medaug.core.records import Record

standalone.TemporaryDirectory = None
assert standalone.augment_records([Record("1", "A mild rash")], "aeda", count=1)[0]
print(*sys.modules)
"""
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    heavy = {"torch", "transformers", "sklearn", "scipy", "nltk", "pandas", "openai", "rattler", "pooch"}
    assert not modules & (heavy | {"medaug.artifacts.generations", "medaug.augment.methods.keyword"})
