from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.augment.engine import draw_rows
from medaug.augment.registry import Corpus
from medaug.augment.reversals import find_reversals
from medaug.core.records import Record
from medaug.tasks.task import InferenceLabels
from medaug.text.edits import apply_edits


def draw_negations(text, label="yes"):
    rows = [Record("1", text, "A trial", label), Record("2", "Yes", "A trial", "yes")]
    rows, _ = draw_rows(Corpus(rows, InferenceLabels("yes", "no")), "negate", seed=1, per_example=9)
    assert {row.label for row in rows} <= {"no"}
    return {row.text for row in rows}


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("Smokers are not admitted.", "Smokers are admitted."),
        ("The dose was doubled.", "The dose was not doubled."),
        ("The primary trial reports rashes.", "The primary trial does not report rashes."),
        ("Higher doses hurt.", "Lower doses hurt."),
        ("Cohort 1 slept longer than cohort 2.", "Cohort 2 slept longer than cohort 1."),
        ("Patients with more lesions are eligible.", "Patients with more lesions are ineligible."),
    ],
)
def test_find_reversals(text, opposite):
    assert opposite in draw_negations(text)


@pytest.mark.parametrize(
    ("text", "still_true"),
    [
        ("Patients with more lesions are eligible.", "less lesions"),
        ("Some patients were sick.", "were not"),
        ("No more than 3 patients fell.", "No less"),
        ("Cohort 1 and cohort 2 were large.", "Cohort 2 and"),
    ],
)
def test_an_edit_that_may_leave_it_true_is_not_made(text, still_true):
    assert not any(still_true in variant for variant in draw_negations(text))


def test_an_exact_number_changes_and_a_bound_does_not():
    assert draw_negations("Exactly 12 patients fell.") and not any(
        "12" in text for text in draw_negations("Exactly 12 patients fell.")
    )
    assert all("12" in text for text in draw_negations("Over 12 patients fell."))


def test_a_contradicted_statement_is_not_a_source():
    assert not draw_negations("The dose was doubled.", "no")


WORDS = "the primary secondary trial cohort 1 2 30% is not more than with who all none of an increase but . reports"


@given(st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_every_reversal_applies_and_changes_the_text(text):
    assert all(apply_edits(text, None, edits)[0] != text for edits in find_reversals(text, Random(1)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Enrolment began in May.", set()),
        ("enrolment began in may.", set()),
        ("In May nausea was reported.", {"In May nausea was not reported."}),
        ("Will took the tablets.", set()),
        ("She signed a living will today.", set()),
        ("The patients did well.", set()),
        ("Nausea was reported in both arms.", {"Nausea was not reported in both arms."}),
        ("Smokers may enrol.", {"Smokers cannot enrol."}),
        ("The dose was never raised.", {"The dose was raised."}),
        ("The drug is no longer given.", {"The drug is given."}),
        ("The drug was no longer given.", {"The drug was given."}),
        ("The dose wasn't raised.", {"The dose was raised."}),
        ("The dose was n't raised .", {"The dose was raised ."}),
        ("Smokers can’t enrol.", {"Smokers can enrol."}),
        ("Smokers cannot enrol.", {"Smokers can enrol."}),
        ("Smokers won't enrol.", {"Smokers will enrol."}),
        ("There was no increase.", {"There was some increase."}),
        ("The dose has never been higher.", set()),
        ("The dose was hardly raised.", set()),
        ("The dose was raised without effect.", set()),
        ("Neither dose was raised.", set()),
        ("Nobody was enrolled.", set()),
        ("No dose was not raised.", set()),
        ("The dose was unchanged.", set()),
        ("Some patients were not sick.", set()),
        ("The trial did not report any rash.", set()),
        ("The rash may not return.", set()),
        ("Which dose was raised?", set()),
        ("She broke the lower limb.", set()),
        ("We gave << more iron >> today.", set()),
    ],
)
def test_names_and_existing_negations(text, expected):
    assert draw_negations(text) == expected


@pytest.mark.parametrize(
    "quantity",
    [
        "10–12 patients",
        "10 ± 2 patients",
        "2 . 5 %",
        "0·5%",
        "1,200 patients",
        "12 patients or more",
        "a 95% CI",
        "1/3 of the arm",
    ],
)
def test_part_of_a_numeric_expression_is_not_changed(quantity):
    assert draw_negations(f"We counted {quantity}.") == set()
