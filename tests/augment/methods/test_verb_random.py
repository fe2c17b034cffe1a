import pytest

from medaug.augment.standalone import augment_records
from medaug.core.records import Record, Span


def draw_variants(text, donor, spans=None):
    label = None if spans else "source"
    records = [Record("1", text, label=label, spans=spans), Record("2", donor, label=label and "donor")]
    return {
        row.text for row in augment_records(records, "verb_random", seed=1, per_example=9)[0] if row.source_id == "1"
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-6 fell by 80% after 2.5 mg/kg (p<0.05).", "IL-6 grew by 80% after 2.5 mg/kg (p<0.05)."),
        ("Arm A:\n\tpain  decreased", "Arm A:\n\tpain  grew"),
        ("The dose increases pain", "The dose grows pain"),
        ("The dose is increasing pain", "The dose is growing pain"),
        ("The dose has risen", "The dose has grown"),
        ("I NEVER TAKE it", "I NEVER GROW it"),
        ("Does it really help?", "Does it really grow?"),
        ("80% of them have the bug", "80% of them grow the bug"),
    ],
)
def test_only_the_verb_changes_and_it_keeps_tense_number_and_case(text, expected):
    assert draw_variants(text, "They grow.") == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "The blood tests were fine.",
        "I have been there.",
        "Have you?",
        "It is a burning pain.",
        "Grade 3 neutropenia.",
    ],
)
def test_nouns_adjectives_and_auxiliaries_stay(text):
    assert draw_variants(text, "They grow.") == set()


def test_the_new_verb_takes_the_same_complement():
    assert draw_variants("I suffer from gout.", "We benefit from rest. They take pills.") == {"I benefit from gout."}


def test_a_verb_inside_an_entity_is_not_swapped():
    assert draw_variants("It stops hair falling out", "They grow.", (Span(3, 13, "outcome"),)) == set()


@pytest.mark.parametrize("text", ["<< It stops hair loss >> now", "[**He takes it 12**]"])
def test_a_verb_inside_a_marker_is_not_swapped(text):
    assert draw_variants(text, "They grow.") == set()
