"""Lower a tagger's odds with the distance from the quoted context, near which annotators mark most spans."""

from collections.abc import Sequence

import numpy as np

from medaug.core.records import Record
from medaug.models.bias import apply_bias
from medaug.models.units import list_example_units
from medaug.tasks.predictions import Probabilities
from medaug.tasks.task import Task
from medaug.text import segmentation


def _compute_context_distances(record: Record, units: Sequence[segmentation.Range]) -> np.ndarray:
    """In tokens. If the text does not quote the context, each unit gets the mean distance of two random indices."""
    quote, indices = (record.context or "").strip(), np.arange(len(units))
    if not quote or (offset := record.text.find(quote)) < 0:
        return np.full(len(units), len(units) / 3)
    first, last = np.searchsorted([start for start, _ in units], [offset, offset + len(quote) - 1], "right") - 1
    return np.abs(indices - indices.clip(first, last))


def apply_distance_penalty(
    task: Task, examples: Sequence[Record], probabilities: Probabilities, exponent: float
) -> Probabilities:
    """Divide the odds of every label but O by (1 + distance) ** exponent. Only taggers are affected."""
    if not (task.example_kind.token_level and exponent and examples):
        return probabilities
    distances = [_compute_context_distances(example, list_example_units(task, example)) for example in examples]
    penalties = exponent * np.log1p(np.concatenate(distances))
    return apply_bias(task, probabilities, -np.outer(penalties, np.array(task.labels) != segmentation.OUTSIDE))
