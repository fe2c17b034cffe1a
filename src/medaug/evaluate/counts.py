"""Outcome counts by group. Every score and its variance is computed from these."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.tasks.base import Confusion, Scorer, Values, get_scorer
from medaug.tasks.predictions import Prediction

_RELATIVE_STEP = 1e-7


class CountMatrix(msgspec.Struct):
    kind: str  # the scorer's name
    labels: tuple[str, ...]
    groups: list[str]
    counts: dict[str, list[int]]  # by outcome, one count for each group
    confusion: list[tuple[str, str, int]] = []  # gold label, predicted label and frequency, over all groups


def count_outcomes(
    gold: Sequence[Record], predictions: Mapping[str, Prediction], scorer: Scorer, labels: Sequence[str] = ()
) -> CountMatrix:
    by_id = {record.id: record for record in gold}
    if not gold:
        raise InputError("the gold data has no rows")
    if extra := [key for key in predictions if key not in by_id]:
        raise InputError(f"{len(extra)} prediction(s) have no gold row, the first being '{extra[0]}'")
    if unlabelled := [record.id for record in gold if not record.labelled]:
        raise InputError(f"the gold row '{unlabelled[0]}' has no label")
    predictions, labels = scorer.align_predictions(gold, predictions, labels)
    by_group: dict[str, Counter[str]] = defaultdict(Counter)
    confusion: Confusion = Counter()
    for record in gold:
        confusion.update(scorer.count_outcomes(record, by_id, predictions, by_group[record.cluster]))
    groups, names = sorted(by_group), sorted({name for counts in by_group.values() for name in counts})
    rows = {name: [by_group[group][name] for group in groups] for name in names}
    return CountMatrix(scorer.name, labels, groups, rows, [(*pair, n) for pair, n in sorted(confusion.items())])


def merge_matrices(folds: Sequence[CountMatrix]) -> tuple[CountMatrix, NDArray[np.int64]]:
    """Pool matrices of disjoint groups. Return the result, sorted by group, and the fold index of each group."""
    if len(folds) == 1:
        return folds[0], np.zeros(len(folds[0].groups), np.int64)
    groups = [group for fold in folds for group in fold.groups]
    order = sorted(range(len(groups)), key=groups.__getitem__)
    counts = {
        name: np.concatenate([fold.counts.get(name, [0] * len(fold.groups)) for fold in folds])[order].tolist()
        for name in sorted({name for fold in folds for name in fold.counts})
    }
    confusion: Confusion = Counter()
    for gold, predicted, frequency in (entry for fold in folds for entry in fold.confusion):
        confusion[gold, predicted] += frequency
    labels = tuple(sorted({label for fold in folds for label in fold.labels}))
    matrix = CountMatrix(folds[0].kind, labels, sorted(groups), counts, [(*k, n) for k, n in sorted(confusion.items())])
    return matrix, np.repeat(np.arange(len(folds)), [len(fold.groups) for fold in folds])[order]


def _stack_counts(matrix: CountMatrix) -> Values:
    return np.array(list(matrix.counts.values()), float).reshape(-1, len(matrix.groups))


def _score_totals(matrix: CountMatrix, totals: Values) -> dict[str, Values]:
    """`totals` has the shape [outcomes, weightings]."""
    by_name: dict[str, Values] = defaultdict(lambda: np.zeros(totals.shape[1]))
    by_name.update(zip(matrix.counts, totals, strict=True))
    return get_scorer(matrix.kind).compute_metrics(by_name, matrix.labels)


def compute_scores(matrix: CountMatrix) -> dict[str, float]:
    totals = _stack_counts(matrix).sum(1, keepdims=True)
    return {name: float(values[0]) for name, values in _score_totals(matrix, totals).items()}


def linearize_metric(matrix: CountMatrix, metric: str) -> tuple[float, Values]:
    """Return the score, and its derivative by the weight of each group (the infinitesimal jackknife)."""
    counts = _stack_counts(matrix)
    totals = counts.sum(1)
    steps = _RELATIVE_STEP * totals  # a count of zero is not perturbed, so an absent class stays absent
    scores = _score_totals(matrix, totals[:, None] + np.pad(np.diag(steps), ((0, 0), (1, 0))))[metric]
    gradient = np.divide(scores[1:] - scores[0], steps, out=np.zeros_like(steps), where=steps > 0)
    return float(scores[0]), gradient @ counts
