from hypothesis import given
from hypothesis import strategies as st

from medaug.core.records import Record
from medaug.datasets.splits import assign_folds


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), unique_by=lambda row: row[0]), st.integers(2, 5))
def test_folds_hold_each_group_once_and_balance_each_class(groups, fold_count):
    records = [Record(f"{group}{row}", "", label=label, group=f"g{group}") for group, label in groups for row in "xy"]
    folds = assign_folds(records, fold_count)
    assert sorted(row.id for _, validation in folds for row in validation) == sorted(row.id for row in records)
    for train, validation in folds:
        assert len(train) + len(validation) == len(records)
        assert {row.group for row in train}.isdisjoint(row.group for row in validation)
    for label in "abc":
        sizes = [sum(row.label == label for row in validation) for _, validation in folds]
        assert max(sizes) - min(sizes) <= 2
    assert [fold[1] for fold in folds] == [fold[1][::-1] for fold in assign_folds(records[::-1], fold_count)]
