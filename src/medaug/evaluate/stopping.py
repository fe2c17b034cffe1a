"""Spend a fixed number of runs in rounds, dropping the least promising arms after each."""

from collections.abc import Sequence
from dataclasses import dataclass

MAX_SEEDS = 10
_FOLD_COUNTS = (5, 3)
_REPEATS_FOR_TWO_SIZES = 14


def count_survivors(arm_count: int) -> int:
    """Half, rounded down: of three arms, one with two more repeats finds a gain more often than two with one."""
    return min(arm_count, max(1, arm_count // 2))


def select_survivors(upper_bounds: Sequence[float]) -> list[int]:
    """Return the indices of the arms that go on: the half whose gain could be the largest.

    Their number is fixed in advance and the verdict counts every arm, so dropping does not raise the error rate.
    """
    ranked = sorted(range(len(upper_bounds)), key=lambda index: -upper_bounds[index])
    return sorted(ranked[: count_survivors(len(upper_bounds))])


@dataclass(frozen=True)
class Design:
    """A repeated cross-validation of a reference and `arm_count` other arms."""

    arm_count: int
    fold_count: int
    first_seed_count: int  # repeats of every arm
    later_seed_count: int  # further repeats of the reference and of the survivors
    size_count: int  # smaller training sizes of the reference, for the learning curve, with one repeat each

    @property
    def run_count(self) -> int:
        """With the delivered model."""
        first = (self.arm_count + 1) * self.first_seed_count
        later = (count_survivors(self.arm_count) + 1) * self.later_seed_count
        return self.fold_count * (first + later + self.size_count) + 1


def plan_design(run_budget: int, arm_count: int, max_fold_count: int = _FOLD_COUNTS[0]) -> Design:
    """Return the design for at most `run_budget` runs, or the smallest design if that is over the budget."""
    first_cost, later_cost = arm_count + 1, count_survivors(arm_count) + 1
    for fold_count in (min(count, max_fold_count) for count in _FOLD_COUNTS):
        repeat_budget = (run_budget - 1) // fold_count
        if repeat_budget >= first_cost + later_cost + 1:
            break
    size_count = 2 if repeat_budget >= _REPEATS_FOR_TWO_SIZES else 1
    repeat_budget -= size_count
    first = min(max(1, repeat_budget // 2 // first_cost), MAX_SEEDS // 2)
    later = min(max(0, (repeat_budget - first * first_cost) // later_cost), MAX_SEEDS - first)
    if later_cost == first_cost:  # no arm would be dropped
        first, later = first + later, 0
    return Design(arm_count, fold_count, first, later, size_count)
