"""Questions as structured output: the schema of a reply, and its parser."""

import json
from collections.abc import Sequence

import msgspec

from medaug.core.records import Generation, Record
from medaug.text.numbers import find_numbers

_ANY_NUMBER: dict[str, object] = {"type": "string", "pattern": r"^-?[0-9]{1,6}(\.[0-9]{1,3})?$"}
_QUESTION = {"type": "string", "pattern": r'^(How|What|Within|At|For) [^"\\?]+\?$'}
_MAX_WRONG_CHOICES = 40


class _Reply(msgspec.Struct):
    answer: str
    question: str
    wrong: str
    also_wrong: str


def _index_numbers_by_value(text: str) -> dict[float, str]:
    """Return the spelling of each number that is written in digits, by its value."""
    return {
        number.value: text[number.start : number.end] for number in find_numbers(text) if text[number.end - 1].isdigit()
    }


def _build_enum_schema(choices: Sequence[str]) -> dict[str, object]:
    return {"type": "string", "enum": list(choices)}


def build_question_schema(context: str, evidence: str | None) -> str:
    """Given a line of `evidence`, the answer is one of its numbers and the wrong choices are not."""
    answer = wrong = also_wrong = _ANY_NUMBER
    if evidence and (evidence_numbers := _index_numbers_by_value(evidence)):
        derived_numbers = {
            value: f"{value:g}" for number in evidence_numbers for value in (2 * number + 1, 3 * number + 2)
        }
        # The trial's other numbers come first: with them, finding a choice in the trial is not enough.
        distractors = [
            text
            for value, text in (_index_numbers_by_value(context) | derived_numbers).items()
            if value not in evidence_numbers
        ]
        answer, distractors = _build_enum_schema(list(evidence_numbers.values())), distractors[:_MAX_WRONG_CHOICES]
        wrong, also_wrong = _build_enum_schema(distractors[::2]), _build_enum_schema(distractors[1::2])
    fields = {"answer": answer, "question": _QUESTION, "wrong": wrong, "also_wrong": also_wrong}
    return json.dumps({"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False})


def parse_question(source: Record, text: str) -> Generation:
    try:
        reply = msgspec.json.decode(text, type=_Reply)
    except msgspec.DecodeError, RecursionError:  # not every server enforces a schema
        return Generation(source.id, text, "not in the form that was asked for", "question")
    return Generation(
        source.id, reply.question, makes="question", choices=(reply.answer, reply.wrong, reply.also_wrong)
    )
