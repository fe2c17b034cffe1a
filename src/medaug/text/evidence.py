"""The lines of a context that hold a number, and how well each matches a statement or a question."""

import math
import re
from collections import Counter

from medaug.text.numbers import find_numbers

_HEADING = re.compile(r"\A[A-Za-z ]+ \d:\Z")  # "Results 1:" numbers a cohort, and states nothing
_ITEM = re.compile(r"\A\d+(?:\.\d+)*[.)] ")
_DIGITS = re.compile(r"(?<![\w.^-])\d")
_STEM_LENGTH = 5
_WINDOW_WORDS = 14
_COMMON_STEMS = (
    "the and for are was were has have had with that this than from not any all who what which how many much does did "
    "there their been trial prima secon cohor patie parti numbe"
)
_COMMON = frozenset(_COMMON_STEMS.split())


def _extract_stems(text: str) -> set[str]:
    return {word[:_STEM_LENGTH] for word in re.findall(r"[^\W\d_]{3,}", text.casefold())} - _COMMON


def rank_evidence_lines(context: str, query: str) -> list[tuple[float, str]]:
    """Return (score, line) pairs in descending score, weighting each stem by inverse line frequency."""
    lines = (_ITEM.sub("", line.strip()) for line in re.split(r"\n|(?<=[a-z)]\.) (?=[A-Z])", context))
    stems = {line: _extract_stems(line) for line in lines if _DIGITS.search(line) and not _HEADING.match(line)}
    line_counts, query_stems = (
        Counter(stem for line_stems in stems.values() for stem in line_stems),
        _extract_stems(query),
    )
    scored = [
        (round(sum(math.log(1 + len(stems) / line_counts[stem]) for stem in sorted(line_stems & query_stems)), 6), line)
        for line, line_stems in stems.items()
    ]
    return sorted(scored, key=lambda entry: -entry[0])


def select_evidence(context: str, statement: str) -> str:
    """Return the top-ranked line, truncated to the words around its first number."""
    words = next((line.split() for _, line in rank_evidence_lines(context, statement)), [])
    first = next((index for index, word in enumerate(words) if find_numbers(word)), 0)
    return " ".join(words[max(0, first - _WINDOW_WORDS) : first + _WINDOW_WORDS])
