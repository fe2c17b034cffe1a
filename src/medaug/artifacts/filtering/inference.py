"""Classify premise and hypothesis pairs with a pretrained NLI model."""

from collections.abc import Sequence

from medaug.core.errors import InputError
from medaug.core.records import Record


def classify_pairs(pairs: Sequence[tuple[str, str]], checkpoint: str) -> dict[tuple[str, str], dict[str, float]]:
    """Return each pair's probabilities, by lower-cased label."""
    from medaug.models.transformer.network import load_pretrained_network  # imports torch

    network = load_pretrained_network(checkpoint, "pairs")
    labels = [label.casefold() for label in network.task.labels]
    if not {"entailment", "contradiction"} <= set(labels):
        raise InputError(f"'{checkpoint}' is no NLI model: its labels are {', '.join(labels)}")
    distinct_pairs = sorted(set(pairs))
    probabilities = network.predict_probabilities(
        [Record("", hypothesis, premise) for premise, hypothesis in distinct_pairs]
    )
    return {
        pair: dict(zip(labels, row, strict=True))
        for pair, row in zip(distinct_pairs, probabilities.tolist(), strict=True)
    }
