import pytest

from medaug.core.errors import InputError
from medaug.core.labels import filter_by_classes, find_canonical_labels, match_label, normalize_labels
from medaug.core.records import Record


def create_records(labels):
    return [Record(str(index), "a", label=label) for index, label in enumerate(labels)]


def list_classes(labels):
    records = create_records(labels)
    return sorted({record.label for record in normalize_labels(records, find_canonical_labels(records))})


@pytest.mark.parametrize(
    "labels",
    [
        ["AA", "Aa", "aa"],
        ["AA"] * 50 + ["Aa", "aa"],
        ["AABB", "AaBb", "aabb"],
        ["R/R", "R/r", "r/r"],
        ["genotype Bb", "genotype bb"],
        ["A", "a"],
        ["mM", "mm"],
        ["007", "7", "1.10", "1.1", "01.0", "1"],
    ],
)
def test_distinct_labels_stay_distinct(labels):
    assert list_classes(labels) == sorted(set(labels))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Rash", "rash", "rash", "RASH "], ["rash"]),
        (["No", "no", "NO", "no", "yes"], ["no", "yes"]),
        (["Y", "y", "N", "n"], ["N", "Y"]),
        (["I", "II", "ii", "stage II", "Stage ii", "stage II"], ["I", "II", "stage II"]),
        (["HbA1c", "HbA1c", "hba1c"], ["HbA1c"]),
        (["MS"] * 10 + ["ms"], ["MS"]),
        (["Aa", "Aa ", "aa"], ["Aa", "aa"]),
        (["1", "1.0", "-1.0", "-1", "0.5"], ["-1", "0.5", "1"]),
    ],
)
def test_spellings_of_one_label_merge(labels, expected):
    assert list_classes(labels) == expected


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("aa", ["AA", "Aa", "aa"], "aa"),
        ("aa ", ["AA", "Aa", "aa"], "aa"),
        ("aa", ["AA", "BB"], None),
        ("entailment", ["Entailment"], "Entailment"),
        ("1", ["1.0", "0.0"], "1.0"),
        ("7", ["007"], None),
        ("MM", ["mM", "mm"], None),
    ],
)
def test_match_label(name, labels, expected):
    assert match_label(name, labels) == expected


def test_filter_by_classes_prefers_the_exact_spelling():
    records = create_records(["AA", "Aa", "aa", "Rash"])
    assert [record.label for record in filter_by_classes(records, ["Aa", "rash"])] == ["Aa", "Rash"]
    with pytest.raises(InputError, match="unknown class 'rush'; did you mean 'Rash'"):
        filter_by_classes(records, ["rush"])
