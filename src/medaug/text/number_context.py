"""Decide whether a number and its unit can be edited alone, or are part of a larger expression."""

import re

from medaug.text.numbers import NUMBER_WORDS

_WINDOW = 40  # characters before a number that are searched for the rest of its expression
_SENTENCE_WINDOW = 300

# A leading zero (0800), a comma (1,500) and exactly three decimals (1.500) each have two readings.
PLAIN_NUMBER = r"(?![1-9][0-9]{0,2}\.[0-9]{3}(?![0-9]))(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,9})?"
DASHES = r"\-\u2010-\u2015\u2212\ufe58\ufe63\uff0d"

_CARDINAL = rf"(?:{'|'.join(NUMBER_WORDS)}|(?:thir|four|for|fif|six|seven|eigh|nine|twen)(?:teen|ty))"
_NUMERAL = (
    r"(?:[\d\u00b2\u00b3\u00b9\u00bc-\u00be\u2070-\u2079\u2150-\u215e]"
    rf"|\b(?:{_CARDINAL}|hundred|thousand|million|dozen|half|quarters?|thirds?)\b)"
)
_OPERATOR = rf"[{DASHES}±∓+/\u2044\u2215^*\u00d7✕·•∙⋅→]"
_LINK_WORDS = (
    "to|and|or|nor|through|thru|until|till|by|times|vs|versus|of|out|in|plus|minus|per|point|over|than|then|up|down"
    "|about|approximately|around|nearly|almost|even|maybe|[aàyo]"
)
_IDENTIFIERS = (
    "cohort|arm|group|grade|stage|type|phase|class|level|cycle|day|week|month|year|visit|step|tier|score|category"
    "|table|fig|figure|panel|section|number|chromosome|factor|trial|study|intervention"
    "|january|february|march|april|june|july|august|september|october|november|december"
)
_UNITS = r"%|[mcµμk]?[gml]|mcg|\w*(?:gram|met(?:er|re))s?|(?:minute|min|hour|h|day|week|month|year)s?"
_STATISTICS = "sd|se|sem|iqr|ci|range|ranging|interquartile|standard (?:deviation|error)|confidence|credible"

_PRECEDED_BY_OPERATOR = re.compile(
    rf"(?:[^\s(\[\"“'=<>≤≥~≈:;,]|(?:{_OPERATOR}|[#$£€]|\bx|(?<![a-z)])\.) *"
    rf"|\b(?:(?:{_IDENTIFIERS})s?|minus|plus|point)\.? |\b(?:{_STATISTICS})\W*(?:of )?)\Z",
    re.IGNORECASE,
)
_PRECEDED_BY_NUMBER = re.compile(
    rf"{_NUMERAL}(?:(?:[^\w%]|x|\b(?:{_LINK_WORDS})\b)*+"  # 2 to |3 days
    rf"| ?(?:{_UNITS})(?:/\w++)? *+(?:(?:x|to|by|and)\b *+)?)\Z",  # 2 cm x |3 cm, 1 hour |30 minutes
    re.IGNORECASE,
)
_CONTINUED = re.compile(
    r"\w|[.,:']\w"
    rf"| *+(?:{_OPERATOR}|%|x\b|x?{_NUMERAL}|(?:to|by|and|or|plus|minus) (?:an? |or minus )?{_NUMERAL})"
    r"| *+(?:\. )?(?:of )?(?:hg|h ?2 ?o|h₂o|h20|mercury|water|squared?|cubed?|sq|kg|[dmµμ]?l|m[23²]?|min|hr?|s|d)\b"
    r"| *+[(\[](?! ?[pn] ?[=<>≤≥])[^()\[\]]{0,40}?\d"  # an interval, a deviation or an exponent
    rf"|\W{{0,4}}(?:with (?:an? )?)?(?:{_STATISTICS})\b",
    re.IGNORECASE,
)

_SENTENCE_END = re.compile(r"(?<!\bvs)[.!?]\s+(?=[A-Z][a-z])|\n")
_UNITLESS_NUMBER = re.compile(
    rf"\b(?=[\dztfsen])(?:(?<![.,^])(?<![a-z]-)(?<![a-z] - )\d++(?:(?:[.,·]| \. )\d++)*+|{_CARDINAL}\b)"
    r"(?= *+(?:[)\];]|[.,](?! ?\d)|\Z|\((?! ?\d)|[(\[] ?\d[^%()]*+[)\]](?! ?[a-z%])"
    r"|(?:in|for|with|without|on|at|among|after|before|during|when|while|whereas|but|if|respectively|compared"
    r"|was|were|is|more|less|fewer|later|earlier|long|wide|deep|high|thick|each|daily"
    r"|the|(?:and|or|to|vs|versus)\b(?!\.? \d))\b))",
    re.IGNORECASE,
)
_NAMED_NUMBER = re.compile(rf"\b(?:(?:{_IDENTIFIERS})s?\.? |[pnr] ?[=<>≤≥]+ ?)\Z", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")


def is_complete_quantity(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]`, a number with any unit, is a whole expression.

    It is not within a range, list, dimension, fraction, signed number, compound unit or identifier, and has no
    interval or deviation attached.
    """
    window_start = max(0, start - _WINDOW)
    return not (
        _CONTINUED.match(text, end)
        or _PRECEDED_BY_OPERATOR.search(text, max(0, start - 24), start)
        or _PRECEDED_BY_NUMBER.search(text, window_start, start)
    )


def find_sentence_range(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the approximate range of the sentence around `text[start:end]`."""
    sentence_start, limit = max(0, start - _SENTENCE_WINDOW), min(len(text), end + _SENTENCE_WINDOW)
    for boundary in _SENTENCE_END.finditer(text, sentence_start, limit):
        if boundary.start() >= end:
            return sentence_start, boundary.start()
        sentence_start = boundary.end()
    return sentence_start, limit


def may_share_unit(text: str, start: int, end: int) -> bool:
    """Whether another number in the sentence has no unit, as in `4 days in one arm and 6 in the other`."""
    return any(
        not (
            start <= number.start() < end
            or _YEAR.fullmatch(number[0])
            or _NAMED_NUMBER.search(text, max(0, number.start() - 16), number.start())
        )
        for number in _UNITLESS_NUMBER.finditer(text, *find_sentence_range(text, start, end))
    )
