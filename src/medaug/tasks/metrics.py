"""Precision, recall and F1 from counts by label. Every scorer builds on these."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from medaug.core.errors import InputError
from medaug.core.labels import match_label
from medaug.tasks.base import Confusion, Values


def divide_or_zero(numerator: Values, denominator: Values) -> Values:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def compute_harmonic_mean(first: Values, second: Values) -> Values:
    return divide_or_zero(2 * first * second, first + second)


def count_label_pairs(counts: Counter[str], pairs: Iterable[tuple[str, str]], level: str = "") -> Confusion:
    """Add (gold, predicted) pairs to `counts`, under names that start with `level`."""
    confusion = Counter(pairs)
    for (gold, predicted), frequency in confusion.items():
        counts[f"{level}gold:{gold}"] += frequency
        counts[f"{level}answered:{predicted}"] += frequency
        counts[f"{level}right:{gold}"] += frequency if gold == predicted else 0
    return confusion


class LabelCounts(NamedTuple):
    """Each array has the shape [labels, weightings]."""

    correct: Values
    predicted: Values
    gold: Values

    @classmethod
    def from_totals(cls, totals: Mapping[str, Values], labels: Sequence[str], level: str = "") -> LabelCounts:
        width = len(totals[""])
        rows = ([totals[f"{level}{name}:{label}"] for label in labels] for name in ("right", "answered", "gold"))
        return cls(*(np.reshape(row, (len(labels), width)) for row in rows))

    @property
    def precision(self) -> Values:
        return divide_or_zero(self.correct, self.predicted)

    @property
    def recall(self) -> Values:
        return divide_or_zero(self.correct, self.gold)

    @property
    def f1(self) -> Values:
        return compute_harmonic_mean(self.precision, self.recall)

    def pool_labels(self) -> LabelCounts:
        """Sum over the labels, for micro averages."""
        return LabelCounts(*(array.sum(0) for array in self))


def compute_macro_average(values: Values, weights: Values) -> Values:
    """Average over the labels with a non-zero weight. An absent label would otherwise count as a score of 0."""
    present = (weights > 0).astype(float)
    return divide_or_zero((values * present).sum(0), present.sum(0))


def map_predicted_labels(predicted: Iterable[str], labels: Sequence[str], *, are_labels_known: bool) -> dict[str, str]:
    """Map each predicted label to its gold spelling. A label without one is a wrong prediction, and is kept."""
    matches = {name: match_label(name, labels) for name in sorted(set(predicted))}
    if matches and labels and not are_labels_known and not any(matches.values()):
        raise InputError(
            f"the two files share no label: the gold data has {', '.join(labels[:5])}, "
            f"and the predictions have {', '.join(list(matches)[:5])}"
        )
    return {name: match or name for name, match in matches.items()}
