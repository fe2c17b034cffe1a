"""Read a data set into its splits."""

from pathlib import Path
from typing import Self

from medaug.core.files import write_json, write_json_lines
from medaug.core.limits import check_file_size
from medaug.datasets.corpus import CORPORA
from medaug.datasets.preparation import SPLITS, PreparedDataset, prepare_dataset
from medaug.datasets.settings import DatasetSource
from medaug.formats.base import FORMATS
from medaug.jobs.base import Job, Resources
from medaug.study.cell import DatasetVariant
from medaug.study.plan import Plan


def write_dataset(variant: DatasetVariant, dataset: PreparedDataset) -> None:
    for split in SPLITS:
        write_json_lines(variant.get_path("split", split=split), dataset.splits.get(split, ()))
    write_json(variant.get_path("task"), dataset.task)
    write_json(variant.get_path("summary"), dataset.summary)


class ReadJob(Job):
    """Reads the whole data set, whichever variant is named. `SplitJob` derives the variants."""

    resources = Resources(2000, 10)

    dataset: DatasetVariant
    source: DatasetSource
    file_splits: tuple[str, ...]  # the split of each of external_files

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        variant = DatasetVariant.parse(dataset)
        source = plan.get_dataset(variant).narrow_to(DatasetSource)
        files = source.corpus.list_files(source, plan.data_dir)
        for path in filter(Path.exists, files.values()):
            check_file_size(path)
        readers = [CORPORA.get_module(source.format), *map(FORMATS.get_module, FORMATS.list_names())]
        return cls(
            dataset=DatasetVariant(variant.name),
            source=source,
            file_splits=tuple(files),
            external_files=tuple(map(plan.get_external_file, files.values())),
            code_modules=(*readers, *plan.list_task_modules(variant)),
        )

    def prepare_dataset(self) -> PreparedDataset:
        files = {split: file.path for split, file in zip(self.file_splits, self.external_files, strict=True)}
        return prepare_dataset(self.source, files)

    def write_outputs(self) -> None:
        write_dataset(self.dataset, self.prepare_dataset())
