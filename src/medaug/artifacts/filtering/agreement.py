"""Check that a rewrite's numbers, units, negations and names agree with its intended label."""

import re
from collections import Counter
from difflib import SequenceMatcher

from medaug.text.drugs import find_drug_names
from medaug.text.numbers import BOUND, find_numbers

MIN_WORD_OVERLAP = 0.4  # an NLI model labels any text on another subject as a contradiction

_NEGATION = re.compile(
    r"\b(?:no|not|none|never|neither|cannot|without|unable|nobody|ineligible|exclu[ds]\w*|lack\w*|absen\w+)\b|n['’]t\b"
)
_REFERENCE = re.compile(r"\b(?:primary|secondary|(?:cohort|arm|group) \d)\b")
_OPPOSITE_PREFIXES = (("hypo", "hyper"), ("pre", "post"), ("in", "de"), ("min", "max"), ("in", "ex"), ("over", "under"))


def _split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def find_swapped_word(source: str, text: str) -> tuple[str, str] | None:
    """Return the old word and the new one, if the texts differ in nothing else but articles."""
    old, new = (
        Counter(word for word in _split_words(version.casefold()) if word not in ("a", "an"))
        for version in (source, text)
    )
    match list(old - new), list(new - old):
        case [removed], [added]:
            return removed, added
    return None


def _find_quantities(text: str) -> set[tuple[float, str | None]]:
    return {number.meaning for number in find_numbers(_REFERENCE.sub(" ", text))}


def _has_negation_change(source: str, text: str) -> bool:
    return (len(_NEGATION.findall(source)) - len(_NEGATION.findall(text))) % 2 == 1


def _has_opposite_word(source: str, text: str) -> bool:
    removed, added = (
        set(_split_words(source)) - set(_split_words(text)),
        set(_split_words(text)) - set(_split_words(source)),
    )
    prefixes = [*_OPPOSITE_PREFIXES, *((prefix, "") for prefix in ("un", "non", "in", "ab"))]
    return any(
        new + word.removeprefix(old) in added
        for word in removed
        for pair in prefixes
        for old, new in (pair, pair[::-1])
        if word.startswith(old) and len(word) > len(old) + 3
    )


def _check_paraphrase(source: str, text: str) -> str | None:
    if _find_quantities(source) != _find_quantities(text):
        return "a number or unit changed"
    if _has_negation_change(source, text):
        return "a negation changed"
    if find_drug_names(source) != find_drug_names(text):
        return "a drug changed"
    return "a word became its opposite" if _has_opposite_word(source, text) else None


def _check_contradiction(source: str, text: str) -> str | None:
    if SequenceMatcher(None, _split_words(source), _split_words(text)).ratio() < MIN_WORD_OVERLAP:
        return "more than a minor change"
    if find_drug_names(source) != find_drug_names(text):
        return "a drug changed"
    new_quantities = _find_quantities(text)
    if not new_quantities - _find_quantities(source):
        same_words = Counter(re.findall(r"[a-z]+", source)) == Counter(re.findall(r"[a-z]+", text))
        return "the same number, spelt otherwise" if same_words and new_quantities == _find_quantities(source) else None
    if _has_negation_change(source, text):
        return "a number and a negation both changed"
    changed = [number for number in find_numbers(source) if number.meaning not in new_quantities]
    bounded = any(BOUND.search(source, max(0, number.start - 20), number.start) for number in changed)
    return "a bound moved, so both may be true" if bounded else None


def find_disagreement(source: str, text: str, contradicts: bool) -> str | None:
    source, text = (version.casefold().replace("cohorts ", "cohort ") for version in (source, text))
    if set(_REFERENCE.findall(source)) != set(_REFERENCE.findall(text)):
        return "about another trial or cohort"
    return _check_contradiction(source, text) if contradicts else _check_paraphrase(source, text)
