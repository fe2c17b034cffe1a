"""The one function that changes text."""

import re
from collections.abc import Sequence

from medaug.core.records import Edit, Span

_ARTICLE = re.compile(r"\b(an?) \Z", re.IGNORECASE)


def add_article_edit(text: str, edit: Edit) -> list[Edit]:
    """Return `edit`, after one that makes a preceding `a` or `an` agree, unless `edit.text` is an abbreviation."""
    word, article = edit.text, _ARTICLE.search(text, max(0, edit.start - 3), edit.start)
    if article and word[:1].isalpha() and not word[:2].isupper():
        expected = article[1][0] + ("n" if word[0].lower() in "aeiou" else "")
        if expected != article[1]:
            return [Edit(*article.span(1), expected), edit]
    return [edit]


def _move_span(span: Span, edits: Sequence[Edit]) -> Span:
    """The result includes only the replacements that lie wholly inside `span`, and is empty if no text remains."""
    start, end = span.start, span.end
    shift = 0
    for edit in edits:
        if edit.start >= span.end:  # an insertion at either edge stays outside
            break
        growth = len(edit.text) - (edit.end - edit.start)
        if edit.end <= span.start:
            start += growth
        elif edit.start < span.start:
            start = edit.start + shift + len(edit.text)
        end = edit.start + shift if edit.end > span.end else end + growth
        shift += growth
    return Span(start, end, span.label)


def preserves_spans(text: str, spans: Sequence[Span], edits: Sequence[Edit]) -> bool:
    """Whether `spans` still label the text correctly after `edits`.

    They do not if an edit crosses a span's edge, or replaces a mention that has two labels. A span may be deleted
    with its text, or replaced as part of an enclosing span.
    """
    for edit in edits:
        if edit.start == edit.end:
            continue
        overlapping = [span for span in spans if span.start < edit.end and edit.start < span.end]
        enclosing = [span for span in overlapping if span.start <= edit.start and edit.end <= span.end]
        for span in overlapping:
            is_inside_edit = edit.start <= span.start and span.end <= edit.end
            if span not in enclosing and not (is_inside_edit and (enclosing or not edit.text.strip())):
                return False
        labels = {span.label for span in enclosing if (span.start, span.end) == (edit.start, edit.end)}
        if len(labels) > 1 and edit.text and edit.text.casefold() != text[edit.start : edit.end].casefold():
            return False
    return True


def apply_edits(text: str, spans: Sequence[Span] | None, edits: Sequence[Edit]) -> tuple[str, tuple[Span, ...] | None]:
    """Return the edited text and its moved spans. `edits` are in text order; other characters are unchanged."""
    pieces, previous_end = [], 0
    for edit in edits:
        if not previous_end <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps the edit before it, or lies outside {len(text)} characters")
        pieces.append(text[previous_end : edit.start])
        pieces.append(edit.text)
        previous_end = edit.end
    pieces.append(text[previous_end:])
    if spans is None:
        return "".join(pieces), None
    moved = [_move_span(span, edits) for span in spans]
    return "".join(pieces), tuple([span for span in moved if span.start < span.end])
