"""Draw one method's new rows from the training split."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from medaug.artifacts.base import ArtifactContext
from medaug.augment.engine import AugmentationCounts, check_not_empty, draw_rows
from medaug.augment.registry import Corpus, get_augmenter
from medaug.augment.requirements import list_required_artifacts, load_corpus
from medaug.core.errors import InputError
from medaug.core.files import write_json, write_json_lines
from medaug.core.limits import MAX_NEW_ROWS
from medaug.core.records import Record
from medaug.core.settings import OPERATIONAL
from medaug.jobs.artifact import describe_dependencies, list_split_files, open_workspace
from medaug.jobs.base import Job, Resources
from medaug.study.cell import DatasetVariant
from medaug.study.plan import Plan
from medaug.tasks.task import Task


class AugmentJob(Job):
    resources = Resources(2000, 30)

    dataset: DatasetVariant
    method: str
    amount: str
    seed: int
    augmenter: str
    classes: list[str] | None
    artifacts: list[str]  # the type of each that it reads
    context: Annotated[ArtifactContext, OPERATIONAL]  # it only locates the artifacts, which are inputs
    input_files: Annotated[list[Path], OPERATIONAL]

    @classmethod
    def from_plan(cls, plan: Plan, dataset: str, method: str, amount: str, seed: str) -> Self:
        variant, augmenter = DatasetVariant.parse(dataset), plan.get_augmenter(method)
        augmenter.check_kind(plan.get_dataset(variant).example_kind.name)
        if int(amount[1:]) > MAX_NEW_ROWS:
            raise InputError(f"the amount {amount} is over the limit of {MAX_NEW_ROWS:,} new rows")
        context = plan.create_artifact_context(variant, method)
        artifacts = list_required_artifacts(augmenter, context)
        return cls(
            dataset=variant,
            method=method,
            amount=amount,
            seed=int(seed),
            augmenter=augmenter.name,
            classes=plan.get_classes(variant, method),
            artifacts=[type(artifact).__name__ for artifact in artifacts],
            context=context,
            code_modules=(augmenter.plugin or augmenter.module,),
            **describe_dependencies(plan, variant, artifacts),
        )

    def list_inputs(self) -> list[Path]:
        return [*list_split_files(self.dataset, ["train"]), *self.input_files]

    def _draw_rows(self, corpus: Corpus, amount: str) -> tuple[list[Record], AugmentationCounts]:
        count, per_example = (int(amount[1:]), None) if amount[0] == "n" else (None, int(amount[1:]))
        rows, counts = draw_rows(
            corpus, self.augmenter, seed=self.seed, count=count, per_example=per_example, classes=self.classes
        )
        check_not_empty(self.augmenter, counts)
        return rows, counts

    def check_makes_rows(self, task: Task, train: Sequence[Record]) -> None:
        self._draw_rows(Corpus(task.create_examples(train), task.inference), "n1")

    def write_outputs(self) -> None:
        corpus = load_corpus(get_augmenter(self.augmenter), self.context, open_workspace(self.dataset))
        rows, counts = self._draw_rows(corpus, self.amount)
        wildcards = {"method": self.method, "amount": self.amount, "seed": self.seed}
        write_json_lines(self.dataset.get_path("augmented", **wildcards), rows)
        write_json(self.dataset.get_path("augmentation_counts", **wildcards), counts)
