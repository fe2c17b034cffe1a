"""Decide which rows must stay in one split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from medaug.core.labels import list_record_labels
from medaug.core.records import Record
from medaug.datasets.duplicates import DisjointSets, compute_input_key
from medaug.datasets.splits import compute_digest


class Grouping(NamedTuple):
    records: list[Record]  # with the merged group in `group`
    linked_fields: tuple[str, ...]  # the fields whose duplicates are within one group
    unlinked_fields: tuple[str, ...]  # the fields whose duplicates would chain too many rows together


def list_text_fields(uses_context: bool) -> tuple[str, ...]:
    """Return the fields of a record that a model reads, in the order in which they are kept whole."""
    return ("context", "text") if uses_context else ("text",)


def count_groups_by_label(records: Sequence[Record]) -> Counter[str]:
    memberships = {(label, record.cluster) for record in records for label in list_record_labels(record)}
    return Counter(label for label, _ in memberships)


def _link_rows(records: Sequence[Record], fields: Sequence[str], text_clusters: Mapping[str, int]) -> list[int]:
    """Return a component index for each row. Rows are connected by their group and by duplicates in `fields`."""
    components = DisjointSets[int]()
    first_rows: dict[str | int, int] = {}
    for index, record in enumerate(records):
        # The fields use one key space, since the text of one pair can be the context of another.
        keys: list[str | int] = [record.cluster]
        keys += (text_clusters[getattr(record, field)] for field in fields if field == "text" or record.context)
        for key in keys:
            if (first_row := first_rows.setdefault(key, index)) != index:
                components.merge_sets(index, first_row)
    return [components.find_root(index) for index in range(len(records))]


def _measure_components(records: Sequence[Record], components: Sequence[int], split_count: int) -> tuple[int, int]:
    """Return the number of classes with a component for each split, and of rows outside the largest component."""
    pairs = zip(records, components, strict=True)
    memberships = {(label, component) for record, component in pairs for label in list_record_labels(record)}
    component_counts = Counter(label for label, _ in memberships).values()
    return sum(count >= split_count for count in component_counts), len(records) - max(Counter(components).values())


def _select_fields(
    records: Sequence[Record], fields: tuple[str, ...], text_clusters: Mapping[str, int], split_count: int
) -> tuple[tuple[str, ...], list[int]]:
    """Return as many of `fields` as leave the rows splittable, with the components under them."""
    unlinked = _link_rows(records, (), text_clusters)
    class_count, row_count = _measure_components(records, unlinked, split_count)
    rejected = []
    for subset in (subset for size in range(len(fields), 0, -1) for subset in combinations(fields, size)):
        components = _link_rows(records, subset, text_clusters)
        splittable_classes, splittable_rows = _measure_components(records, components, split_count)
        if splittable_classes == class_count and splittable_rows >= row_count / 2:
            return subset, components
        rejected.append(((splittable_classes, splittable_rows), subset, components))
    if len(set(unlinked)) < len(records):  # the user's groups take precedence over duplicates
        return (), unlinked
    return max(rejected, key=lambda candidate: candidate[0])[1:]


def merge_duplicate_groups(
    records: Sequence[Record], uses_context: bool, text_clusters: Mapping[str, int], split_count: int = 1
) -> Grouping:
    """Merge the groups of rows that share a context or a text, transitively.

    `text_clusters` is the result of `cluster_texts`. Each class needs `split_count` groups.
    """
    fields = list_text_fields(uses_context)
    linked_fields, components = _select_fields(records, fields, text_clusters, split_count)
    # Groups are named by content, so that neither the ids nor the order of the rows decide the splits.
    names: dict[int, str] = {}
    for record, component in zip(records, components, strict=True):
        context, text = compute_input_key(record, uses_context)
        if fields[0] in linked_fields:
            name = compute_digest(context or text)[:16]
        else:  # that content occurs in several components
            name = compute_digest(text if linked_fields else record.cluster)[:16]
        names[component] = min(name, names.get(component, name))
    return Grouping(
        [replace(record, group=names[component]) for record, component in zip(records, components, strict=True)],
        linked_fields,
        tuple(field for field in fields if field not in linked_fields),
    )
