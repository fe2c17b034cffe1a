"""Detect the column that identifies a patient or document, whose rows must stay in one split."""

import re
from collections.abc import Callable, Sequence

from medaug.formats.columns import compact_column_name

_ID = "(?:ids?|identifier|u?uid|guid|no|nr|nbr|num|number|key|ref|hash|pseudonym|index|idx)"
_QUALIFIER = "(?:anon|anonymi[sz]ed|anonymous|deid|deidentified|pseudo|hashed|unique|study|hospital|source|enterprise)?"
_PATIENT = "patient|participant|person|individual|respondent|donor"
# Widest unit first. Each has the names of an identifier, and the nouns that name one when followed by `id`.
_UNITS = (
    (
        "mrn|empi|usubjid|subjid|pid|patientmrn|patientunitstayid",
        f"{_PATIENT}|pat|pt|subject|subj|member|client|mrn|medicalrecord|medrec|nhs|chart",
    ),
    ("csn|visitid|visitoccurrenceid", "case|encounter|enc|admission|hadm|stay|icustay|episode|accession"),
    (
        "pmid|pmcid|doi",
        "document|doc|note|report|letter|article|abstract|paper|pubmed|post|thread|conversation|dialogue|transcript",
    ),
)
_IDENTIFIER_NAMES = [
    re.compile(f"{_QUALIFIER}(?:{names}|(?:{nouns}){_QUALIFIER}{_ID}|(?:id|no|nr|num)(?:{nouns}))")
    for names, nouns in _UNITS
]
_NOUN_NAMES = [re.compile(f"{_QUALIFIER}(?:{nouns})(?:name|code)?") for _, nouns in _UNITS]
_SENTENCE_END = re.compile(r"[a-z]{2}[.?!]$")
_MIN_IDENTIFIER_COUNT = 10  # fewer distinct words are more likely categories
_MAX_IDENTIFIER_WORDS = 3


def _contains_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_categorical(cells: Sequence[str], values: set[str]) -> bool:
    """Detect a flag or a study arm: yes/no, case/control, 0/1."""
    if values in ({"0", "1"}, {"1", "2"}):
        return len(cells) >= _MIN_IDENTIFIER_COUNT
    return len(values) <= 3 and len(cells) > 2 * len(values) and not any(map(_contains_digit, values))


def _holds_identifiers(name: str, cells: Sequence[str]) -> bool:
    """Check the cells of a column whose name is a noun without `id`, such as `subject`."""
    values = set(cells)
    if _is_categorical(cells, values):
        return False
    if name == "group":
        return True

    def is_typical(predicate: Callable[[str], bool]) -> bool:
        return sum(map(predicate, values)) >= 0.8 * len(values)

    if re.fullmatch(f"{_QUALIFIER}(?:{_PATIENT})(?:name|code)?", name):  # personal names identify too
        return is_typical(lambda value: len(value.split()) <= _MAX_IDENTIFIER_WORDS and not _SENTENCE_END.search(value))
    if is_typical(lambda value: len(value.split()) <= 2 and _contains_digit(value)):
        return True
    return is_typical(lambda value: " " not in value) and (
        len(values) >= _MIN_IDENTIFIER_COUNT or is_typical(lambda value: len(value) <= 2)
    )


def detect_group_column(keys: Sequence[str], list_cells: Callable[[str], list[str]]) -> tuple[str | None, list[str]]:
    """Return the key of the group column, and the keys that are named like one but hold no identifiers.

    `list_cells` returns the non-empty cells of a column.
    """
    candidates = []
    for key in keys:
        name = compact_column_name(key)
        if re.fullmatch(f"group{_ID}?", name):
            # A few groups beside a patient column are study arms.
            is_coarse = len(set(list_cells(key))) < _MIN_IDENTIFIER_COUNT
            candidates.append((len(_UNITS) if is_coarse else -1, True, key))
        for rank, (identifier, noun) in enumerate(zip(_IDENTIFIER_NAMES, _NOUN_NAMES, strict=True)):
            if identifier.fullmatch(name) or noun.fullmatch(name):
                candidates.append((rank, not identifier.fullmatch(name), key))
    rejected_keys: list[str] = []
    for _, needs_check, key in sorted(candidates, key=lambda candidate: candidate[:2]):
        if cells := list_cells(key):
            if not needs_check or _holds_identifiers(compact_column_name(key), cells):
                return key, rejected_keys
            rejected_keys.append(key)
    return None, rejected_keys
