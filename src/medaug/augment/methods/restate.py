"""The same quantity in other terms: 30% as 0.3, 2 weeks as 14 days, 3 as three."""

import re
from collections.abc import Iterator
from decimal import Decimal

from medaug.augment.registry import Corpus, Draw, Prepare, Skip, augmenter
from medaug.core.records import Edit, Record
from medaug.text.markers import find_markers, overlaps_marker
from medaug.text.number_context import PLAIN_NUMBER, is_complete_quantity
from medaug.text.numbers import NUMBER_WORDS
from medaug.text.quantities import is_editable_quantity

MAX_DECIMALS = 3
# Only exact conversions: a month is not a whole number of weeks.
_FACTORS = {
    ("year", "month"): 12,
    ("week", "day"): 7,
    ("day", "hour"): 24,
    ("hour", "minute"): 60,
    ("kg", "g"): 1000,
    ("g", "mg"): 1000,
    ("mg", "mcg"): 1000,
    ("cm", "mm"): 10,
}
_TIME_UNITS = ("year", "month", "week", "day", "hour", "minute")
# Unit symbols are case-sensitive: mM is millimolar, and G is a gauge.
_UNITS = {
    "percent": r"(?:%|per ?cent)(?= of )",
    "kg": r"kg|kilograms?",
    "g": r"g|grams?",
    "mg": r"mg|milligrams?",
    "mcg": r"mcg|[µμ]g|micrograms?",
    "cm": r"cm|centimet(?:er|re)s?",
    "mm": r"mm|millimet(?:er|re)s?",
    **{unit: f"(?i:{unit}s?)" for unit in _TIME_UNITS},
    "count": r"(?<= )(?:patients?|participants?|cases?|cohorts?|times|different)",
}
_QUANTITY = re.compile(
    rf"\b(?=[\dzotfsenZOTFSEN])(?P<value>\d+(?:[.,]\d+)*|(?i:{'|'.join(NUMBER_WORDS)})\b)[ \u00a0\u202f]?"
    rf"(?:{'|'.join(f'(?P<{unit}>{pattern})' for unit, pattern in _UNITS.items())})(?!\w)"
)
_PLAIN_NUMBER = re.compile(PLAIN_NUMBER)
_ARTICLE = re.compile(r"\ban? \Z", re.IGNORECASE)
_NAME = re.compile(r"\b(?:\w+[A-Z]\w*|(?<=[a-z] )[A-Z]\w*) \Z")  # CKD 3 patients, with Gleason 7 cases


def _format_number(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _convert_units(value: Decimal, unit: str) -> Iterator[str]:
    for (large_unit, small_unit), factor in _FACTORS.items():
        if unit in (large_unit, small_unit):
            new_value, new_unit = (value * factor, small_unit) if unit == large_unit else (value / factor, large_unit)
            if new_value == round(new_value, MAX_DECIMALS):
                suffix = "s" if new_unit in _TIME_UNITS and new_value != 1 else ""
                yield f"{_format_number(new_value)} {new_unit}{suffix}"


def _is_duration(match: re.Match[str], value: Decimal) -> bool:
    """Exclude modifiers (`a 2 week course`), clock times (`1400 hours`) and the idiom `one day`."""
    if value == 1:
        return match[0].lower() != "one day" and not _ARTICLE.search(match.string, match.start() - 3, match.start())
    return match[0][-1] in "sS" and not (match.lastgroup == "hour" and value >= 1000)


def _generate_restatements(match: re.Match[str]) -> Iterator[Edit]:
    text, literal, unit, (start, end) = match.string, match["value"], match.lastgroup or "", match.span()
    is_word = literal.casefold() in NUMBER_WORDS
    if not (is_word or _PLAIN_NUMBER.fullmatch(literal)):
        return
    value = Decimal(NUMBER_WORDS.index(literal.casefold()) if is_word else literal)
    if unit == "count":
        is_small = is_word or (literal.isdigit() and value < len(NUMBER_WORDS))
        if is_small and not _NAME.search(text, max(0, start - 20), start) and is_complete_quantity(text, start, end):
            word = NUMBER_WORDS[int(value)]
            yield Edit(*match.span("value"), str(value) if is_word else word if start else word.capitalize())
    elif value and (unit not in _TIME_UNITS or _is_duration(match, value)) and is_editable_quantity(text, start, end):
        if unit != "percent":
            yield from (Edit(start, end, quantity) for quantity in _convert_units(value, unit))
        elif value < 100:
            yield Edit(start, end, _format_number(value / 100))
            yield Edit(start, end, f"{_format_number(value)} in 100")


@augmenter("restate", label="Kept: the quantity is the same.")
def build_restate_augmenter(_corpus: Corpus) -> Prepare:
    def prepare_record(record: Record) -> Draw:
        if not (matches := list(_QUANTITY.finditer(record.text))):
            raise Skip("no quantity")
        markers = find_markers(record.text)
        unmarked = (match for match in matches if not overlaps_marker(markers, *match.span()))
        if not (edits := [edit for match in unmarked for edit in _generate_restatements(match)]):
            raise Skip("no quantity that can safely be restated")
        return lambda rng: [rng.choice(edits)]

    return prepare_record
