"""Studies on many draws from one real data set, with a linear learner that trains in milliseconds."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier

from medaug.core.records import Record
from medaug.datasets.resampling import draw_folds
from medaug.evaluate.comparison import Repeat, compute_tail
from medaug.evaluate.counts import CountMatrix, compute_scores
from medaug.evaluate.stopping import Design
from medaug.formats.columns import Columns
from medaug.formats.reading import read_normalized_file

from .procedure import (
    TARGET_POWER,
    Outcome,
    Rates,
    compute_false_better_rate,
    compute_rates,
    run_study,
)

HELD_OUT_COUNT = 1000
_EPOCH_COUNT = 5

type Indices = NDArray[np.int64]


class RealRates(NamedTuple):
    rates: Rates
    oversampling_gain: float  # the true mean gain of an oversampling arm, which is 0 by symmetry
    oversampling_false_better: float
    smallest_gain: float


class Population:
    """All rows. The features use no labels, so they are fitted once."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records, self.index_by_id = records, {record.id: index for index, record in enumerate(records)}
        self._features = TfidfVectorizer(min_df=3).fit_transform(record.text for record in records)
        labels, self._targets = np.unique([record.label or "" for record in records], return_inverse=True)
        self._labels = tuple(labels.tolist())
        self.group_indices = np.unique([record.cluster for record in records], return_inverse=True)[1]

    @classmethod
    def from_file(cls, path: Path) -> Population:
        return cls(read_normalized_file(path, Columns(context="", group="pmid")).records)

    def draw_rows(self, sizes: Sequence[int], rng: np.random.Generator) -> list[Indices]:
        """Return disjoint samples of whole groups, with about `sizes` rows."""
        ranks = rng.permutation(self.group_indices.max() + 1)[self.group_indices]
        order = np.argsort(ranks, kind="stable")
        last_rows = np.minimum(np.cumsum(sizes), len(order)) - 1
        return np.split(order, np.searchsorted(ranks[order], ranks[order[last_rows]], "right"))[:-1]

    def predict_targets(self, train: Indices, scored: Indices, seed: int) -> Indices:
        model = SGDClassifier(max_iter=_EPOCH_COUNT, tol=None, random_state=seed)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model.fit(self._features[train], self._targets[train])
        return np.asarray(model.classes_[(self._features[scored] @ model.coef_.T + model.intercept_).argmax(1)])

    def count_outcomes(self, rows: Indices, predicted: Indices) -> CountMatrix:
        """A vectorised `evaluate.counts.count_outcomes`."""
        groups, group_indices = np.unique(self.group_indices[rows], return_inverse=True)
        counts = {}
        for target, label in enumerate(self._labels):
            is_gold, is_answered = self._targets[rows] == target, predicted == target
            for outcome, mask in (("gold", is_gold), ("answered", is_answered), ("right", is_gold & is_answered)):
                counts[f"{outcome}:{label}"] = np.bincount(group_indices[mask], minlength=len(groups)).tolist()
        return CountMatrix("sentences", self._labels, [""] * len(groups), counts)


class Draw:
    """One data set, rows for an arm to add, and held-out rows. An arm is named by a kind and an index."""

    def __init__(self, population: Population, design: Design, sizes: tuple[int, int], index: int) -> None:
        self._population, self._design, self._rng = population, design, np.random.default_rng([*sizes, index])
        self._rows, self._added, self._held_out = population.draw_rows([*sizes, HELD_OUT_COUNT], self._rng)
        self._oversampled = self._rng.random((design.arm_count + 1, len(self._rows))) < 0.5
        self._assign_folds, self._create_repeat = cache(self._draw_folds), cache(self._cross_validate)

    def _draw_folds(self, seed: int) -> Indices:
        records, folds = self._population.records, np.zeros(len(self._population.records), np.int64)
        partitions = draw_folds([records[row] for row in self._rows], self._design.fold_count, seed)
        for fold, (_, validation) in enumerate(partitions):
            folds[[self._population.index_by_id[record.id] for record in validation]] = fold
        return folds[self._rows]

    def _predict_targets(self, kind: str, arm_index: int, is_training: NDArray[np.bool], scored: Indices) -> Indices:
        extra = {
            "baseline": self._rows[:0],
            "added": self._added,
            "oversampled": self._rows[is_training & self._oversampled[arm_index]],
        }
        train = np.concatenate([self._rows[is_training], extra[kind]])
        return self._population.predict_targets(train, scored, int(self._rng.integers(2**31)))

    def _cross_validate(self, kind: str, arm_index: int, seed: int) -> Repeat:
        folds, predicted = self._assign_folds(seed), np.zeros_like(self._rows)
        for fold in range(self._design.fold_count):
            predicted[folds == fold] = self._predict_targets(kind, arm_index, folds != fold, self._rows[folds == fold])
        first_rows = np.unique(self._population.group_indices[self._rows], return_index=True)[1]
        return Repeat.from_matrix(self._population.count_outcomes(self._rows, predicted), folds[first_rows], "f1")

    def run_table(self, kinds: Sequence[str]) -> Outcome:
        """`kinds` has an entry for each arm, the reference first."""
        return run_study(self._design, lambda index, seed: self._create_repeat(kinds[index], index, seed))

    def score_held_out(self, kind: str, arm_index: int, fold: int | None) -> float:
        """Train without `fold`, as a compared run does, or for None on all rows, as the delivered model does."""
        predicted = self._predict_targets(kind, arm_index, self._assign_folds(1) != fold, self._held_out)
        return compute_scores(self._population.count_outcomes(self._held_out, predicted))["f1"]


def _extrapolate_smallest_gain(outcomes: Sequence[Outcome], true_gain: float) -> float:
    """Return the gain that would be found at TARGET_POWER if the last arm's errors and margins stayed as they are."""
    tail, differences = compute_tail(len(outcomes[0].differences)), [outcome.differences[-1] for outcome in outcomes]
    shortfalls = [(difference.compute_margin(tail) or 0) - difference.mean for difference in differences]
    return true_gain + float(np.quantile(shortfalls, TARGET_POWER))


def measure_real_rates(
    population: Population, design: Design, row_count: int, added_count: int, draw_count: int
) -> RealRates:
    baselines = ["baseline"] * design.arm_count
    tables = ([*baselines, "added"], [*baselines, "baseline"], ["oversampled"] * (design.arm_count + 1))
    outcomes, gains, null_gains, covered = [], [], [], []
    for index in range(draw_count):
        draw = Draw(population, design, (row_count, added_count), index)
        outcomes.append([draw.run_table(kinds) for kinds in tables])
        gains.append(draw.score_held_out("added", 0, 0) - draw.score_held_out("baseline", 0, 0))
        null_gains.append(draw.score_held_out("oversampled", 1, 0) - draw.score_held_out("oversampled", 0, 0))
        arm_index, mean, margin = outcomes[-1][0].estimate_delivered_score()
        covered.append(abs(mean - draw.score_held_out(tables[0][arm_index], arm_index, None)) <= margin)
    gain_outcomes, null_outcomes, oversampling_outcomes = zip(*outcomes, strict=True)
    true_gain = float(np.mean(gains))
    return RealRates(
        compute_rates(gain_outcomes, null_outcomes, true_gain, covered),
        float(np.mean(null_gains)),
        compute_false_better_rate(oversampling_outcomes),
        _extrapolate_smallest_gain(gain_outcomes, true_gain),
    )
