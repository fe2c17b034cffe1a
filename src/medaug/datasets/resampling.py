"""Repeated folds and nested subsamples. They depend on the content and a salt, not on the order of the rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from medaug.core.records import Record
from medaug.datasets.splits import Partition, compute_digest, list_strata, partition_records
from medaug.datasets.stratification import Groups, count_rows_by_group

_MAX_ATTEMPTS = 30
_SMALL_GROUP_FRACTION = 0.1  # of all rows
_SMALL_GROUP_LIMITS = (3, 50)  # in rows
_MIN_GROUPS_PER_SAMPLE = 20


def _assign_greedily(groups: Groups, sizes: Counter[str], fold_count: int, salt: str) -> dict[str, int]:
    """Give each group to the fold that has least of its classes and fewest rows."""
    totals: Counter[str] = Counter()
    for counts in groups.values():
        totals.update(counts)
    remaining = Counter(label for counts in groups.values() for label in counts)
    # Large groups go first, so that small ones can balance them. Sizes are binned, so that the salt changes the order.
    order = sorted(
        groups,
        key=lambda group: (
            -sizes[group].bit_length(),
            min((remaining[label], label) for label in groups[group]),
            compute_digest(salt, group),
        ),
    )
    filled: list[Counter[str]] = [Counter() for _ in range(fold_count)]
    row_counts, row_weight, assignment = [0] * fold_count, len(totals) / sizes.total(), {}
    for group in order:
        counts, costs = groups[group], []
        remaining.subtract(counts.keys())
        for fold, fold_counts in enumerate(filled):
            # A class that is wholly in one fold would be absent from that fold's training rows.
            confines_class = any(label and 0 < fold_counts[label] == totals[label] - n for label, n in counts.items())
            class_cost = math.fsum(n * fold_counts[label] / totals[label] for label, n in counts.items())
            costs.append((confines_class, class_cost + row_weight * sizes[group] * row_counts[fold]))
        assignment[group] = fold = costs.index(min(costs))
        filled[fold].update(counts)
        row_counts[fold] += sizes[group]
    return assignment


def draw_folds(records: Sequence[Record], fold_count: int, repeat: int) -> list[Partition]:
    """Return `fold_count` grouped and stratified (train, validation) pairs, drawn from the seed `repeat`."""
    groups, sizes = count_rows_by_group(records), Counter(record.cluster for record in records)
    for attempt in range(_MAX_ATTEMPTS):
        assignment = _assign_greedily(groups, sizes, fold_count, f"repeat{repeat}:{attempt}")
        memberships = {(label, fold) for group, fold in assignment.items() for label in groups[group] if label}
        if 1 not in Counter(label for label, _ in memberships).values():
            break
    return [
        partition_records(records, {group for group in groups if assignment[group] == fold})
        for fold in range(fold_count)
    ]


def _order_units(units: Sequence[Sequence[Record]], min_group_count: int) -> tuple[list[int], int]:
    """Return unit indices in an order whose prefixes are stratified, and the shortest prefix with every class."""
    labels = [{label for record in unit for label in list_strata(record)} for unit in units]
    unit_counts = Counter(label for unit_labels in labels for label in unit_labels)
    strata = [min(unit_labels, key=lambda label: (unit_counts[label], label)) for unit_labels in labels]
    row_counts: Counter[str] = Counter()
    midpoints = []
    for unit, stratum in zip(units, strata, strict=True):
        midpoints.append(row_counts[stratum] + len(unit) / 2)
        row_counts[stratum] += len(unit)
    order = sorted(range(len(units)), key=lambda index: midpoints[index] / row_counts[strata[index]])
    required, groups_by_label = [], defaultdict[str, set[str]](set)
    for index in order:
        group = units[index][0].cluster
        covered = [groups_by_label[label] for label in labels[index] if label]
        if any(len(groups) < min_group_count and group not in groups for groups in covered):
            required.append(index)
            for groups in covered:
                groups.add(group)
    return list(dict.fromkeys(required + order)), len(required)


def _select_rows(
    records: Sequence[Record], row_count: int, salt: str, max_group_size: int, min_group_count: int
) -> list[Record]:
    """Groups of over `max_group_size` rows are sampled by row. A class keeps `min_group_count` groups, if it can."""
    if row_count >= len(records):
        return list(records)
    sizes = Counter(record.cluster for record in records)
    units_by_digest = defaultdict(list)
    for record in records:
        content = (record.context or "", record.text) if sizes[record.cluster] > max_group_size else ()
        units_by_digest[compute_digest(salt, record.cluster, *content)].append(record)
    units = [units_by_digest[digest] for digest in sorted(units_by_digest)]
    order, required_count = _order_units(units, min_group_count)
    selected_ids: set[str] = set()
    for rank, index in enumerate(order):
        if rank >= required_count and len(selected_ids) + len(units[index]) / 2 > row_count:
            break
        selected_ids.update(record.id for record in units[index])
    return [record for record in records if record.id in selected_ids]


def _compute_small_group_size(records: Sequence[Record]) -> int:
    low, high = _SMALL_GROUP_LIMITS
    return min(max(low, int(_SMALL_GROUP_FRACTION * len(records))), high)


def subsample_training_rows(records: Sequence[Record], row_count: int, salt: str) -> list[Record]:
    """Return about `row_count` rows with every class. Under one `salt`, a smaller sample is a subset of a larger."""
    return _select_rows(records, row_count, salt, _compute_small_group_size(records), 1)


def subsample_for_folds(records: Sequence[Record], row_count: int, fold_count: int) -> list[Record]:
    """Return a fixed sample of about `row_count` rows, in which each class keeps a group for each fold."""
    max_group_size = max(_compute_small_group_size(records), row_count // _MIN_GROUPS_PER_SAMPLE)
    return _select_rows(records, row_count, "max_rows", max_group_size, fold_count)
