import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.artifacts.filtering.agreement import find_disagreement, find_swapped_word
from medaug.artifacts.filtering.check import filter_generations
from medaug.artifacts.filtering.grounding import find_grounding_error
from medaug.artifacts.settings import FILTER_MODEL
from medaug.core.records import Generation, Record

TRIAL = """Adverse Events 1:
Nausea 4/40 (10.00%)
Adverse Events 2:
Nausea 7/50 (14.00%)
Letrozole 2.5 mg daily for 12 weeks
Unit of Measure: months of survival  7.2"""


@pytest.mark.parametrize(
    ("source", "text", "contradicts", "reason"),
    [
        ("30% of cohort 1 had two falls", "0.3 of cohort 1 fell 2 times", False, None),
        ("Smokers are excluded", "Smokers cannot join", False, None),
        ("They take 5 mg", "They take 5 g", False, "a number or unit changed"),
        ("It helps", "It doesn't help", False, "a negation changed"),
        ("They take letrozole", "They take tamoxifen", False, "a drug changed"),
        ("Some had hypotension", "Some had hypertension", False, "a word became its opposite"),
        ("The primary trial had falls", "The secondary trial had falls", True, "about another trial or cohort"),
        ("Exactly 3 patients had a fall", "Exactly 5 patients had a fall", True, None),
        ("Fewer than 5 patients fell", "Fewer than 9 patients fell", True, "a bound moved, so both may be true"),
        ("In all 3 patients did fall", "In all 4 patients did not fall", True, "a number and a negation both changed"),
        ("In all 30% of them fell", "In all 0.3 of them fell", True, "the same number, spelt otherwise"),
        ("In all 30% of them fell", "The sky is green", True, "more than a minor change"),
    ],
)
def test_numbers_units_and_negations_must_agree_with_the_label(source, text, contradicts, reason):
    assert find_disagreement(source, text, contradicts) == reason


@pytest.mark.parametrize(
    ("question", "choices", "reason"),
    [
        ("How many patients had nausea?", "4 9 12", None),
        ("How many more patients had nausea in cohort 2?", "3 9 12", None),
        ("What is the dose of letrozole?", "2.5 5 12", None),
        ("How many months was survival?", "7.2 5 12", None),
        ("How many patients had nausea?", "40 9 12", "the answer is not in the trial"),
        ("What is the dose of letrozole?", "12 5 1", "the answer is not in the trial"),
        ("How many patients had nausea?", "4 7 12", "a wrong choice is in the trial too"),
        ("How many patients had gout?", "4 9 12", "the question matches no line of the trial"),
        ("How many of the 4 had nausea?", "4 9 12", "the question gives its answer away"),
        ("What is letrozole for?", "12 9 1", "the question asks for no quantity"),
        ("How many patients had nausea?", "4 4.0 12", "two choices are the same"),
        ("How many patients had nausea?", "4 many 12", "a choice is not a number"),
    ],
)
def test_an_answer_must_be_found_in_the_trial_or_computed_from_it(question, choices, reason):
    assert find_grounding_error(question, choices.split(), TRIAL) == reason


@pytest.mark.slow
def test_the_nli_model_checks_both_ways_and_rejected_rows_stay_with_their_reasons():
    expected = {
        ("paraphrase", "Old women had serious pain."): None,
        ("paraphrase", "Some people had pain."): "says less than its source",
        ("paraphrase", "Young men had mild pain."): "not entailed",
        ("contradiction", "Elderly women had no pain."): None,
        ("contradiction", "Elderly women had strong pain."): "not a contradiction",
    }
    generations = [Generation("1", text, makes=makes) for makes, text in expected]
    verdicts = filter_generations(generations, [Record("1", "Elderly women had severe pain.")], FILTER_MODEL)
    assert {(row.makes, row.text): row.rejected for row in verdicts} == expected


@pytest.mark.slow
def test_a_single_swapped_word_is_judged_on_its_own_too():
    source = "Two patients in cohort 1 of the primary trial had a severe reaction during the first week of the study."
    generations = [
        Generation("1", source.replace("severe", word), makes="paraphrase") for word in ("serious", "written")
    ]
    assert [bool(row.rejected) for row in filter_generations(generations, [Record("1", source)], FILTER_MODEL)] == [
        False,
        True,
    ]
    assert find_swapped_word("A rash, a rash and pain", "An eruption, an eruption and pain") == ("rash", "eruption")


@given(st.lists(st.sampled_from(["twice", "half", "0", "3/0", "1,000", "2.5 mg", "30%", "nausea", "\n"])))
def test_any_trial_gets_a_verdict(words):
    verdict = find_grounding_error("How many patients had nausea?", ["7777", "8", "9"], f"nausea 1 {' '.join(words)}")
    assert verdict is not None
