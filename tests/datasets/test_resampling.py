from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medaug.core.records import Record
from medaug.datasets.resampling import draw_folds, subsample_for_folds, subsample_training_rows

LABELS = ["a"] * 6 + ["b"] * 3 + ["c"]
ROWS = [Record(str(n), f"Text {n}", label=LABELS[n % 10]) for n in range(200)]
GROUP_LABELS = st.lists(st.lists(st.sampled_from("aaabbcd"), min_size=1, max_size=8), min_size=5, max_size=20)


def create_rows(group_labels):
    return [
        Record(f"{group}.{index}", f"Text {group} {index}", label=label, group=f"g{group}")
        for group, labels in enumerate(group_labels)
        for index, label in enumerate(labels)
    ]


def get_ids(rows):
    return frozenset(row.id for row in rows)


def get_fold_ids(rows, repeat):
    return [get_ids(validation) for _, validation in draw_folds(rows, 5, repeat)]


def test_folds_are_stratified_and_depend_on_the_repeat_but_not_on_the_row_order():
    for _, validation in draw_folds(ROWS, 5, 1):
        assert Counter(row.label for row in validation) == {"a": 24, "b": 12, "c": 4}
    assert get_fold_ids(ROWS, 1) == get_fold_ids(ROWS[::-1], 1)
    assert all(len(first & second) < 20 for first in get_fold_ids(ROWS, 1) for second in get_fold_ids(ROWS, 2))


def test_folds_of_unequal_groups_are_balanced_and_drawn_anew():
    rows = create_rows([[LABELS[(size + index) % 10] for index in range(size)] for size in range(1, 31)])
    repeats = [get_fold_ids(rows, repeat) for repeat in range(5)]
    assert all(abs(len(ids) - len(rows) / 5) <= 5 for folds in repeats for ids in folds)
    assert len(set(map(frozenset, repeats))) == 5


@settings(derandomize=True, max_examples=50, deadline=None)
@given(GROUP_LABELS, st.integers(3, 5), st.integers(0, 9))
def test_folds_partition_the_groups_and_train_on_every_class_with_two_groups(group_labels, fold_count, repeat):
    rows = create_rows(group_labels)
    classes = {label for label in "abcd" if sum(label in labels for labels in group_labels) > 1}
    folds = draw_folds(rows, fold_count, repeat)
    assert sorted(row.id for _, validation in folds for row in validation) == sorted(get_ids(rows))
    for train, validation in folds:
        assert validation and len(train) + len(validation) == len(rows)
        assert {row.group for row in train}.isdisjoint(row.group for row in validation)
        assert classes <= {row.label for row in train}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(GROUP_LABELS, st.integers(1, 60), st.integers(0, 60))
def test_subsamples_are_nested_and_keep_every_class(group_labels, size, increase):
    rows = create_rows(group_labels)
    sample = subsample_training_rows(rows, size, "salt")
    assert get_ids(sample) <= get_ids(subsample_training_rows(rows[::-1], size + increase, "salt"))
    assert {row.label for row in sample} == {row.label for row in rows}


def test_a_subsample_is_stratified():
    assert Counter(row.label for row in subsample_training_rows(ROWS, 50, "salt")) == {"a": 30, "b": 15, "c": 5}


@pytest.mark.parametrize(("group_size", "expected_group_count"), [(4, 10), (100, 4)])
def test_a_subsample_divides_only_large_groups(group_size, expected_group_count):
    sample = subsample_training_rows(create_rows([["a", "b"] * (group_size // 2)] * (400 // group_size)), 40, "salt")
    assert (len(sample), len({row.group for row in sample})) == (40, expected_group_count)


def test_a_subsample_for_folds_keeps_a_group_of_a_rare_class_for_each_fold():
    sample = subsample_for_folds(create_rows([["a"]] * 1000 + [["b"]] * 6), 100, 5)
    assert Counter(row.label for row in sample) == {"a": 95, "b": 5}
