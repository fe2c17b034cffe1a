"""Write test predictions in the submission format of their corpus."""

from pathlib import Path
from typing import Self

from medaug.core.records import read_record_file
from medaug.core.settings import get_entry
from medaug.datasets.corpus import CORPORA
from medaug.jobs.base import Job
from medaug.study.cell import Cell, DatasetVariant, get_path
from medaug.study.plan import Plan
from medaug.tasks.predictions import read_prediction_file


class SubmitJob(Job):
    corpus: str
    records: Path
    predictions: Path
    output: Path

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str, suffix: str, name: str | None = None, **configuration: str) -> Self:
        """`name` is a key of the data set's `predictions`. Without it, `configuration` has model, method and amount."""
        variant = DatasetVariant.parse(dataset)
        settings = plan.get_dataset(variant)
        parts = get_entry("published prediction", name, settings.predictions).split("/") if name else []
        if len(parts) == 5:
            cell = Cell.from_wildcards(*parts)
            predictions = cell.get_path("predictions", split="test")
        else:
            wildcards = configuration or dict(zip(("model", "method", "amount"), parts, strict=True))
            predictions = variant.get_path("mean_predictions", split="test", **wildcards)
        file_type = "published_predictions" if name else "submission"
        return cls(
            corpus=settings.format,
            records=variant.get_path("split", split="test"),
            predictions=predictions,
            output=get_path(file_type, dataset=dataset, name=name, suffix=suffix, **configuration),
            code_modules=(CORPORA.get_module(settings.format),),
        )

    def list_inputs(self) -> list[Path]:
        return [self.records, self.predictions]

    def write_outputs(self) -> None:
        records, predictions = read_record_file(self.records), read_prediction_file(self.predictions)
        CORPORA.get(self.corpus)().write_submission(records, predictions, self.output)
