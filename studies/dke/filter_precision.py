"""The table `{dataset}_filter`: the filter's precision and recall on perturbations whose effect is labelled."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from medaug.core.errors import InputError
from medaug.core.gpu_locks import acquire_gpu
from medaug.core.records import Generation, Makes, Record, read_record_file
from medaug.corpora.nli4ct import ENTAILMENT
from medaug.jobs.base import Job, Resources
from medaug.jobs.tables import get_table_paths
from medaug.report.render import Section, write_table
from medaug.study.cell import DatasetVariant
from medaug.study.plan import Plan

_EXPECTED_EFFECTS: dict[Makes, str] = {"paraphrase": "preserving", "contradiction": "altering"}


def select_perturbations(records: Sequence[Record]) -> list[Record]:
    """Return the rewrites of entailed statements. An appended text is no rewrite."""
    entailed_ids = {row.id for row in records if row.label == ENTAILMENT and "effect" not in row.meta}
    return [
        row
        for row in records
        if row.meta.get("original") in entailed_ids
        and "effect" in row.meta
        and row.meta.get("intervention") != "Text_appended"
    ]


def measure_filter(perturbations: Sequence[Record], records: Sequence[Record], checkpoint: str) -> list[dict[str, Any]]:
    """Submit every perturbation to the filter as a paraphrase, and again as a contradiction."""
    from medaug.artifacts.filtering.check import filter_generations

    rows = []
    for makes, effect in _EXPECTED_EFFECTS.items():
        candidates = [Generation(row.meta["original"], row.text, makes=makes) for row in perturbations]
        is_correct = [row.meta["effect"] == effect for row in perturbations]
        results = filter_generations(candidates, records, checkpoint)
        accepted = [correct for correct, result in zip(is_correct, results, strict=True) if not result.rejected]
        rows.append(
            {
                "offered_as": makes,
                "offered": len(is_correct),
                "right": sum(is_correct),
                "accepted": len(accepted),
                "precision": 100 * sum(accepted) / max(len(accepted), 1),
                "recall": 100 * sum(accepted) / max(sum(is_correct), 1),
            }
        )
    return rows


def _format_row(row: dict[str, Any]) -> dict[str, str]:
    return {
        column.replace("_", " ").capitalize(): f"{value:.1f}" if isinstance(value, float) else str(value)
        for column, value in row.items()
    }


class FilterPrecisionJob(Job):
    resources = Resources(memory_mb=2500, minutes=30)

    dataset: DatasetVariant
    filter_model: str

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        variant, checkpoint = DatasetVariant.parse(dataset), plan.study.filter_model
        plan.get_dataset(variant)
        return cls(dataset=variant, filter_model=checkpoint, checkpoints=plan.register_checkpoints([checkpoint]))

    def list_inputs(self) -> list[Path]:
        return [self.dataset.get_path("split", split="validation")]

    def write_outputs(self) -> None:
        (path,) = self.list_inputs()
        records, table = read_record_file(path), f"{self.dataset}_filter"
        if not (perturbations := select_perturbations(records)):
            raise InputError(f"{path}: no labelled perturbation of an entailed statement to measure the filter on")
        acquire_gpu()
        rows = measure_filter(perturbations, records, self.filter_model)
        notes = [
            f"The validation set's rewrites of its entailed statements, judged by the rules and {self.filter_model}.",
            "Their wrong candidates are clear opposites. A small model's own errors are subtler, so expect less on "
            "those.",
        ]
        section = Section(table, list(map(_format_row, rows)), notes)
        write_table(get_table_paths(table), [section], rows, {"filter_model": self.filter_model})
