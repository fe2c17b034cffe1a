"""Convert a rewritten text into character edits."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from medaug.core.records import Edit, Record, Span

_PIECE = re.compile(r"\w+|\W")


def _diff_texts(old: str, new: str, offset: int) -> list[Edit]:
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    starts = list(accumulate(map(len, before), initial=offset))
    return [
        Edit(starts[first], starts[last], "".join(after[start:end]))
        for action, first, last, start, end in SequenceMatcher(str.isspace, before, after, False).get_opcodes()
        if action != "equal"
    ]


def compute_edits(record: Record, text: str) -> list[Edit] | None:
    """Return the edits that turn `record.text` into `text`, or None unless `text` has every span verbatim, in order."""
    edits: list[Edit] = []
    old_end = new_end = 0
    for span in _merge_spans(record):
        name = re.compile(rf"(?<!\w){re.escape(record.text[span.start : span.end])}(?!\w)")
        if len(name.findall(text)) != len(name.findall(record.text)) or not (match := name.search(text, new_end)):
            return None
        edits += _diff_texts(record.text[old_end : span.start], text[new_end : match.start()], old_end)
        old_end, new_end = span.end, match.end()
    return edits + _diff_texts(record.text[old_end:], text[new_end:], old_end)


def _merge_spans(record: Record) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(record.spans or ()) if record.is_tagged else ():
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end), span.label)
        else:
            merged.append(span)
    return merged
