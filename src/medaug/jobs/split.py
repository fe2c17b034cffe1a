"""Derive a fold or a subsample from a data set that is already read."""

from pathlib import Path
from typing import Self

from medaug.core.files import read_json
from medaug.core.records import read_record_file
from medaug.datasets.preparation import SPLITS, PreparedDataset, derive_variant
from medaug.datasets.settings import DatasetSource
from medaug.datasets.summary import DatasetSummary
from medaug.jobs.base import Job, Resources
from medaug.jobs.read import write_dataset
from medaug.study.cell import DatasetVariant
from medaug.study.plan import Plan
from medaug.tasks.task import Task


class SplitJob(Job):
    resources = Resources(2000, 10)

    dataset: DatasetVariant
    source: DatasetSource

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        variant = DatasetVariant.parse(dataset)
        source = plan.get_dataset(variant).narrow_to(DatasetSource)
        return cls(dataset=variant, source=source, code_modules=tuple(plan.list_task_modules(variant)))

    def list_inputs(self) -> list[Path]:
        parent = DatasetVariant(self.dataset.name)
        splits = (parent.get_path("split", split=split) for split in SPLITS)
        return [parent.get_path("task"), parent.get_path("summary"), *splits]

    def write_outputs(self) -> None:
        variant, parent = self.dataset, DatasetVariant(self.dataset.name)
        summary = read_json(parent.get_path("summary"), DatasetSummary)
        splits = {split: read_record_file(parent.get_path("split", split=split)) for split in summary.rows}
        dataset = PreparedDataset(read_json(parent.get_path("task"), Task), splits, summary)
        write_dataset(
            variant, derive_variant(self.source, dataset, size=variant.size, repeat=variant.repeat, fold=variant.fold)
        )
