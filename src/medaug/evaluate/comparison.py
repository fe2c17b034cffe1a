"""Compare arms with a reference, allowing for the noise of training and for the sample of scored rows.

An arm has one score for each seed. Under cross-validation, a seed is a repeat: one run for each fold, with the
out-of-fold predictions pooled. Each score is linearised in the groups' weights, and the variance of a difference is:

- a sampling part, from how consistently the groups favour one arm. Repeats score the same rows again, so it does not
  shrink with them. Overlapping training folds inflate it by k / (k - 1), the limit of Nadeau and Bengio's correction.
- a run part, from the variation between runs, pooled over all arms but never below the compared pair's. It shrinks
  with every repeat.

Each part takes Student's t for its own degrees of freedom (Banerjee, 1961). Satterthwaite's approximation gives
narrower intervals, which miss too often with few runs.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from medaug.evaluate.counts import CountMatrix, linearize_metric
from medaug.tasks.base import Values

ALPHA = 0.05
MIN_RUNS_FOR_VERDICT = 3
_DEMEANING_STEPS = 20
_ZERO_VARIANCE = 1e-12

type Verdict = Literal["better", "worse", "within noise", "too few seeds"]


@dataclass(frozen=True)
class Repeat:
    """One arm under one seed. The arrays have an entry for each group, in the same order for all arms."""

    score: float
    influences: Values  # the derivative of the score by the group's weight
    fold_indices: NDArray[np.int64]

    @classmethod
    def from_matrix(cls, matrix: CountMatrix, fold_indices: NDArray[np.int64], metric: str) -> Repeat:
        """The arguments are what `merge_matrices` returns. A held-out split is a single fold."""
        return cls(*linearize_metric(matrix, metric), fold_indices)

    @property
    def fold_count(self) -> int:
        return int(self.fold_indices.max()) + 1

    def split_score(self) -> Values:
        """Return each run's contribution. They sum to the score."""
        return np.bincount(self.fold_indices, self.influences) + self.score / self.fold_count


type Arm = Mapping[int, Repeat]
"""By seed."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    sampling_variance: float
    run_variance: float
    group_count: int
    run_count: int
    run_degrees_of_freedom: int

    @property
    def variance(self) -> float:
        return self.sampling_variance + self.run_variance

    def compute_margin(self, tail: float = ALPHA / 2) -> float | None:
        """Return the distance to a bound that fails with probability `tail`, or None if one run cannot give one."""
        if self.run_degrees_of_freedom < 1 or self.run_count < 2 or self.group_count < 2:
            return None
        run_t, group_t = stdtrit([self.run_degrees_of_freedom, self.group_count - 1], 1 - tail)
        return math.sqrt(run_t**2 * self.run_variance + group_t**2 * self.sampling_variance)


class _Noise(NamedTuple):
    """Variances of one seed's score."""

    run_variance: float  # of effects on a whole run
    row_variance: float  # of effects on single groups that change with the seed
    degrees_of_freedom: int  # of run_variance


def _sum_squared_residuals(values: Values, axes: Sequence[int]) -> float:
    """Fit additively by removing the means along `axes`. NaN marks a run that an arm did not make."""
    is_present = np.isfinite(values)
    residuals = np.where(is_present, values, 0.0)
    counts = {axis: is_present.sum(axis, keepdims=True) for axis in axes}
    for _ in range(1 if is_present.all() or len(axes) < 2 else _DEMEANING_STEPS):
        for axis in axes:
            residuals -= is_present * (residuals.sum(axis, keepdims=True) / counts[axis])
    return float(np.square(residuals).sum())


def _pool_noise(arms: Sequence[Arm], *, paired: bool) -> _Noise:
    """With `paired`, leave out what all arms share in one fold of one seed, since it cancels in a difference."""
    seeds, first = sorted({seed for arm in arms for seed in arm}), next(iter(arms[0].values()))
    fold_count, missing = first.fold_count, np.full(len(first.influences), np.nan)
    influences = np.array([[arm[seed].influences if seed in arm else missing for seed in seeds] for arm in arms])
    runs = np.array(
        [np.hstack([arm[s].split_score() if s in arm else missing[:fold_count] for s in seeds]) for arm in arms]
    )
    repeat_count, arm_axes = sum(map(len, arms)), (0,) if paired else ()
    degrees = repeat_count * fold_count - len(arms) - (runs.shape[1] - 1 if paired else 0)
    if degrees < 1:
        return _Noise(0.0, 0.0, 0)
    # Rows explain the variation between a repeat's folds, and, where they vary with the seed, that between repeats.
    within_repeats = _sum_squared_residuals(influences, arm_axes)
    between_repeats = _sum_squared_residuals(influences, (*arm_axes, 1))
    explained = ((fold_count - 1) * within_repeats + between_repeats) / fold_count
    excess = max(0.0, _sum_squared_residuals(runs, (*arm_axes, 1)) - explained)
    repeat_degrees = repeat_count - len(arms) - (len(seeds) - 1 if paired else 0)
    return _Noise(fold_count * excess / degrees, between_repeats / repeat_degrees if repeat_degrees > 0 else 0, degrees)


def _estimate_noise(arms: Sequence[Arm], pooled: _Noise, *, paired: bool) -> _Noise:
    """Return `pooled`, but not below the run variance of `arms`, which may be noisier than the other pooled arms."""
    return pooled._replace(run_variance=max(pooled.run_variance, _pool_noise(arms, paired=paired).run_variance))


def _create_estimate(scores: Values, influences: Values, fold_count: int, noise: _Noise) -> Estimate:
    """`influences` has the shape [seeds, groups]."""
    seed_count, group_count = influences.shape
    correction = group_count / max(group_count - 1, 1)
    total = float(np.square(influences.mean(0)).sum()) * correction
    row_variance = float(influences.var(0, ddof=1).sum()) if seed_count > 1 else noise.row_variance
    row_variance = min(total, correction * row_variance / seed_count)
    overlap = fold_count / (fold_count - 1) if fold_count > 1 else 1.0
    return Estimate(
        mean=float(scores.mean()),
        sampling_variance=overlap * (total - row_variance),
        run_variance=row_variance + noise.run_variance / seed_count,
        group_count=group_count,
        run_count=seed_count * fold_count,
        run_degrees_of_freedom=noise.degrees_of_freedom,
    )


def _compare_arm(reference: Arm, arm: Arm, pooled: _Noise) -> Estimate:
    noise = _estimate_noise([reference, arm], pooled, paired=True)
    return _create_estimate(
        np.array([repeat.score - reference[seed].score for seed, repeat in arm.items()]),
        np.array([repeat.influences - reference[seed].influences for seed, repeat in arm.items()]),
        next(iter(arm.values())).fold_count,
        _Noise(2 * noise.run_variance, 2 * noise.row_variance, noise.degrees_of_freedom),
    )


def compare_arms(reference: Arm, arms: Sequence[Arm]) -> list[Estimate]:
    """Return each arm's difference from `reference`, paired by seed and by group. The reference has all their seeds."""
    pooled = _pool_noise([reference, *arms], paired=True)
    return [_compare_arm(reference, arm, pooled) for arm in arms]


def estimate_score(arm: Arm, other_arms: Sequence[Arm] = ()) -> tuple[float, float]:
    """Return the score to expect of a model of `arm` on new rows, and the margin of its 95% interval.

    An arm of one run stands for that very model. Otherwise it is one more run; `other_arms` help to estimate its noise.
    """
    repeats = list(arm.values())
    scores, influences = np.array([r.score for r in repeats]), np.array([r.influences for r in repeats])
    fold_count, group_count = repeats[0].fold_count, influences.shape[1]
    peers = other_arms if len(repeats) * fold_count > 1 else ()
    noise = _estimate_noise([arm], _pool_noise([arm, *peers], paired=False), paired=False)
    estimate = _create_estimate(scores, influences, fold_count, noise)
    if group_count < 2 or estimate.variance < _ZERO_VARIANCE:  # such as no errors at all: the rule of three
        return estimate.mean, min(1.0, 3 / group_count)
    model_variance = fold_count * noise.run_variance  # a repeat averages fold_count runs
    margin = replace(estimate, run_variance=estimate.run_variance + model_variance).compute_margin()
    return estimate.mean, margin or float(stdtrit(group_count - 1, 1 - ALPHA / 2)) * math.sqrt(estimate.variance)


def compute_tail(comparison_count: int) -> float:
    """Return the one-sided level of the strictest test. A verdict never contradicts the 95% interval beside it."""
    return ALPHA / max(2, comparison_count)


def assign_verdicts(differences: Sequence[Estimate]) -> list[Verdict]:
    """Holm's procedure keeps the chance of any false `better` under ALPHA, and likewise of any false `worse`."""
    verdicts: list[Verdict] = [
        "within noise" if difference.run_count >= MIN_RUNS_FOR_VERDICT else "too few seeds"
        for difference in differences
    ]
    testable = [index for index, verdict in enumerate(verdicts) if verdict == "within noise"]
    directions: tuple[tuple[int, Verdict], ...] = ((1, "better"), (-1, "worse"))
    for sign, verdict in directions:
        remaining = set(testable)
        while True:
            margins = {index: differences[index].compute_margin(compute_tail(len(remaining))) for index in remaining}
            rejected = {i for i, m in margins.items() if m is not None and sign * differences[i].mean > m + 1e-9}
            if not rejected:
                break
            remaining -= rejected
            for index in rejected:
                verdicts[index] = verdict
    return verdicts
