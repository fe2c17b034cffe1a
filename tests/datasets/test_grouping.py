from hypothesis import given
from hypothesis import strategies as st

from medaug.core.records import Record
from medaug.datasets.duplicates import cluster_texts
from medaug.datasets.grouping import merge_duplicate_groups


def group_records(records, uses_context):
    clusters = cluster_texts(text for record in records for text in (record.text, record.context or ""))
    return merge_duplicate_groups(records, uses_context, clusters, 3)


@given(st.lists(st.tuples(st.integers(0, 30), st.none() | st.integers(0, 30), st.sampled_from("ab")), min_size=1))
def test_groups_always_stay_whole_and_duplicates_do_unless_reported(rows):
    records = [
        Record(str(index), f"Text {text}" if index % 2 else f"text  {text}", label=label, group=group and f"g{group}")
        for index, (text, group, label) in enumerate(rows)
    ]
    grouping = group_records(records, False)
    merged = [(text, group, record.group) for (text, group, _), record in zip(rows, grouping.records, strict=True)]
    assert len({(group, name) for _, group, name in merged if group}) == len({group for _, group, _ in merged if group})
    if not grouping.unlinked_fields:
        assert len({(text, name) for text, _, name in merged}) == len({text for text, _, _ in merged})
    assert any(group for _, group, _ in rows) or grouping.linked_fields == ("text",)


def test_texts_stay_whole_where_contexts_chain_all_rows():
    records = [Record(str(n), f"Claim {n // 2}", f"Guideline {n % 2}", "ab"[n % 2]) for n in range(20)]
    grouping = group_records(records, True)
    assert (grouping.linked_fields, grouping.unlinked_fields) == (("text",), ("context",))
    assert len({record.group for record in grouping.records}) == 10


def test_a_pair_and_its_reverse_are_one_group():
    records = [
        Record(f"{n}{first}", f"Question {n}{first}", f"Question {n}{second}", "ab"[n % 2])
        for n in range(10)
        for first, second in ("xy", "yx")
    ]
    assert len({record.group for record in group_records(records, True).records}) == 10
