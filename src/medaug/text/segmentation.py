"""Words, tokens and sentences as character ranges, and the labels that spans assign to them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from medaug.core.records import Span

Range = tuple[int, int]
OUTSIDE = "O"

_WORD = re.compile(r"\S+")
_TOKEN = re.compile(r"\w+|[^\w\s]")
_ABBREVIATIONS = "a.m al approx dr drs e.g eg fig i.e ie i.v mr mrs p.m p.o prof st u.k u.s vs"


def split_words(text: str) -> list[Range]:
    """Split on whitespace. Words are the unit of word-level scores."""
    return [match.span() for match in _WORD.finditer(text)]


def split_tokens(text: str) -> list[Range]:
    """Split off punctuation too. Tokens are the unit of tagging, so that a span can end before a comma."""
    return [match.span() for match in _TOKEN.finditer(text)]


@cache
def _load_sentence_tokenizer() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    # Fixed parameters need no download, so a stored model splits identically on every machine.
    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


def split_sentences(text: str) -> list[Range]:
    """Return the sentences of NLTK's Punkt, aligned to word boundaries."""
    starts = [start for start, _ in _load_sentence_tokenizer().span_tokenize(text)]
    runs = (list(run) for _, run in groupby(split_words(text), key=lambda word: bisect_right(starts, word[0])))
    return [(run[0][0], run[-1][1]) for run in runs]


def assign_spans(ranges: Sequence[Range], spans: Iterable[Span]) -> list[Span | None]:
    """Return, for each range, the first of `spans` that overlaps it."""
    assigned: list[Span | None] = [None] * len(ranges)
    ends = [end for _, end in ranges]
    for span in reversed(list(spans)):
        index = bisect_right(ends, span.start)
        while index < len(ranges) and ranges[index][0] < span.end:
            assigned[index] = span
            index += 1
    return assigned


def label_ranges(ranges: Sequence[Range], spans: Iterable[Span]) -> list[str]:
    """Return, for each range, the label of the first span that overlaps it."""
    return [span.label if span else OUTSIDE for span in assign_spans(ranges, spans)]


def label_ranges_by_majority(text: str, ranges: Sequence[Range], spans: Iterable[Span]) -> list[str]:
    """Return, for each range, the most frequent label of its words. The earliest label wins a tie."""
    votes: list[Counter[str]] = [Counter() for _ in ranges]
    starts = [start for start, _ in ranges]
    words = split_words(text)
    for (start, _), label in zip(words, label_ranges(words, spans), strict=True):
        votes[bisect_right(starts, start) - 1][label] += 1
    return [vote.most_common(1)[0][0] for vote in votes]


def merge_ranges(ranges: Sequence[Range], labels: Sequence[str], begins: Sequence[bool] = ()) -> tuple[Span, ...]:
    """Return one span for each run of a label. A true value in `begins` starts a new run at that range."""
    spans: list[Span] = []
    for index, ((start, end), label) in enumerate(zip(ranges, labels, strict=True)):
        if label == OUTSIDE:
            continue
        if index and labels[index - 1] == label and not (begins and begins[index]):
            start = spans.pop().start
        spans.append(Span(start, end, label))
    return tuple(spans)
