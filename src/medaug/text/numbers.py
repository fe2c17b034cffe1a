"""The numbers that a text states, however they are spelt."""

import re
from typing import NamedTuple

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = _WORDS.split()
BOUND = re.compile(  # at the end of what comes before a number
    r"(?:than|least|most|over|under|above|below|up to|within|exceed\w*|[<>≤≥]=?)(?: an?)?\s*\Z", re.IGNORECASE
)
_NAMED: dict[str, float] = {word: value for value, word in enumerate(NUMBER_WORDS)}
_NAMED |= {"once": 1, "twice": 2, "double": 2, "half": 0.5, "quarter": 0.25, "twenty": 20, "fifty": 50}
_UNITS = {
    "percent": r"%|per ?cent",
    "mg": r"mg|milligrams?",
    "mcg": r"mcg|[µμ]g|micrograms?",
    "g": r"g|grams?",
    "kg": r"kg|kilograms?",
    "ml": r"ml|millilit(?:er|re)s?",
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    **{unit: f"{unit}s?" for unit in ("minute", "hour", "day", "week", "month", "year")},
}
_NUMBER = re.compile(
    rf"(?<![\w.^])(?<![a-z]-)(?P<value>\d{{1,3}}(?:,\d{{3}})+|\d*\.\d+|\d+|(?:{'|'.join(_NAMED)})\b)"
    rf"(?:[ -]?(?:{'|'.join(f'(?P<{unit}>{form})' for unit, form in _UNITS.items())})(?![a-z]))?",
    re.IGNORECASE,
)


class Number(NamedTuple):
    value: float
    unit: str | None
    start: int
    end: int  # of the value, without its unit

    @property
    def meaning(self) -> tuple[float, str | None]:
        """The normalized (value, unit), which is equal for 30% and 0.3."""
        return (round(self.value / 100, 8), None) if self.unit == "percent" else (self.value, self.unit)


def find_numbers(text: str) -> list[Number]:
    """Return the numbers in `text`, excluding the digits of a name such as HER2 or IL-6."""
    numbers = []
    for match in _NUMBER.finditer(text):
        literal = match["value"].casefold()
        value = float(_NAMED.get(literal, literal.replace(",", "")))
        numbers.append(Number(value, None if match.lastgroup == "value" else match.lastgroup, *match.span("value")))
    return numbers


def find_units(text: str) -> set[str]:
    """The units that a text names, with or without a number."""
    return {unit for unit, form in _UNITS.items() if re.search(rf"(?<![a-z])(?:{form})(?![a-z])", text, re.IGNORECASE)}
