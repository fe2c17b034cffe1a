import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from medaug.evaluate.stopping import MAX_SEEDS, Design, plan_design, select_survivors


@pytest.mark.parametrize(("bounds", "expected"), [([], []), ([-1], [0]), ([1, 3, 2], [1]), ([3, 0, 5, 3], [0, 2])])
def test_half_of_the_arms_survive_rounded_down(bounds, expected):
    assert select_survivors(bounds) == expected


def test_the_default_design():
    assert plan_design(30, 3) == Design(3, fold_count=3, first_seed_count=1, later_seed_count=2, size_count=1)
    assert plan_design(30, 3).run_count == 28


@seed(0)
@given(st.integers(1, 1000), st.integers(0, 12), st.integers(2, 5))
def test_a_design_fits_its_budget_or_is_the_smallest(budget, arm_count, max_fold_count):
    design = plan_design(budget, arm_count, max_fold_count)
    assert design.run_count <= budget or design == plan_design(1, arm_count, max_fold_count)
    assert design.fold_count <= max_fold_count and design.first_seed_count >= 1
    assert design.first_seed_count + design.later_seed_count <= MAX_SEEDS
