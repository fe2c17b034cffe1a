import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.records import Record
from medaug.models.distance_penalty import apply_distance_penalty
from medaug.tasks.task import Task
from medaug.text.segmentation import split_tokens


def compute_tag_probabilities(text, probabilities, context, exponent, tagging="io"):
    task = Task("spans", ("O", "rash"), tagging=tagging)
    tag_count = len(task.targets) - 1
    rows = np.array([[1 - value, *[value / tag_count] * tag_count] for value in probabilities])
    penalized = apply_distance_penalty(task, [Record("1", text, context)], rows.reshape(-1, tag_count + 1), exponent)
    return penalized[:, 1:].sum(1)


@pytest.mark.parametrize("tagging", ["io", "bio"])
@pytest.mark.parametrize(
    ("context", "distances"),
    [
        (" bb c ", [1, 0, 0, 1, 2, 3]),
        ("b c", [1, 0, 0, 1, 2, 3]),
        ("f", [5, 4, 3, 2, 1, 0]),
        ("x", [2] * 6),
        (None, [2] * 6),
    ],
)
def test_the_odds_fall_with_the_distance_from_the_quoted_context(context, distances, tagging):
    probabilities = compute_tag_probabilities("a bb c d e f", [0.5] * 6, context, 2, tagging)
    assert probabilities / (1 - probabilities) == pytest.approx([(1 + distance) ** -2 for distance in distances])


@given(st.text('aB .?"\n'), st.integers(0, 9), st.integers(0, 9), st.randoms())
def test_a_penalty_never_raises_a_tags_probability(text, start, length, rng):
    before = np.array([rng.random() for _ in split_tokens(text)])
    after = compute_tag_probabilities(text, before, text[start : start + length], 10)
    assert ((after >= 0) & (after <= before + 1e-9)).all()
