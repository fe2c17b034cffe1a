"""Sentences: one label for each text."""

from collections import Counter
from collections.abc import Mapping, Sequence

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.tasks.base import TASK_KINDS, Confusion, TaskKind, Values
from medaug.tasks.metrics import LabelCounts, compute_macro_average, count_label_pairs, map_predicted_labels
from medaug.tasks.predictions import Prediction, Probabilities, round_probabilities
from medaug.tasks.task import Task
from medaug.text.segmentation import Range


@TASK_KINDS.register
class Classification(TaskKind):
    name = "sentences"
    hidden_metrics = ("macro_f1",)

    def matches_records(self, records: Sequence[Record]) -> bool:
        return True

    def list_labels(self, records: Sequence[Record]) -> tuple[str, ...]:
        return tuple(sorted({record.label for record in records if record.label is not None}))

    def encode_targets(self, task: Task, example: Record) -> list[str]:
        return [example.label or ""]

    def decode_prediction(
        self, task: Task, record_id: str, units: list[Range], probabilities: Probabilities
    ) -> Prediction:
        label = task.labels[probabilities[0].argmax()]
        return Prediction(record_id, label, probabilities=round_probabilities(task.labels, probabilities))

    def align_predictions(
        self, gold: Sequence[Record], predictions: Mapping[str, Prediction], labels: Sequence[str]
    ) -> tuple[Mapping[str, Prediction], tuple[str, ...]]:
        predicted = {key: prediction.label for key, prediction in predictions.items() if prediction.label is not None}
        if missing := [record.id for record in gold if record.id not in predicted]:
            raise InputError(f"no predicted label for '{missing[0]}'")
        all_labels = tuple(sorted({*self.list_labels(gold), *labels}))
        spellings = map_predicted_labels(predicted.values(), all_labels, are_labels_known=bool(labels))
        return {key: Prediction(key, spellings[label]) for key, label in predicted.items()}, all_labels

    def count_outcomes(
        self, record: Record, gold: Mapping[str, Record], predictions: Mapping[str, Prediction], counts: Counter[str]
    ) -> Confusion:
        return count_label_pairs(counts, [(record.label or "", predictions[record.id].label or "")])

    def compute_metrics(self, totals: Mapping[str, Values], labels: Sequence[str]) -> dict[str, Values]:
        counts = LabelCounts.from_totals(totals, labels)
        f1, precision, recall = (
            compute_macro_average(values, counts.gold) for values in (counts.f1, counts.precision, counts.recall)
        )
        scores = {"f1": f1, "precision": precision, "recall": recall, "balanced_accuracy": recall, "macro_f1": f1}
        return scores | {f"f1_{label}": value for label, value in zip(labels, counts.f1, strict=True)}
