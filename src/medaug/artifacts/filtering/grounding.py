"""Check that a question's answer is in the trial, or can be computed from it."""

import re
from collections.abc import Sequence
from itertools import permutations

from medaug.text.evidence import rank_evidence_lines
from medaug.text.numbers import Number, find_numbers, find_units

_COMPUTING = re.compile(r"\b(?:difference|more|fewer|less|combined|altogether|sum|both|percent\w*|proportion)\b")
_PERCENTAGE = re.compile(r"\b(?:percent\w*|proportion)\b|%")
_COUNTING = re.compile(
    r"\b(?:how many|number of) (?:of the )?(?:patient|participant|subject|people|women|case|adverse|different)"
)
_DOSING = re.compile(r"\bdos(?:e|age)\b")
_QUANTITY = re.compile(
    r"\bhow (?:many|much|long|often|old)\b|\b(?:percent|proportion|number|dos[ea]|age\b|duration|length|time|rate|"
    r"level|score|count|minimum|maximum|mean|median|average|total|difference|status|size)"
)


def _list_matching_numbers(question: str, line: str) -> list[Number]:
    """Return the numbers in `line` of the kind that `question` asks for."""
    numbers, units = find_numbers(line), find_units(question) | ({"percent"} if _PERCENTAGE.search(question) else set())
    if _COUNTING.search(question):
        integers = [number for number in numbers if number.value.is_integer() and not number.unit]
        return [number for number in integers if line[number.start - 1 : number.start] != "/"]
    units = units or ({"mg", "mcg", "g", "ml"} if _DOSING.search(question) else set())
    detached_units = units & find_units(line) - {number.unit for number in numbers}  # "Unit of Measure: months  7.2"
    return [number for number in numbers if not units or number.unit in units or (detached_units and not number.unit)]


def _compute_derived_values(values: Sequence[float]) -> set[float]:
    pairs = list(permutations(values[:12], 2))
    percentages = {round(100 * part / total, digits) for part, total in pairs if part < total for digits in range(3)}
    return percentages | {
        round(result, 3) for first, second in pairs for result in (first + second, abs(first - second))
    }


def find_grounding_error(question: str, choices: Sequence[str], context: str) -> str | None:
    """Return a rejection reason unless the best-matching lines of `context` support the answer and no wrong choice."""
    choice_numbers = [find_numbers(choice) for choice in choices]
    if not all(choice_numbers):
        return "a choice is not a number"
    (answer, *wrong), question = (numbers[0].value for numbers in choice_numbers), question.casefold()
    if len({answer, *wrong}) < len(choices):
        return "two choices are the same"
    if not _QUANTITY.search(question):
        return "the question asks for no quantity"
    if answer in {number.value for number in find_numbers(re.sub(r"cohort \d", "", question))}:
        return "the question gives its answer away"
    ranked = rank_evidence_lines(context, question)
    if not ranked or not ranked[0][0]:
        return "the question matches no line of the trial"
    lines = [line for score, line in ranked if score == ranked[0][0]]
    supported_values = {number.value for line in lines for number in _list_matching_numbers(question, line)}
    if answer not in supported_values and _COMPUTING.search(question):
        supported_values = _compute_derived_values([number.value for line in lines for number in find_numbers(line)])
    if answer not in supported_values:
        return "the answer is not in the trial"
    return None if supported_values.isdisjoint(wrong) else "a wrong choice is in the trial too"
