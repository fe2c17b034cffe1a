"""Simulated studies whose true gain is known."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from medaug.evaluate.comparison import Repeat
from medaug.evaluate.counts import CountMatrix
from medaug.evaluate.stopping import Design

from .procedure import TARGET_POWER, Outcome, Rates, compute_power, compute_rates, run_study

GROUP_COUNT = 100
ITEMS_PER_CLASS = 10  # in each group, for each of two classes
TRUE_GAIN = 0.35  # on the logit scale
_LOGIT_MEAN, _LOGIT_SD = 0.8, 0.7  # of a correct prediction, over groups
_GAIN_RANGE = (0.15, 4.0)  # on the logit scale
_BISECTION_STEPS = 6
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(30)


class NoiseModel(NamedTuple):
    """Standard deviations of the logit of a correct prediction."""

    seed_sd: float  # drawn for each run
    group_sd: float  # of the interaction between a method and a group
    only_last_arm: bool = False  # whether the other arms, and the reference, are free of seed noise


NOISE_MODELS = {
    "items only": NoiseModel(0.0, 0.0),
    "seeds": NoiseModel(0.3, 0.0),
    "posts": NoiseModel(0.0, 0.8),
    "seeds and posts": NoiseModel(0.1, 0.5),
    "seeds, in one method": NoiseModel(0.3, 0.0, only_last_arm=True),
}


def _compute_true_score(shift: float, noise_sd: float) -> float:
    """Return F1 on infinitely many groups. The classes are symmetric, so it equals the accuracy."""
    logits = _LOGIT_MEAN + shift + math.hypot(_LOGIT_SD, noise_sd) * _NODES
    return float(np.average(expit(logits), weights=_WEIGHTS))


@dataclass(frozen=True)
class Scenario:
    design: Design  # one fold stands for a held-out split
    noise: NoiseModel
    gain: float = TRUE_GAIN  # of the last arm; the other arms have none
    group_count: int = GROUP_COUNT
    items_per_class: int = ITEMS_PER_CLASS

    def _get_seed_sd(self, arm_index: int) -> float:
        return 0.0 if self.noise.only_last_arm and arm_index < self.design.arm_count else self.noise.seed_sd

    def compute_true_gain(self) -> float:
        reference_sd, arm_sd = (
            math.hypot(self._get_seed_sd(index), self.noise.group_sd) for index in (0, self.design.arm_count)
        )
        return _compute_true_score(self.gain, arm_sd) - _compute_true_score(0, reference_sd)

    def _find_null_gain(self) -> float:
        """Noise on the logit lowers the mean score, so an arm with more of it needs a small offset to be no worse."""
        if not self.noise.only_last_arm:
            return 0.0
        return float(brentq(lambda gain: replace(self, gain=gain).compute_true_gain(), -1, 1))

    def _simulate_study(self, rng: np.random.Generator) -> Outcome:
        design, gold = self.design, np.full(self.group_count, self.items_per_class)
        logits = rng.normal(_LOGIT_MEAN, _LOGIT_SD, self.group_count)
        arm_logits = logits + rng.normal(0, self.noise.group_sd, (design.arm_count + 1, self.group_count))
        arm_logits[-1] += self.gain
        seed_count = design.first_seed_count + design.later_seed_count
        folds = [rng.permutation(self.group_count) % design.fold_count for _ in range(seed_count)]

        def create_repeat(arm_index: int, seed: int) -> Repeat:
            run_effects = rng.normal(0, self._get_seed_sd(arm_index), design.fold_count)
            accuracy = expit(arm_logits[arm_index] + run_effects[folds[seed - 1]])
            correct_a, correct_b = rng.binomial(self.items_per_class, accuracy, (2, self.group_count))
            counts = {"right:a": correct_a, "answered:a": gold + correct_a - correct_b, "gold:a": gold}
            counts |= {"right:b": correct_b, "answered:b": gold + correct_b - correct_a, "gold:b": gold}
            rows = {name: row.tolist() for name, row in counts.items()}
            matrix = CountMatrix("sentences", ("a", "b"), [""] * self.group_count, rows)
            return Repeat.from_matrix(matrix, folds[seed - 1], "f1")

        return run_study(design, create_repeat)

    def simulate_studies(self, study_count: int) -> list[Outcome]:
        return [self._simulate_study(np.random.default_rng([0, index])) for index in range(study_count)]

    def _covers_delivered_score(self, outcome: Outcome, rng: np.random.Generator) -> bool:
        arm_index, mean, margin = outcome.estimate_delivered_score()
        shift = rng.normal(self.gain if arm_index == self.design.arm_count else 0, self._get_seed_sd(arm_index))
        return abs(mean - _compute_true_score(shift, self.noise.group_sd)) <= margin

    def measure_rates(self, study_count: int) -> Rates:
        outcomes, rng = self.simulate_studies(study_count), np.random.default_rng(1)
        covered = [self._covers_delivered_score(outcome, rng) for outcome in outcomes]
        null_outcomes = replace(self, gain=self._find_null_gain()).simulate_studies(study_count)
        return compute_rates(outcomes, null_outcomes, self.compute_true_gain(), covered)

    def find_smallest_gain(self, study_count: int) -> float:
        """Return the true gain in F1 that is found at TARGET_POWER, by geometric bisection."""
        low, high = _GAIN_RANGE
        for _ in range(_BISECTION_STEPS):
            middle = math.sqrt(low * high)
            if compute_power(replace(self, gain=middle).simulate_studies(study_count)) >= TARGET_POWER:
                high = middle
            else:
                low = middle
        return replace(self, gain=math.sqrt(low * high)).compute_true_gain()
