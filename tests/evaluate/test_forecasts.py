import math

import numpy as np
import pytest

from medaug.evaluate.comparison import Estimate
from medaug.evaluate.forecasts import LearningCurve, estimate_optimism, estimate_requirement


def create_difference(mean, sampling_variance=1.0, run_variance=0.0):
    return Estimate(mean, sampling_variance, run_variance, 100_000, 9, 100_000)


@pytest.mark.parametrize(
    ("mean", "tail", "expected"), [(0, None, math.sqrt(2 / math.pi)), (0, 0.025, 2.338), (10, 0.025, 0)]
)
def test_the_optimism_of_one_arm_is_the_mean_of_a_truncated_normal(mean, tail, expected):
    assert estimate_optimism([create_difference(mean)], tail) == pytest.approx(expected, abs=0.04)


def test_the_optimism_of_two_clear_winners_is_their_expected_maximum():
    assert estimate_optimism([create_difference(10)] * 2, 0.025) == pytest.approx(0.399, abs=0.03)


def test_a_certain_winner_has_no_optimism():
    assert estimate_optimism([create_difference(10, 0.0), create_difference(0)], 0.025) == 0


@pytest.mark.parametrize("mean", [-0.9, 0.5, 1.9])
def test_the_required_rows_settle_four_of_five_studies(mean):
    row_factor, seed_factor = estimate_requirement(create_difference(mean), 1, 0.025)
    rng = np.random.default_rng(0)
    new_means = rng.normal(rng.normal(mean, 1, 20_000), (row_factor - 1) ** -0.5)
    means, margin = (mean + (row_factor - 1) * new_means) / row_factor, 1.96 / math.sqrt(row_factor)
    assert np.mean((means > margin) | (means + margin < 1)) == pytest.approx(0.8, abs=0.015)
    assert seed_factor == math.inf


def test_seeds_replace_rows_if_all_noise_is_from_runs():
    row_factor, seed_factor = estimate_requirement(create_difference(0, 0.0, 1.0), 1, 0.025)
    assert seed_factor == pytest.approx(row_factor)


def test_no_variance_requires_nothing_more():
    assert estimate_requirement(create_difference(0, 0.0), 1, 0.025) == (1, 1)


def test_a_power_law_is_recovered():
    curve = LearningCurve.fit([(100, 0.6), (400, 0.8), (1600, 0.9)])
    assert (curve.exponent, curve.predict_gain(4), curve.find_size_factor(0.05)) == pytest.approx((0.5, 0.05, 4))
    assert curve.find_size_factor(0.2) == math.inf


@pytest.mark.parametrize("points", [[(100, 0.5)], [(100, 0.5), (100, 0.6)], [(100, 0.6), (200, 0.5)], [(1, 1), (2, 1)]])
def test_a_score_that_does_not_rise_has_no_curve(points):
    assert LearningCurve.fit(points) is None
