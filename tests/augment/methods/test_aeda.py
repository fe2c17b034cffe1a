import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.augment.standalone import augment_records
from medaug.core.records import Record, Span


@given(st.text(alphabet="ab-2./ \n\t", max_size=80).filter(str.strip), st.integers(0, 99))
def test_marks_go_before_distinct_words_and_nothing_else_changes(text, seed):
    (row,), _ = augment_records([Record("1", text, label="a")], "aeda", seed=seed, count=1)
    assert 1 <= len({edit.start for edit in row.edits}) == len(row.edits) <= int(0.3 * len(text.split())) + 1
    for edit in row.edits:
        assert edit.start == edit.end and edit.text[0] in ".,!?;:" and edit.text[1:] == " "
        assert not text[edit.start].isspace() and (edit.start == 0 or text[edit.start - 1].isspace())


def test_no_mark_goes_inside_a_span():
    record = Record("1", "My type 2 diabetes is stable now", spans=(Span(3, 18, "population"),))
    rows, _ = augment_records([record], "aeda", seed=1, per_example=30)
    assert {row.text[row.spans[0].start : row.spans[0].end] for row in rows} == {"type 2 diabetes"}


def test_a_pair_keeps_its_context_and_label():
    (row,), _ = augment_records(
        [Record("1", "It is oral.", context="Tablets", label="Entailment")], "aeda", seed=1, count=1
    )
    assert (row.context, row.label) == ("Tablets", "Entailment")


@pytest.mark.parametrize(
    "marker",
    [
        "<< valproic acid >>",
        "[[ histone deacetylase 2 ]]",
        "[E1] oral iron [/E1]",
        "<e1>oral iron</e1>",
        "[**Last Name (STitle) 12**]",
        "{{ patient name }}",
        "[FIRST NAME]",
    ],
)
def test_no_mark_goes_inside_a_marker(marker):
    rows, _ = augment_records([Record("1", f"We saw {marker} today.", label="a")], "aeda", per_example=15)
    assert len(rows) == 15 and all(marker in row.text for row in rows)
