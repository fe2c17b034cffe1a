import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.errors import InputError
from medaug.core.files import write_json_lines
from medaug.core.records import Record, Span, read_record_file
from medaug.datasets.splits import split_holdout
from medaug.tasks.task import split_into_sentences
from medaug.text.segmentation import label_ranges, label_ranges_by_majority, merge_ranges, split_sentences, split_words


@given(st.lists(st.builds(Record, id=st.text(), text=st.text(), label=st.none() | st.text()), unique_by=lambda r: r.id))
def test_records_read_back_exactly(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "records.jsonl"
    write_json_lines(path, records)
    assert read_record_file(path) == records


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_any_line_ending_is_read(tmp_path, line_ending):
    (path := tmp_path / "rows.jsonl").write_bytes(
        line_ending.join(['{"id": "a", "text": "x"}', "", '{"id": "b", "text": "y"}']).encode()
    )
    assert read_record_file(path) == [Record("a", "x"), Record("b", "y")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a", "text": "again"}', "used twice"),
        ('{"id": "b"}', "`text`"),
        ('{"id": "b", "text": "x", "spans": [{"start": 0, "end": 2, "label": "y"}]}', "outside"),
        ('{"id": "b", ', "truncated"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"id": "a", "text": "fine"}\n\n' + line)
    with pytest.raises(InputError, match=f"rows.jsonl, line 3: .*{cause}"):
        read_record_file(path)


def test_a_word_takes_the_first_span_that_it_overlaps():
    spans = [Span(5, 9, "first"), Span(0, 14, "second")]
    assert label_ranges(split_words("aaa bbb ccc ddd eee"), spans) == ["second", "first", "first", "second", "O"]


@given(st.lists(st.sampled_from(["O", "a", "b"])))
def test_merged_spans_round_trip_their_labels(labels):
    ranges = split_words("word " * len(labels))
    assert label_ranges(ranges, merge_ranges(ranges, labels)) == labels


@given(st.text(alphabet='ab .?!\n)"', max_size=60))
def test_sentences_contain_every_word_once(text):
    assert [word for start, end in split_sentences(text) for word in text[start:end].split()] == text.split()
    assert label_ranges_by_majority(text, split_sentences(text), []) == ["O"] * len(split_sentences(text))


def test_a_sentence_takes_its_majority_label():
    post = Record(
        "p",
        "Dr. Lee says 2.5 mg helps. Is that so? Bye now.",
        spans=(Span(0, 29, "claim"), Span(30, 38, "question")),
    )
    sentences = split_into_sentences(post)
    assert [(row.text, row.label) for row in sentences] == [
        ("Dr. Lee says 2.5 mg helps.", "claim"),
        ("Is that so?", "question"),
        ("Bye now.", "O"),
    ]
    assert {row.group for row in sentences} == {"p"}


@given(st.permutations([Record(str(number), "", group=f"g{number // 3}") for number in range(30)]))
def test_a_split_keeps_groups_whole_in_any_row_order(records):
    train, held_out = split_holdout(records, 0.2, "dev")
    assert len(held_out) == 6
    assert not {row.group for row in train} & {row.group for row in held_out}
    assert {row.id for row in held_out} == {
        row.id for row in split_holdout(sorted(records, key=lambda r: r.id), 0.2, "dev")[1]
    }
