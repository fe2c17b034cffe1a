"""What the estimates imply: the winner's optimism, the worth of labelled rows, and what would settle a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from medaug.evaluate.comparison import Estimate

_DRAW_COUNT = 20_000
_MIN_ERROR = 1e-3
_SETTLING_PROBABILITY = 0.8


def estimate_optimism(differences: Sequence[Estimate], tail: float | None) -> float:
    """Return the mean overestimate of the largest difference, given that it is chosen over the reference.

    This is a parametric bootstrap of the choice. With `tail`, an arm is chosen only if it is significant at that level.
    """
    means, errors = np.array([(d.mean, math.sqrt(d.variance)) for d in differences]).T
    margins = [difference.compute_margin(tail) if tail else 0.0 for difference in differences]
    thresholds = np.array([math.inf if margin is None else margin for margin in margins])
    draws = np.random.default_rng(0).standard_normal((_DRAW_COUNT, len(means) + 1))
    noise = errors * (draws[:, 1:] - draws[:, :1]) / math.sqrt(2)  # all differences share the reference's noise
    eligible = np.where(means + noise > thresholds, means + noise, -np.inf)
    has_winner = np.isfinite(eligible).any(1)
    return float(noise[has_winner, eligible[has_winner].argmax(1)].mean()) if has_winner.any() else 0.0


@dataclass(frozen=True)
class LearningCurve:
    """A power law: the error, 1 - score, is proportional to the number of rows to the power of -`exponent`."""

    score: float  # at the largest size
    exponent: float

    @classmethod
    def fit(cls, points: Sequence[tuple[int, float]]) -> LearningCurve | None:
        """`points` are sizes and scores in ascending size. Return None unless the score rises with the size."""
        if len({size for size, _ in points}) < 2:
            return None
        sizes, scores = np.array(points).T
        slope = np.polyfit(np.log(sizes), np.log(np.maximum(1 - scores, _MIN_ERROR)), 1)[0]
        return cls(float(scores[-1]), -float(slope)) if slope < -1e-9 else None

    def predict_gain(self, size_factor: float) -> float:
        return (1 - self.score) * (1 - size_factor**-self.exponent)

    def find_size_factor(self, gain: float) -> float:
        """Return the multiple of the labelled rows that would give the same gain."""
        error_ratio = 1 - gain / max(1 - self.score, _MIN_ERROR)
        return math.exp(min(-math.log(error_ratio) / self.exponent, 50)) if error_ratio > 0 else math.inf


class Requirement(NamedTuple):
    """Multiples of the present study, either of which would settle it."""

    row_factor: float
    seed_factor: float  # infinite where the sample of rows alone leaves it open


def estimate_requirement(difference: Estimate, useful_gain: float, tail: float) -> Requirement:
    """Return what would probably make the difference significant at `tail`, or bound it below `useful_gain`.

    More data moves the mean as well as shrinking the margins: its change has the variance that the data removes.
    """
    strict_margin, margin = difference.compute_margin(tail), difference.compute_margin()
    if not (strict_margin and margin):  # no variance is left to reduce
        return Requirement(1.0, 1.0)
    shrinkages = np.geomspace(0.999, 1e-3, 1000)  # of the margins
    mean_sd = np.sqrt(difference.variance * (1 - shrinkages**2))
    open_means = np.array([useful_gain - shrinkages * margin, shrinkages * strict_margin])
    below_low, below_high = ndtr((open_means - difference.mean) / mean_sd)
    shrinkage = float(shrinkages[below_high - below_low <= 1 - _SETTLING_PROBABILITY].max(initial=shrinkages[-1]))
    variance = shrinkage**2 * difference.variance
    allowance = variance - difference.sampling_variance
    return Requirement(shrinkage**-2, difference.run_variance / allowance if allowance > 0 else math.inf)
