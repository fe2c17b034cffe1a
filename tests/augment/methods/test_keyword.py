import asyncio

import numpy as np
import pytest
from support import write_vectors

from medaug.artifacts.filtering.check import filter_generations
from medaug.artifacts.keywords.neighbours import find_neighbours
from medaug.artifacts.keywords.swaps import swap_keywords
from medaug.artifacts.keywords.tfidf import find_keywords
from medaug.artifacts.mesh import Mesh
from medaug.augment.standalone import augment_records
from medaug.core.errors import InputError
from medaug.core.records import Record, Span
from medaug.text.lexicon import get_part_of_speech, list_dictionary_words

# Nearest to "rash" first: its plural, a typing error, a code, a verb, and then three nouns.
ORDER = ["rash", "rashes", "rassh", "x17", "itched", "eruption", "blister", "table"]
SIGNS = ["rash", "fever", "cough", "nausea"]


@pytest.fixture
def vectors(tmp_path):
    return write_vectors(tmp_path / "v.bin", {word: [9, index] for index, word in enumerate(ORDER)})


def test_the_keyword_is_the_word_of_highest_tf_idf():
    texts = ["rash rash rash fever", "cough", "nausea", "the IL-6 of it", ""]
    assert find_keywords([Record(text, text) for text in texts]) == {
        texts[0]: "rash",
        "cough": "cough",
        "nausea": "nausea",
    }


def test_inflections_non_words_and_other_parts_of_speech_are_skipped(vectors):
    records = [Record("1", "Rash:\n\tthe rash  spread.", label="a"), Record("2", "spread", label="b")]
    rows, _ = augment_records(records, "keyword", per_example=2, vectors=vectors, filtered=False, classes=["a"])
    assert [row.text for row in rows] == ["Eruption:\n\tthe eruption  spread.", "Blister:\n\tthe blister  spread."]


def test_a_word_inside_a_span_is_no_keyword(vectors):
    record = Record("1", "fever fever and a rash", spans=(Span(0, 11, "sign"),))
    (row,), _ = augment_records([record], "keyword", count=1, vectors=vectors, filtered=False)
    assert (row.text, row.spans) == ("fever fever and an eruption", record.spans)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Aspirin", "Codeine", "another medical term"),
        ("Pyrexia", "Ileus", "another medical term"),
        ("Effusion", "Infusion", "alike in spelling"),
        ("SCAN", "TEST", "an abbreviation changed"),
    ],
)
def test_a_neighbour_that_names_something_else_is_rejected_without_a_model(tmp_path, old, new, reason):
    path = write_vectors(tmp_path / "v.bin", {old.lower(): [1, 0], new.lower(): [1, 0.1]})
    mesh = Mesh([("aspirin", "analgesics"), ("codeine", "analgesics")])
    table, records = find_neighbours([old.lower()], {new.lower()}, path, mesh), [Record("1", f"{old} came first.")]
    (row,) = filter_generations(swap_keywords(records, {"1": old.lower()}, table), records, "unused")
    assert (row.text, row.rejected) == (f"{new} came first.", reason)


@pytest.mark.slow
def test_too_little_text_for_vectors_is_refused():
    with pytest.raises(InputError, match="no word occurs 5 times"):
        augment_records([Record("1", "A mild rash", label="a")], "keyword", count=1)


def test_the_table_is_what_comparing_every_pair_gives(tmp_path):
    words = [
        word for word in sorted(list_dictionary_words())[::40] if get_part_of_speech(word) == "NN" and len(word) > 7
    ]
    values = np.random.default_rng(0).normal(size=(len(words), 8))
    path = write_vectors(tmp_path / "v.bin", dict(zip(words, values, strict=True)))
    unit = values / np.linalg.norm(values, axis=1, keepdims=True)
    expected = [words[index] for row in unit[:20] @ unit.T for index in np.argsort(-row)[1:4]]
    assert [entry.word for entry in find_neighbours(words[:20], words, path, None)] == expected


@pytest.mark.slow
def test_rows_without_a_keyword_are_counted_skips():
    records = [Record(str(index), text, label="a") for index, text in enumerate(["???", "42", "β"])]
    rows, counts = augment_records(records, "keyword", count=1)
    assert not rows and counts.skipped == {"no usable neighbour": 3}


@pytest.mark.slow
def test_vectors_are_trained_inside_a_running_event_loop_and_the_rows_repeat():
    records = [
        Record(f"{sign}{day}", f"The {sign} came on day {day}.", label="a") for sign in SIGNS for day in range(5)
    ]

    async def augment_in_loop():
        return augment_records(records, "keyword", count=5, filtered=False)

    rows, _ = asyncio.run(augment_in_loop())
    assert len(rows) == 5 and rows == augment_records(records, "keyword", count=5, filtered=False)[0]
