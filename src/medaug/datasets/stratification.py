"""Assign groups to train, dev and test, with each class in proportion."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from medaug.core.records import Record
from medaug.datasets.splits import compute_digest, list_strata

MIN_FILL = 0.5  # a split with less than this fraction of its target size is unbalanced
_MAX_FILL = 1.5
_SLACK_ROWS = 5  # rounding to whole groups explains an excess of this size
_OUTLIER_FACTOR = 10  # a group this many times the median size must not be most of a held-out split
_SEARCH_BUDGET = 3000  # groups assigned, over all attempts after the first
_MAX_ATTEMPTS = 30

type Groups = Mapping[str, Counter[str]]
"""Row counts by group, then by label."""
type Assignment = dict[str, str]
"""The split of each group."""


def count_rows_by_group(records: Sequence[Record]) -> Groups:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        groups[record.cluster].update(list_strata(record))
    return groups


def _select_holdout(groups: Groups, fraction: float, salt: str) -> set[str]:
    """Select about `fraction` of each class in hash order, leaving at least one of its groups unselected."""
    groups_by_label: dict[str, list[str]] = defaultdict(list)
    for group in sorted(groups, key=partial(compute_digest, salt)):
        for label in groups[group]:
            groups_by_label[label].append(group)
    remaining = Counter({label: len(members) for label, members in groups_by_label.items()})
    selected: set[str] = set()
    selected_rows: Counter[str] = Counter()

    def select_group(group: str) -> None:
        selected.add(group)
        selected_rows.update(groups[group])
        remaining.subtract(groups[group].keys())

    # The rarest class has the fewest candidates, so it selects first.
    for label, members in sorted(groups_by_label.items(), key=lambda entry: (len(entry[1]), entry[0])):
        target = fraction * sum(groups[group][label] for group in members)
        for group in members:
            is_closer = selected_rows[label] + groups[group][label] / 2 <= target
            if is_closer and group not in selected and all(remaining[other] > 2 for other in groups[group]):
                select_group(group)
        if not selected_rows[label]:
            candidates = [group for group in members if all(remaining[other] > 1 for other in groups[group])]
            if candidates:
                select_group(min(candidates, key=lambda group: groups[group].total()))
    return selected


def _assign_sequentially(groups: Groups, fractions: Mapping[str, float]) -> Assignment:
    assignment = dict.fromkeys(groups, "train")
    for split, fraction in fractions.items():
        remainder = {group: counts for group, counts in groups.items() if assignment[group] == "train"}
        assignment |= dict.fromkeys(_select_holdout(remainder, fraction, split), split)
    return assignment


def compute_target_fractions(fractions: Mapping[str, float]) -> dict[str, float]:
    """Convert fractions that each apply to the remainder of the previous one into fractions of all rows."""
    targets = {"train": 1.0}
    for split, fraction in fractions.items():
        targets[split] = targets["train"] * fraction
        targets["train"] -= targets[split]
    return targets


class _Balancer:
    """Searches for a better assignment where groups are unequal in size or hold several classes."""

    def __init__(self, groups: Groups, fractions: Mapping[str, float]) -> None:
        self.groups, self.targets = groups, compute_target_fractions(fractions)
        self.sizes = {group: counts.total() for group, counts in groups.items()}
        self.median_size = sorted(self.sizes.values())[len(groups) // 2]
        self.totals: Counter[str] = Counter()
        for counts in groups.values():
            self.totals.update(counts)

    def count_rows(self, assignment: Assignment) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {split: Counter() for split in self.targets}
        for group, split in assignment.items():
            counts[split].update(self.groups[group])
        return counts

    def compute_cost(self, assignment: Assignment) -> tuple[int, int, float]:
        """Return (classes absent from train, classes absent from any split, size penalty), all 0 if balanced."""
        counts = self.count_rows(assignment)
        absent = [split for split in counts for label in self.totals if label and not counts[split][label]]
        penalties = []
        for split, fraction in self.targets.items():
            for label, total in self.totals.items():
                size, target = max(1, counts[split][label]), fraction * total
                limit = min(max(size, MIN_FILL * target - 1), _MAX_FILL * target + _SLACK_ROWS)
                penalties.append(math.log(limit / size) ** 2)
        split_sizes = {split: label_counts.total() for split, label_counts in counts.items()}
        penalties += [
            1.0
            for group, split in assignment.items()
            if split != "train" and self.sizes[group] > max(split_sizes[split] / 2, _OUTLIER_FACTOR * self.median_size)
        ]
        return absent.count("train"), len(absent), math.fsum(penalties)

    def assign_greedily(self, order: Sequence[str]) -> Assignment:
        """Give each group to the split whose chi-square distance from its target grows least."""
        filled: dict[str, Counter[str]] = {split: Counter() for split in self.targets}
        assignment = {}
        for group in order:
            # A group weighs at most as much as all others, so that train keeps some beside a very large one.
            weights = {label: min(n, self.totals[label] - n) for label, n in self.groups[group].items()}
            increases = {
                split: math.fsum(
                    n * (2 * filled[split][label] + n) / self.totals[label] for label, n in weights.items()
                )
                / fraction
                for split, fraction in self.targets.items()
            }
            assignment[group] = min(increases, key=increases.__getitem__)
            filled[assignment[group]].update(weights)
        return assignment

    def fill_absent_classes(self, assignment: Assignment) -> Assignment:
        """Move the smallest group that gives a split an absent class without removing a class from another."""
        assignment, counts = dict(assignment), self.count_rows(assignment)
        for split in self.targets:
            for label in sorted(filter(None, self.totals)):
                if counts[split][label]:
                    continue
                movable = [
                    group
                    for group, rows in self.groups.items()
                    if label in rows and all(counts[assignment[group]][other] > n for other, n in rows.items() if other)
                ]
                if movable:
                    group = min(movable, key=lambda group: (self.sizes[group], group))
                    counts[assignment[group]].subtract(self.groups[group])
                    counts[split].update(self.groups[group])
                    assignment[group] = split
        return assignment

    def iterate_candidates(self, initial: Assignment) -> Iterator[Assignment]:
        yield self.fill_absent_classes(initial)
        for attempt in range(1 + min(_MAX_ATTEMPTS, _SEARCH_BUDGET // len(self.groups))):
            order = sorted(self.groups, key=partial(compute_digest, str(attempt)))
            if attempt == 0:
                order.sort(key=self.sizes.__getitem__, reverse=True)
            yield self.fill_absent_classes(self.assign_greedily(order))

    def improve_assignment(self, initial: Assignment) -> Assignment:
        """Return `initial` unless a candidate is strictly better."""
        best, best_cost = initial, self.compute_cost(initial)
        candidates = self.iterate_candidates(initial)
        while any(best_cost) and (candidate := next(candidates, None)):
            if (cost := self.compute_cost(candidate)) < best_cost:
                best, best_cost = candidate, cost
        return best


def split_stratified(records: Sequence[Record], fractions: Mapping[str, float]) -> dict[str, list[Record]]:
    """Return train and each split of `fractions`. A fraction applies to the rows that earlier splits leave."""
    if not fractions:
        return {"train": list(records)}
    groups = count_rows_by_group(records)
    assignment = _Balancer(groups, fractions).improve_assignment(_assign_sequentially(groups, fractions))
    splits: dict[str, list[Record]] = {split: [] for split in ("train", *fractions)}
    for record in records:
        splits[assignment[record.cluster]].append(record)
    return splits
