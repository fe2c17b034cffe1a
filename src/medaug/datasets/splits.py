"""Splitters. They keep a group whole, and depend on neither a seed nor the order of the rows."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence

from medaug.core.labels import list_record_labels
from medaug.core.records import Record

type Partition = tuple[list[Record], list[Record]]


def compute_digest(*parts: str) -> str:
    return hashlib.sha256(":".join(parts).encode()).hexdigest()


def list_strata(record: Record) -> Collection[str]:
    """Return the distinct labels of `record`. Rows without a span form the stratum ""."""
    return set(list_record_labels(record)) or ("",)


def partition_records(records: Sequence[Record], held_out_groups: set[str]) -> Partition:
    return (
        [record for record in records if record.cluster not in held_out_groups],
        [record for record in records if record.cluster in held_out_groups],
    )


def split_holdout(records: Sequence[Record], fraction: float, salt: str) -> Partition:
    """Return (remainder, holdout), holding out `fraction` of the groups by a hash of their names."""
    groups = sorted({record.cluster for record in records}, key=lambda group: compute_digest(salt, group))
    return partition_records(records, set(groups[: max(1, round(fraction * len(groups))) if fraction else 0]))


def assign_folds(records: Sequence[Record], fold_count: int) -> list[Partition]:
    """Return `fold_count` (train, validation) pairs, assigning groups round-robin in ascending label frequency."""
    memberships = {(record.cluster, label) for record in records for label in list_strata(record)}
    group_counts = Counter(label for _, label in memberships)
    ranked = sorted(memberships, key=lambda pair: (group_counts[pair[1]], pair[1], compute_digest("fold", pair[0])))
    groups = list(dict.fromkeys(group for group, _ in ranked))
    return [partition_records(records, set(groups[fold::fold_count])) for fold in range(fold_count)]
