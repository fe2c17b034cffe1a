"""RedHOT's scores: F1 by word, averaged over the classes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from medaug.core.records import Record, Span
from medaug.tasks.base import SCORERS, Values
from medaug.tasks.metrics import LabelCounts, compute_harmonic_mean
from medaug.tasks.spans import SpanTagging
from medaug.text.segmentation import OUTSIDE

_CLAIM_LABELS = {OUTSIDE, "claim", "claim_per_exp", "per_exp", "question"}


@SCORERS.register
class PioScorer(SpanTagging):
    name = "redhot_pio"
    hidden_metrics = ("harmonic_f1", "sentence_f1")
    averages_outside: ClassVar[bool] = False

    def matches_records(self, records: Sequence[Record]) -> bool:
        return any(record.is_tagged and "subreddit_id" in record.meta for record in records)

    def order_spans(self, spans: Iterable[Span]) -> list[Span]:
        """In the shared task, a word takes the first span in file order."""
        return list(spans)

    def compute_metrics(self, totals: Mapping[str, Values], labels: Sequence[str]) -> dict[str, Values]:
        classes = [label for label in labels if self.averages_outside or label != OUTSIDE]
        words, sentences = (LabelCounts.from_totals(totals, classes, level) for level in ("", "sentence_"))
        precision, recall = words.precision.mean(0), words.recall.mean(0)
        return {
            "f1": words.f1.mean(0),
            "precision": precision,
            "recall": recall,
            "harmonic_f1": compute_harmonic_mean(precision, recall),
            "sentence_f1": compute_harmonic_mean(sentences.precision.mean(0), sentences.recall.mean(0)),
            "exact_f1": super().compute_metrics(totals, labels)["exact_f1"],
            **{f"f1_{label}": value for label, value in zip(classes, words.f1, strict=True)},
        }


@SCORERS.register
class ClaimsScorer(PioScorer):
    """O counts as a class, as in the CAISA paper's Table 7."""

    name = "redhot_claims"
    priority = PioScorer.priority + 1
    averages_outside = True

    def matches_records(self, records: Sequence[Record]) -> bool:
        return super().matches_records(records) and set(self.list_labels(records)) <= _CLAIM_LABELS
