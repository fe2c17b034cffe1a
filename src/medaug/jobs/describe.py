"""Describe a data set: its statistics, text lengths, sample augmentations and generation yield."""

from pathlib import Path
from typing import Self

from medaug.artifacts.generation_files import GenerationFile
from medaug.core.files import read_json, read_json_lines, write_bytes
from medaug.core.records import Generation, read_record_file
from medaug.datasets.preparation import SPLITS
from medaug.datasets.summary import DatasetSummary
from medaug.jobs.base import Job
from medaug.jobs.tables import get_table_paths, list_training_paths
from medaug.study.cell import RESULTS_DIRECTORY, DatasetVariant
from medaug.study.grid import list_augmenting_methods, list_method_artifacts
from medaug.study.plan import Plan
from medaug.tasks.task import Task, read_examples


def _parse_variant(plan: Plan, dataset: str) -> DatasetVariant:
    variant = DatasetVariant.parse(dataset)
    plan.get_dataset(variant)  # rejects an unknown name or fold
    return variant


class StatisticsJob(Job):
    dataset: DatasetVariant

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        return cls(dataset=_parse_variant(plan, dataset))

    def list_inputs(self) -> list[Path]:
        splits = (self.dataset.get_path("split", split=split) for split in SPLITS)
        return [self.dataset.get_path("task"), self.dataset.get_path("summary"), *splits]

    def write_outputs(self) -> None:
        from medaug.report.statistics import write_statistics

        table, (task_path, summary_path, *split_paths) = f"{self.dataset}_statistics", self.list_inputs()
        splits = dict(zip(SPLITS, map(read_record_file, split_paths), strict=True))
        notes = read_json(summary_path, DatasetSummary).notes
        write_statistics(get_table_paths(table), table, read_json(task_path, Task), splits, notes)


class LengthsJob(Job):
    preloads = ("matplotlib.figure",)

    dataset: DatasetVariant
    suffix: str

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str, suffix: str) -> Self:
        return cls(dataset=_parse_variant(plan, dataset), suffix=suffix)

    def list_inputs(self) -> list[Path]:
        return [self.dataset.get_path("split", split="train")]

    def write_outputs(self) -> None:
        from medaug.report.lengths import plot_lengths

        image = plot_lengths(read_record_file(*self.list_inputs()), str(self.dataset), self.suffix)
        write_bytes(self.dataset.get_path("lengths_figure", suffix=self.suffix), image)


class ExamplesJob(Job):
    """Its table quotes the corpus."""

    dataset: DatasetVariant
    methods: tuple[str, ...]
    seed: int

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        variant = _parse_variant(plan, dataset)
        methods = [name for name in list_augmenting_methods(plan, variant.name) if not plan.get_augmenter(name).copies]
        return cls(dataset=variant, methods=tuple(methods), seed=plan.study.seeds[0])

    def list_inputs(self) -> list[Path]:
        paths = (self.dataset.get_path("augmented", method=name, amount="x1", seed=self.seed) for name in self.methods)
        return [*list_training_paths(self.dataset), *paths]

    def write_outputs(self) -> None:
        from medaug.report.examples import write_examples

        table, (task_path, train_path, *augmented_paths) = f"{self.dataset}_examples", self.list_inputs()
        augmented = dict(zip(self.methods, map(read_record_file, augmented_paths), strict=True))
        write_examples(get_table_paths(table), table, read_examples(task_path, train_path), augmented)


class YieldJob(Job):
    dataset: DatasetVariant
    generation_paths: tuple[Path, ...]  # relative to the results directory

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str) -> Self:
        variant = _parse_variant(plan, dataset)
        paths = dict.fromkeys(
            Path(path)
            for method in list_augmenting_methods(plan, variant.name)
            for artifact in list_method_artifacts(plan, variant, method)
            if isinstance(artifact, GenerationFile) and (path := artifact.get_path())
        )
        return cls(dataset=variant, generation_paths=tuple(paths))

    def list_inputs(self) -> list[Path]:
        return [*list_training_paths(self.dataset), *(RESULTS_DIRECTORY / path for path in self.generation_paths)]

    def write_outputs(self) -> None:
        from medaug.report.yields import write_yields

        table, (task_path, train_path) = f"{self.dataset}_yield", list_training_paths(self.dataset)
        generations = {
            f"{path.parts[0]}: {path.parent.name}/{path.stem}": [
                generation for _, generation in read_json_lines(RESULTS_DIRECTORY / path, Generation)
            ]
            for path in self.generation_paths
        }
        examples, inference = read_examples(task_path, train_path), read_json(task_path, Task).inference
        write_yields(get_table_paths(table), table, examples, inference, generations)
