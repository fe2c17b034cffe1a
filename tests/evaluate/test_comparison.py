import numpy as np
import pytest
from scipy import stats

from medaug.evaluate.comparison import Estimate, Repeat, assign_verdicts, compare_arms, estimate_score

GROUP_COUNT = 60
ROWS = np.random.default_rng(0).normal(0.7, 0.2, (3, GROUP_COUNT))


def create_repeat(values, fold_count=1):
    """The score is the mean of one value for each group."""
    values = np.asarray(values, float)
    return Repeat(values.mean(), (values - values.mean()) / len(values), np.arange(len(values)) % fold_count)


def create_arm(values, shifts=(0, 0, 0), fold_count=1):
    return {seed: create_repeat(values + shift, fold_count) for seed, shift in enumerate(shifts, 1)}


def create_difference(z_score, run_count=3):
    return Estimate(z_score, 1.0, 0.0, 100_000, run_count, 2)


def compute_half_width(test):
    low, high = test.confidence_interval()
    return (high - low) / 2


def test_seed_noise_alone_gives_the_paired_t_over_seeds():
    reference, shifts = (0.0, 0.03, -0.02), (0.05, 0.04, 0.01)
    (difference,) = compare_arms(create_arm(ROWS[0], reference), [create_arm(ROWS[0], shifts)])
    assert difference.mean == pytest.approx(0.03)
    assert difference.compute_margin() == pytest.approx(compute_half_width(stats.ttest_rel(shifts, reference)))


def test_deterministic_models_give_the_paired_t_over_groups():
    (difference,) = compare_arms(create_arm(ROWS[0]), [create_arm(ROWS[1])])
    assert difference.run_variance == pytest.approx(0)
    assert difference.compute_margin() == pytest.approx(compute_half_width(stats.ttest_rel(ROWS[1], ROWS[0])))


def test_overlapping_folds_inflate_the_sampling_variance():
    (held_out,), (folded,) = (
        compare_arms(create_arm(ROWS[0], fold_count=count), [create_arm(ROWS[1], fold_count=count)]) for count in (1, 5)
    )
    assert folded.sampling_variance == pytest.approx(held_out.sampling_variance * 5 / 4)


def test_a_quiet_arm_takes_the_pooled_variance_and_a_noisy_arm_keeps_its_own():
    shifts = (0.0, 0.1, -0.1)
    quiet, noisy = compare_arms(create_arm(ROWS[0]), [create_arm(ROWS[0]), create_arm(ROWS[0], shifts)])
    assert noisy.run_variance == pytest.approx(np.var(shifts, ddof=1) / 3)
    assert quiet.run_variance == pytest.approx(2 / 3 * noisy.run_variance)
    assert quiet.run_degrees_of_freedom == 4


def test_a_dropped_arm_is_paired_on_its_own_seeds():
    arms = [create_arm(ROWS[0], [0.1], 3), create_arm(ROWS[0], (0.2, 0.5, 0.7), 3)]
    dropped, survivor = compare_arms(create_arm(ROWS[0], (0, 0.3, 0.5), 3), arms)
    assert (dropped.mean, survivor.mean) == pytest.approx((0.1, 0.2))
    assert (dropped.run_count, survivor.run_count, dropped.run_degrees_of_freedom) == (3, 9, 10)
    assert (dropped.variance, survivor.variance) == pytest.approx((0, 0), abs=1e-9)


def test_the_variance_parts_match_those_of_generated_studies():
    rng, estimates = np.random.default_rng(0), []
    for _ in range(200):
        values = rng.normal(0, 1, (3, 1, GROUP_COUNT)) + rng.normal(0, 1, (3, 4, GROUP_COUNT))
        values += rng.normal(0, 0.5, (3, 4, 1))
        reference, *arms = ({seed: create_repeat(row) for seed, row in enumerate(arm)} for arm in values)
        estimates += compare_arms(reference, arms)
    assert np.mean([e.sampling_variance for e in estimates]) == pytest.approx(2 / GROUP_COUNT, rel=0.05)
    expected = 2 * (0.5**2 + 1 / GROUP_COUNT) / 4
    assert 0.95 * expected < np.mean([e.run_variance for e in estimates]) < 1.35 * expected


def test_identical_arms_are_within_noise():
    differences = compare_arms(create_arm(ROWS[0]), [create_arm(ROWS[0])])
    assert differences[0].compute_margin() == pytest.approx(0) and assign_verdicts(differences) == ["within noise"]


@pytest.mark.parametrize(
    ("values", "shifts", "verdict"), [(ROWS[0], [0], "too few seeds"), ([0.5], [0] * 3, "within noise")]
)
def test_one_run_or_one_group_has_no_interval(values, shifts, verdict):
    differences = compare_arms(create_arm(np.array(values), shifts), [create_arm(np.add(values, 0.3), shifts)])
    assert differences[0].compute_margin() is None and assign_verdicts(differences) == [verdict]


def test_one_repeat_of_three_folds_has_a_verdict():
    differences = compare_arms(create_arm(ROWS[0], [0], 3), [create_arm(ROWS[1], [1], 3)])
    assert assign_verdicts(differences) == ["better"]


def test_each_part_takes_its_own_degrees_of_freedom():
    assert Estimate(0, 0.0, 1.0, 1000, 3, 2).compute_margin() == pytest.approx(4.303, abs=1e-3)
    assert Estimate(0, 1.0, 0.0, 1000, 3, 2).compute_margin() == pytest.approx(1.962, abs=1e-3)


@pytest.mark.parametrize(
    ("z_scores", "expected"),
    [
        ([2.0], ["better"]),
        ([-2.0], ["worse"]),
        ([1.9], ["within noise"]),
        ([2.0, 0, 0], ["within noise"] * 3),
        ([2.0, 2.2, 0], ["better", "better", "within noise"]),
        ([2.0, -3, 0], ["within noise", "worse", "within noise"]),
    ],
)
def test_holm_steps_down(z_scores, expected):
    assert assign_verdicts([create_difference(z_score) for z_score in z_scores]) == expected


def test_two_runs_give_no_verdict():
    assert assign_verdicts([create_difference(99, run_count=2)]) == ["too few seeds"]


def test_the_score_of_one_model_has_the_t_interval_over_groups():
    expected = ROWS[0].mean(), compute_half_width(stats.ttest_1samp(ROWS[0], 0))
    assert estimate_score(create_arm(ROWS[0], [0])) == pytest.approx(expected)


def test_a_lone_arm_has_the_prediction_interval_of_one_more_run():
    _, margin = estimate_score(create_arm(np.full(GROUP_COUNT, 0.5), (-0.01, 0, 0.01)))
    assert margin == pytest.approx(stats.t.ppf(0.975, 2) * 0.01 * np.sqrt(1 + 1 / 3))


def test_quiet_peers_do_not_lower_the_variance_of_a_noisy_arm():
    values = np.full(GROUP_COUNT, 0.5)
    _, margin = estimate_score(create_arm(values, (-0.01, 0, 0.01)), [create_arm(values)])
    assert margin == pytest.approx(stats.t.ppf(0.975, 4) * 0.01 * np.sqrt(1 + 1 / 3))


def test_a_perfect_score_takes_the_rule_of_three():
    assert estimate_score(create_arm(np.ones(GROUP_COUNT), fold_count=3)) == pytest.approx((1, 3 / GROUP_COUNT))
