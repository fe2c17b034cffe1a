"""NLI4CT's scores: F1 of Entailment on the control items, and robustness on the perturbed ones."""

from collections import Counter
from collections.abc import Mapping, Sequence

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.core.settings import format_unknown_name
from medaug.tasks.base import SCORERS, Confusion, Values
from medaug.tasks.metrics import LabelCounts, divide_or_zero
from medaug.tasks.pairs import PairClassification
from medaug.tasks.predictions import Prediction

_LABELS = ("Contradiction", "Entailment")
_EFFECTS = {"faithfulness": "altering", "consistency": "preserving", "self_consistency": "preserving"}


@SCORERS.register
class Nli4ctScorer(PairClassification):
    name = "nli4ct"
    default_metric = "mean"
    fallback_metric = "balanced_accuracy"  # the dev split has no perturbed items
    hidden_metrics = ("f1_",)
    breakdown_prefix = "accuracy_"
    breakdown_title = "by intervention"
    breakdown_note = "Items answered with their gold label, out of 100."

    def matches_records(self, records: Sequence[Record]) -> bool:
        return any({"effect", "original"} <= record.meta.keys() for record in records)

    def align_predictions(
        self, gold: Sequence[Record], predictions: Mapping[str, Prediction], labels: Sequence[str]
    ) -> tuple[Mapping[str, Prediction], tuple[str, ...]]:
        aligned, labels = super().align_predictions(gold, predictions, _LABELS)
        for record in gold:
            if "effect" in record.meta and record.meta.get("original") not in aligned:
                raise InputError(f"the original of the perturbed row '{record.id}' is not in the gold data")
            if (label := aligned[record.id].label or "") not in _LABELS:  # it would count as faithful
                raise InputError(
                    f"the prediction for '{record.id}' has an {format_unknown_name('label', label, labels)}"
                )
        return aligned, labels

    def count_outcomes(
        self, record: Record, gold: Mapping[str, Record], predictions: Mapping[str, Prediction], counts: Counter[str]
    ) -> Confusion:
        if not (effect := record.meta.get("effect")):
            return super().count_outcomes(record, gold, predictions, counts)
        predicted, original = predictions[record.id].label, gold[record.meta["original"]]
        counts[effect] += 1
        if intervention := record.meta.get("intervention"):
            counts[f"items:{intervention.lower()}_{effect}"] += 1
            counts[f"hits:{intervention.lower()}_{effect}"] += predicted == record.label
        if effect == "altering":
            counts["faithfulness"] += predicted != original.label
        else:
            counts["consistency"] += predicted == record.label
            counts["self_consistency"] += predicted == predictions[original.id].label
        return Counter()

    def compute_metrics(self, totals: Mapping[str, Values], labels: Sequence[str]) -> dict[str, Values]:
        entailment = LabelCounts.from_totals(totals, ["Entailment"]).pool_labels()
        scores = super().compute_metrics(totals, labels)
        scores |= {"f1": entailment.f1, "precision": entailment.precision, "recall": entailment.recall}
        for name, effect in _EFFECTS.items():
            if effect in totals:
                scores[name] = divide_or_zero(totals[name], totals[effect])
        if {"faithfulness", "consistency"} <= scores.keys():
            scores["mean"] = (scores["f1"] + scores["faithfulness"] + scores["consistency"]) / 3
        for kind in [name.removeprefix("items:") for name in totals if name.startswith("items:")]:
            scores[f"accuracy_{kind}"] = divide_or_zero(totals[f"hits:{kind}"], totals[f"items:{kind}"])
        return scores
