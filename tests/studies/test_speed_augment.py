import logging
import re

import pytest

from medaug.artifacts.keywords.vectors import read_vectors
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.studies.speed import augmenters, vectors
from medaug.studies.speed.jobs import AugmentSpeedJob
from medaug.studies.speed.timing import Timing
from medaug.study.plan import Plan
from medaug.tasks.task import Task

RECORDS = [
    Record("1", "The dose increases pain at 5mg.", label="claim"),
    Record("2", "The drug improves sleep at 7mg.", label="claim"),
]
EXPECTED_ROWS = [
    ("aeda_20", "nlpaug.RandomCharAug"),
    ("verb_random_20", "nlpaug.ReservedAug"),
    ("verb_random_20", "nlpaug.RandomWordAug"),
    ("verb_antonym_20", "nlpaug.AntonymAug"),
    ("entity_20", "nlpaug.ReservedAug"),
    ("keyword_2", "nlpaug.WordEmbsAug"),
]


@pytest.fixture
def job(results):
    for dataset in ("claims", "nli4ct"):
        results.write_split(dataset, "train", RECORDS, Task("sentences", ("claim",)))
    return AugmentSpeedJob.from_plan(Plan({"speed_augment_sizes": [20], "speed_augment_words": 5000}))


def test_both_sides_receive_the_same_distinct_texts(job, results, monkeypatch):
    inputs = []

    def measure_method(_measure, method, texts, vectors_path):
        inputs.append((texts, str(vectors_path) if vectors_path else None))
        return Timing(600, 100, len(texts))

    def measure_peer(peer, options, texts):
        assert (texts, options.get("model_path")) == inputs[-1]
        return Timing(200, 400, len(texts))

    monkeypatch.setattr(augmenters, "run_in_new_process", measure_method)
    monkeypatch.setattr(augmenters, "measure_peer", measure_peer)
    monkeypatch.setattr(vectors, "list_candidate_words", lambda records, mesh: {"pain"})
    job.write_outputs()

    rows = results.read_table("speed_augment")
    assert [(row["job"], row["peer"]) for row in rows] == EXPECTED_ROWS
    assert [len(set(texts)) for texts, _ in inputs] == [20, 20, 20, 20, 2]
    assert {(float(row["ratio"]), row["medaug_peak_mb"], row["peer_peak_mb"]) for row in rows} == {(3, "100", "400")}


@pytest.mark.parametrize(("method", "changed_count"), [("aeda", 3), ("entity", 2)])
def test_the_rate_counts_every_input_text(monkeypatch, method, changed_count):
    monkeypatch.setattr(augmenters, "perf_counter", iter([10, 12]).__next__)
    timing = augmenters.measure_method(method, [*(row.text for row in RECORDS), "This has no quantity."], None)
    assert (timing.rows_per_second, timing.changed_count) == (1.5, changed_count)


@pytest.mark.parametrize("method", ["aeda", "entity", "verb_random"])
def test_the_suffix_of_a_repeated_sentence_causes_no_skip(method):
    assert augmenters.measure_method(method, augmenters.create_distinct_texts(RECORDS, 120), None).changed_count == 120


def test_the_vector_file_has_candidate_words_and_then_padding(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "list_candidate_words", lambda records, mesh: {"pain", "dose"})
    vectors.write_random_vectors(tmp_path / "vectors.bin", RECORDS, 4)
    words, matrix = read_vectors(tmp_path / "vectors.bin", {"pain", "dose", "x1", "x2"})
    assert (words, matrix.shape) == (["dose", "pain", "x1"], (3, 200))


def test_a_missing_nlpaug_names_the_extra(monkeypatch):
    monkeypatch.setattr(augmenters, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"install medaug\[bench\]"):
        augmenters.measure_peer("word.AntonymAug", {}, ["text"])


@pytest.mark.slow
def test_a_peer_that_only_retokenizes_changes_no_text():
    options = {"reserved_tokens": [["fever", "cough"]]}
    assert augmenters.measure_peer("word.ReservedAug", options, ["No IL-6 rise.", "A fever."]).changed_count == 1


@pytest.mark.slow
def test_word_embeddings_run_in_the_gensim_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "list_candidate_words", lambda records, mesh: {"pain", "sleep"})
    vectors.write_random_vectors(path := tmp_path / "vectors.bin", RECORDS, 200)
    options = {"model_type": "word2vec", "model_path": str(path), "aug_max": 1}
    assert augmenters.measure_peer("word.WordEmbsAug", options, [row.text for row in RECORDS]).changed_count == 2


@pytest.mark.slow
def test_every_side_of_every_row_augments_its_texts(real_data, job, results, monkeypatch, caplog):
    monkeypatch.setenv("NLTK_DATA", str(real_data / "nltk_data"))
    with caplog.at_level(logging.INFO, augmenters.__name__):
        job.model_copy(update={"word_count": 100_000}).write_outputs()
    assert [(row["job"], row["peer"]) for row in results.read_table("speed_augment")] == EXPECTED_ROWS
    changed_counts = [int(count) for count in re.findall(r"(\d+) rows changed", caplog.text)]
    assert len(changed_counts) == 2 * len(EXPECTED_ROWS)
    assert all(changed_counts), caplog.text
