"""Numbers with a unit that an edit can replace as a whole. NER models trained on news do not mark them."""

import re

from medaug.core.records import Span
from medaug.text.number_context import DASHES, find_sentence_range, is_complete_quantity, may_share_unit

_NUMBER = rf"\d+(?:[.,]\d+)*(?:(?: ?[{DASHES}] ?| to )\d+(?:\.\d+)?)?"
_NUMBER_WORD = "(?i:two|three|four|five|six|seven|eight|nine|ten|twelve)"
# Unit symbols are case-sensitive: G is a gauge, and Mg is magnesium.
_UNITS_BY_TYPE = {
    "percent": r"%|per ?cent",
    "milligrams": r"mg(?:/(?:kg|day))?",
    "other_dose": r"(?:mcg|[µμ]g|g|grams?|m[lL]|iu|IU)(?:/(?:kg|day))?",
    "weight": r"kg|lbs?|pounds",
    "age": "(?i:years old)",
    "short_duration": "(?i:minutes|hours)",
    "period": "(?i:days|weeks|months|years)",
    "frequency": "(?i:times)",
}
_QUANTITY = re.compile(
    rf"\b(?=[\dtfsenTFSEN])(?<![./,-])(?:{_NUMBER} ?|{_NUMBER_WORD} )(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _UNITS_BY_TYPE.items())
    + r")(?![\w/-])"
)
# Fast negative tests: most sentences have no quantity.
_SYMBOL_HINT = re.compile(r"\d ?(?:%|p[eo]|m[gclL]|[µμk]?g|lb|iu|IU)")
_WORD_HINTS = (
    "minutes",
    "hours",
    "days",
    "weeks",
    "months",
    "years",
    "times",
    "percent",
    "per cent",
    "grams",
    "pounds",
)

_GRAM_SYMBOL = re.compile(r"[\d ]g\Z")
_NOT_GRAMS = re.compile(  # g is then an acceleration, a gauge or a network
    r"centrifug|\bspun\b|\bspin|pellet|supernatant|sediment|accelerat|\bforces?\b|gravit|\bg for \d+ ?(?:min|s|h)"
    r"|needle|gauge|cannula|catheter|\bcath|angiocath|venflon|syringe|biops|trocar|lancet|vitrectom|filament"
    r"|\b(?:1[468]|2[0-7]) ?g (?:p?iv|peripheral|line|spinal|butterfly)|network|wireless",
    re.IGNORECASE,
)
_LENGTH = re.compile(  # without one of these, mm may be a lower-cased mM
    r"\b(?:diameter|radius|size|length|long|width|wide|thick|thin\b|depth|deep|height|distance|measur(?:es|ing)\b"
    r"|large|small|margin|nodule|nodes?\b|mass\b|lesion|tumou?r|polyp\b|stone|ulcer|wound|incision|cyst\b|defect)",
    re.IGNORECASE,
)
_TIME_UNIT = re.compile(r"(?:minute|hour|day|week|month|year)s?\Z", re.IGNORECASE)
_NOT_DURATION_AFTER = re.compile(  # a rate or an age
    r"(?:'s?)? (?:(?:an?|per|each|every|of the|in a|out of) (?:day|night|week|month|year|row|cycle)|per\b|weekly|daily"
    r"|old|of (?:age|life|gestation)|(?:or|and) (?:older|younger|over|above|under)|gestation|pregnant)",
    re.IGNORECASE,
)
_AGE_BEFORE = re.compile(r"\b(?:age[ds]?|older|younger)\b(?:\W+(?:of|than|was|is|at|least|over|under))*\W*\Z", re.I)


def is_editable_quantity(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]`, a number and its unit, is complete, unambiguous and the only user of that unit."""
    literal = text[start:end]
    if _TIME_UNIT.search(literal):
        if _NOT_DURATION_AFTER.match(text, end) or _AGE_BEFORE.search(text, max(0, start - 24), start):
            return False
    elif _GRAM_SYMBOL.search(literal):
        if _NOT_GRAMS.search(text, *find_sentence_range(text, start, end)):
            return False
    elif literal.endswith("mm") and not _LENGTH.search(text, *find_sentence_range(text, start, end)):
        return False
    return is_complete_quantity(text, start, end) and not may_share_unit(text, start, end)


def find_quantities(text: str) -> list[Span]:
    """Return only numbers with a unit: a bare number may be part of a name, as in `type 2` or `IL-6`."""
    if not (any(map(text.lower().__contains__, _WORD_HINTS)) or _SYMBOL_HINT.search(text)):
        return []
    return [
        Span(match.start(), match.end(), match.lastgroup or "")
        for match in _QUANTITY.finditer(text)
        if is_editable_quantity(text, *match.span())
    ]
