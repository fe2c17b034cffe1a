import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.artifacts.validation_contexts import ValidationContexts
from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.tasks.task import InferenceLabels

LABELS = InferenceLabels("yes", "no")
CRITERIA = """Inclusion Criteria:
Measurable disease
At least 21 years of age
Exclusion Criteria:
Brain metastases
No prior surgery unless minor
Any of the following:
Heart failure"""


def format_events(first, second):
    return f"Primary trial:\nAdverse Events 1:\nNausea {first}/40 (1%)\nAdverse Events 2:\nNausea {second}/40 (1%)"


def draw_statements(premise, seed=1, per_example=40, validation_premises=()):
    corpus = Corpus(
        [Record("1", "It was safe.", premise, "yes")], LABELS, {ValidationContexts: [set(validation_premises)]}
    )
    return draw_rows(corpus, "grounded", seed=seed, per_example=per_example)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99))
def test_counts_bounds_and_comparisons_are_labelled_by_the_report(first, second, seed):
    cases, checked_count = {"1": first, "2": second}, 0
    for row in draw_statements(format_events(first, second), seed)[0]:
        cohorts = [cases[number] for number in re.findall(r"[Cc]ohort (\d)", row.text)]
        if stated := re.match(r"(?:There were )?([A-Za-z ]+ )?(\d+) (?:cases of|patients in)", row.text):
            word, number = (stated[1] or "").lower().strip(), int(stated[2])
            if word in ("more than", "over", "at least"):
                is_true = cohorts[0] >= number
            else:
                is_true = cohorts[0] <= number if word else cohorts[0] == number
        elif compared := re.search(r"(?:(\d+) )?(more|fewer|higher|lower) .* than", row.text):
            difference = (cohorts[0] - cohorts[1]) * (1 if compared[2] in ("more", "higher") else -1)
            is_true = difference == int(compared[1]) if compared[1] else difference > 0
        else:
            continue
        checked_count += 1
        assert (row.label == "yes") == is_true, row.text
    assert checked_count


@pytest.mark.parametrize("seed", range(5))
def test_the_first_two_rows_are_a_minimal_pair(seed):
    rows, counts = draw_statements(format_events(3, 9), seed, 2)
    assert counts.labels == {"no": 1, "yes": 1} and {row.context for row in rows} == {format_events(3, 9)}
    assert len(set(rows[0].text.split()) & set(rows[1].text.split())) >= 5


def test_only_plain_criteria_are_used_and_their_heading_decides():
    rows, _ = draw_statements(CRITERIA, per_example=60)
    answers = {row.text: row.label for row in rows}
    assert answers["Patients with brain metastases are excluded from the trial."] == "yes"
    assert answers["Patients with measurable disease are excluded from the trial."] == "no"
    assert not any("surgery" in text or "heart" in text for text in answers)
    ages = {int(age[1]): label for text, label in answers.items() if (age := re.search(r"(\d+) is old enough", text))}
    assert ages and all((age > 21) == (label == "yes") for age, label in ages.items())


def test_a_report_that_is_scored_on_is_left_out_even_as_a_secondary_trial():
    validation_premise = "Primary trial:\nOther\n" + format_events(3, 9).replace("Primary", "Secondary")
    rows, counts = draw_statements(format_events(3, 9), validation_premises={validation_premise})
    assert not rows and counts.skipped == {"a report that is also scored on": 1}


def test_prose_is_skipped_with_a_reason():
    assert list(draw_statements("She slept well.")[1].skipped) == ["no figure, event, drug or criterion to state"]


def test_it_needs_both_labels():
    with pytest.raises(InputError, match="pass --contradiction"):
        draw_rows(Corpus([Record("1", "a", "b", "yes")], InferenceLabels("yes", None)), "grounded", seed=1, count=1)
