import numpy as np
import pytest

from medaug.core.records import Record
from medaug.evaluate.counts import CountMatrix, compute_scores, count_outcomes, linearize_metric, merge_matrices
from medaug.tasks.base import get_scorer
from medaug.tasks.predictions import Prediction

_RNG = np.random.default_rng(0)
GOLD = [Record(str(n), "text", label="aabc"[n % 4], group=f"g{n // 3:03}") for n in range(300)]
PREDICTED = {row.id: row.label if _RNG.random() < 0.6 else str(_RNG.choice(list("abc"))) for row in GOLD}


def create_matrix(rows):
    predictions = {row.id: Prediction(row.id, PREDICTED[row.id]) for row in rows}
    return count_outcomes(rows, predictions, get_scorer("sentences"), ("a", "b", "c"))


def test_the_linearisation_matches_a_bootstrap_of_groups():
    matrix, scores = create_matrix(GOLD), []
    for weights in np.random.default_rng(1).multinomial(100, [0.01] * 100, 1000):
        totals = {name: [int(weights @ counts)] for name, counts in matrix.counts.items()}
        scores.append(compute_scores(CountMatrix(matrix.kind, matrix.labels, ["all"], totals))["f1"])
    score, influences = linearize_metric(matrix, "f1")
    assert score == pytest.approx(compute_scores(matrix)["f1"]) and influences.sum() == pytest.approx(0, abs=1e-6)
    assert np.linalg.norm(influences) == pytest.approx(np.std(scores), rel=0.07)


def test_merged_folds_equal_the_whole():
    folds = [create_matrix([row for row in GOLD if int(row.id) // 3 % 4 == fold]) for fold in range(4)]
    matrix, fold_indices = merge_matrices(folds)
    assert matrix == create_matrix(GOLD) and fold_indices.tolist() == [0, 1, 2, 3] * 25
