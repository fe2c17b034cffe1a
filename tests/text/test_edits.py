import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.records import Edit, Span
from medaug.text.edits import apply_edits, preserves_spans


def test_spans_move_and_an_enclosing_span_grows():
    spans = [Span(0, 7, "intervention"), Span(17, 25, "population"), Span(0, 26, "claim")]
    text, moved = apply_edits("Aspirin eased my migraine.", spans, [Edit(0, 7, "Valproic acid")])
    assert text == "Valproic acid eased my migraine."
    assert [(span.start, span.end) for span in moved] == [(0, 13), (23, 31), (0, 32)]


def test_an_insertion_at_an_edge_stays_outside():
    text, (span,) = apply_edits("a rash here", [Span(2, 6, "x")], [Edit(2, 2, "! "), Edit(6, 6, "?")])
    assert text[span.start : span.end] == "rash"


def test_a_deleted_span_is_dropped():
    assert apply_edits("a rash", [Span(2, 6, "x")], [Edit(1, 6, "")]) == ("a", ())


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        apply_edits("abcdef", None, [Edit(0, 3, ""), Edit(2, 4, "")])


@given(st.lists(st.tuples(st.text(min_size=1), st.none() | st.text(min_size=1)), min_size=1), st.data())
def test_a_span_covers_the_same_pieces_after_any_edits(pieces, data):
    starts = [sum(len(old) for old, _ in pieces[:index]) for index in range(len(pieces) + 1)]
    edits = [Edit(starts[index], starts[index + 1], new) for index, (_, new) in enumerate(pieces) if new]
    first = data.draw(st.integers(0, len(pieces) - 1))
    last = data.draw(st.integers(first + 1, len(pieces)))
    text, (span,) = apply_edits("".join(old for old, _ in pieces), [Span(starts[first], starts[last], "x")], edits)
    expected = [new or old for old, new in pieces]
    assert text == "".join(expected)
    assert (text[: span.start], text[span.start : span.end]) == (
        "".join(expected[:first]),
        "".join(expected[first:last]),
    )


@pytest.mark.parametrize(
    ("span", "expected"), [((5, 9), []), ((10, 16), []), ((0, 9), ["left "]), ((10, 20), [" now"]), ((5, 16), ["gout"])]
)
def test_a_span_takes_in_only_a_replacement_that_it_encloses(span, expected):
    text, spans = apply_edits("left lung cancer now", [Span(*span, "x")], [Edit(5, 16, "gout")])
    assert [text[span.start : span.end] for span in spans] == expected


@pytest.mark.parametrize(
    ("ranges", "replacement", "expected"),
    [
        ([(5, 16), (5, 9)], "gout", True),
        ([(0, 20), (5, 16)], "gout", True),
        ([(5, 9)], "", True),
        ([(5, 9)], "gout", False),
        ([(5, 16), (0, 9)], "gout", False),
        ([(5, 16), (5, 16)], "gout", False),
        ([(5, 16), (5, 16)], "LUNG CANCER", True),
    ],
)
def test_preserves_spans(ranges, replacement, expected):
    spans = [Span(start, end, str(index)) for index, (start, end) in enumerate(ranges)]
    assert preserves_spans("left lung cancer now", spans, [Edit(5, 16, replacement)]) is expected
