"""Statement pairs about eligibility criteria."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from medaug.augment.constructed.reports import StatementPair, Trial, fill_by_truth
from medaug.text.lexicon import get_part_of_speech

_HEADING = re.compile(r"\W*(?:key )?(in|ex)clusion criteria\W*", re.IGNORECASE)
_SUBJECT = re.compile(r"\A[\W\d]*(?:(?:patients?|subjects?|participants?|women) (?:with|must have) )?", re.IGNORECASE)
# A clause, a negation or an exception may reverse what its heading says.
_COMPLEX_CRITERION = re.compile(
    r"[:;]|  |\b(?:no|not|non|must|may|should|will|is|are|be|has|have|who|if|unless|except|allowed|permitted|"
    r"eligible|able|unable|willing|criteria|following|patients?|women|male|female|age|years)\b",
    re.IGNORECASE,
)
_MINIMUM_AGE = re.compile(
    r"(?:at least|>=|≥) ?(\d\d) years (?:old|of age)|\b(\d\d) years(?: of age)? (?:or|and) (?:older|over)",
    re.IGNORECASE,
)
_WORD_COUNT_RANGE = range(2, 13)
_EXCLUSION_TEMPLATES = (  # one criterion can exclude a patient, but cannot make one eligible
    ("patients with {condition} @ {trial}", "are excluded from", "may be eligible for"),
    ("patients with {condition} @ take part in {trial}", "cannot", "may"),
    ("a patient with {condition} @ eligible for {trial}", "is not", "may be"),
    ("{trial} @ candidates with {condition}", "does not accept", "can accept"),
)
_INCLUSION_TEMPLATES = (
    ("{condition} @ for {trial}", "is required", "is not required"),
    ("patients without {condition} are @ {trial}", "excluded from", "eligible for"),
)


class Criteria(NamedTuple):
    trial: str
    conditions: list[tuple[str, bool]]  # each with whether it excludes
    minimum_age: int | None


def _is_short_noun_phrase(condition: str) -> bool:
    """Return whether `condition` can follow `patients with`."""
    words = condition.split()
    short = len(words) in _WORD_COUNT_RANGE and not _COMPLEX_CRITERION.search(condition)
    return short and get_part_of_speech(words[0].lower()).startswith(("NN", "JJ", "VBN"))


def parse_criteria(trial: Trial) -> Criteria:
    conditions, minimum_age, excludes, in_nested_list = [], None, None, False
    for line in trial.text.splitlines():
        if heading := _HEADING.fullmatch(line):
            excludes, in_nested_list = heading[1].lower() == "ex", False
        elif excludes is not None:
            condition = _SUBJECT.sub("", line).rstrip(" .;,")
            if not excludes and (age := _MINIMUM_AGE.search(line)):
                minimum_age = int(age[1] or age[2])
            elif not in_nested_list and _is_short_noun_phrase(condition):
                is_capitalized = condition.split()[0].istitle()
                conditions.append((condition[0].lower() + condition[1:] if is_capitalized else condition, excludes))
            # The items of a nested list may be alternatives or exceptions, and nothing marks where it ends.
            in_nested_list = in_nested_list or line.rstrip().endswith(":")
    return Criteria(trial.name, conditions, minimum_age)


def generate_criteria_pairs(criteria: Criteria, rng: Random) -> Iterator[StatementPair]:
    if criteria.conditions:
        condition, excludes = rng.choice(criteria.conditions)
        template, excluded, eligible = rng.choice(_EXCLUSION_TEMPLATES)
        if excludes or rng.random() < 0.7:
            yield fill_by_truth(
                template.format(condition=condition, trial=criteria.trial), excluded, eligible, excludes
            )
        else:
            template, required, optional = rng.choice(_INCLUSION_TEMPLATES)
            yield fill_by_truth(template.format(condition=condition, trial=criteria.trial), required, optional, True)
    if criteria.minimum_age and rng.random() < 0.3:
        age = criteria.minimum_age + rng.choice([*range(-6, 0), *range(1, 7)])
        template = f"a patient aged {age} is @ for {criteria.trial}"
        yield fill_by_truth(template, "old enough", "too young", age > criteria.minimum_age)
