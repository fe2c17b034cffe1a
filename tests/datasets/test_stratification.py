from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.records import Record
from medaug.datasets.stratification import split_stratified

FRACTIONS = {"test": 0.2, "dev": 0.1}


def create_records(rows):
    return [Record(str(index), "", label=label, group=f"g{group}") for index, (group, label) in enumerate(rows)]


@given(st.lists(st.tuples(st.integers(0, 15), st.sampled_from("abc")), min_size=1, max_size=40))
def test_groups_stay_whole_and_train_keeps_every_class_in_any_row_order(rows):
    records = create_records(rows)
    splits = split_stratified(records, FRACTIONS)
    assert sorted(row.id for split in splits.values() for row in split) == sorted(row.id for row in records)
    assert sum(len({row.group for row in split}) for split in splits.values()) == len({row.group for row in records})
    assert {row.label for row in splits["train"]} == {row.label for row in records}
    assert splits == {name: split[::-1] for name, split in split_stratified(records[::-1], FRACTIONS).items()}


@pytest.mark.parametrize("large_size", [400, 700, 1600, 1900])
def test_a_very_large_group_is_trained_on_and_the_others_are_distributed(large_size):
    splits = split_stratified(
        create_records((max(index, large_size - 1), "abc"[index % 3]) for index in range(2000)), FRACTIONS
    )
    group_sizes = Counter(row.group for row in splits["train"])
    assert group_sizes[f"g{large_size - 1}"] == large_size and len(group_sizes) > (2000 - large_size) / 3
    assert len(splits["dev"]) >= min(140, (2000 - large_size) / 8)
    assert len(splits["test"]) / len(splits["dev"]) == pytest.approx(2.5, abs=0.5)


@pytest.mark.parametrize("prefix", "uvwxyz")
def test_each_class_reaches_each_split_where_an_assignment_exists(prefix):
    groups = ["ab", "ab", "ac", "bc", "c", "ab", "cd", "ad", "bd"]
    records = create_records((f"{prefix}{index}", label) for index, labels in enumerate(groups) for label in labels)
    for split in split_stratified(records, FRACTIONS).values():
        assert {row.label for row in split} == set("abcd")
