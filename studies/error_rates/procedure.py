"""Run one study as the workflow does, on repeats from any source."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from medaug.evaluate.comparison import (
    Estimate,
    Repeat,
    Verdict,
    assign_verdicts,
    compare_arms,
    compute_tail,
    estimate_score,
)
from medaug.evaluate.forecasts import estimate_optimism
from medaug.evaluate.stopping import Design, select_survivors

TARGET_POWER = 0.8

type RepeatSource = Callable[[int, int], Repeat]
"""Returns the repeat of an arm index and a seed. Arm 0 is the reference; a true gain belongs to the last arm."""


class Outcome(NamedTuple):
    arms: list[dict[int, Repeat]]  # the reference first
    differences: list[Estimate]
    verdicts: list[Verdict]

    def list_upper_bounds(self) -> list[float]:
        return _list_upper_bounds(self.differences)

    def estimate_delivered_score(self) -> tuple[int, float, float]:
        """Return the index of the delivered arm, its expected score and the margin, as the report computes them."""
        reference, *arms = self.arms
        winners = [index for index, verdict in enumerate(self.verdicts) if verdict == "better"]
        if not winners:
            return 0, *estimate_score(reference, arms)
        winner = max(winners, key=lambda index: self.differences[index].mean)
        mean, margin = estimate_score(arms[winner], [reference])
        return winner + 1, mean - estimate_optimism(self.differences, compute_tail(len(arms))), margin


class Rates(NamedTuple):
    """Fractions of studies, and scores from 0 to 1."""

    true_gain: float
    gain_found: float
    false_better: float  # any arm, in tables without a gain
    bound_too_low: float  # the table's highest upper bound is under the true gain
    score_covered: float
    null_bound: float  # the median of a table's highest upper bound, in tables without a gain


def _list_upper_bounds(differences: Sequence[Estimate]) -> list[float]:
    return [difference.mean + (difference.compute_margin() or 0) for difference in differences]


def run_study(design: Design, create_repeat: RepeatSource) -> Outcome:
    first_seeds = range(1, design.first_seed_count + 1)
    arms = [{seed: create_repeat(index, seed) for seed in first_seeds} for index in range(design.arm_count + 1)]
    differences = compare_arms(arms[0], arms[1:])
    if later_seeds := range(first_seeds.stop, first_seeds.stop + design.later_seed_count):
        for index in (0, *(survivor + 1 for survivor in select_survivors(_list_upper_bounds(differences)))):
            arms[index] |= {seed: create_repeat(index, seed) for seed in later_seeds}
        differences = compare_arms(arms[0], arms[1:])
    return Outcome(arms, differences, assign_verdicts(differences))


def compute_power(outcomes: Sequence[Outcome]) -> float:
    return float(np.mean([outcome.verdicts[-1] == "better" for outcome in outcomes]))


def compute_false_better_rate(null_outcomes: Sequence[Outcome]) -> float:
    return float(np.mean(["better" in outcome.verdicts for outcome in null_outcomes]))


def compute_rates(
    outcomes: Sequence[Outcome], null_outcomes: Sequence[Outcome], true_gain: float, score_covered: Sequence[bool]
) -> Rates:
    return Rates(
        true_gain,
        compute_power(outcomes),
        compute_false_better_rate(null_outcomes),
        float(np.mean([max(outcome.list_upper_bounds()) < true_gain for outcome in outcomes])),
        float(np.mean(score_covered)),
        float(np.median([max(outcome.list_upper_bounds()) for outcome in null_outcomes])),
    )
