"""Build a model from trained ones: an ensemble from its members, or a cross-validated model from its folds."""

from pathlib import Path
from typing import Self

from medaug.core.errors import InputError
from medaug.core.records import read_record_file
from medaug.jobs.base import Job
from medaug.models.kinds.ensemble import EnsembleModel, assemble_ensemble
from medaug.study.cell import Cell
from medaug.study.plan import Plan
from medaug.tasks.predictions import read_prediction_file


def get_ensemble(plan: Plan, cell: Cell) -> EnsembleModel:
    model = plan.get_model(cell.model)
    if not isinstance(model, EnsembleModel) or plan.list_folds(cell.dataset):
        return EnsembleModel(members=[cell.model])
    if nested := [member for member in model.members if plan.get_model(member).get_requirements().members]:
        raise InputError(f"models.{cell.model}.members: '{nested[0]}' is an ensemble, and not a trained model")
    return model


def list_member_cells(plan: Plan, cell: Cell) -> list[Cell]:
    """Two seeds of an ensemble share no member, so that a table's seed noise is that of whole ensembles."""
    ensemble = get_ensemble(plan, cell)
    seeds = [(cell.seed * ensemble.copies - offset) % 2**32 for offset in reversed(range(ensemble.copies))]
    return [
        Cell(dataset, member, cell.method, cell.amount, seed)
        for dataset in plan.list_folds(cell.dataset) or [cell.dataset]
        for member in ensemble.members
        for seed in seeds
    ]


class AssembleJob(Job):
    cell: Cell
    ensemble: EnsembleModel
    members: list[Cell]
    metric: str | None  # for tune_bias

    @classmethod
    def from_plan(cls, plan: Plan, **wildcards: str) -> Self:
        cell = Cell.from_wildcards(**wildcards)
        ensemble = get_ensemble(plan, cell)
        return cls(
            cell=cell,
            ensemble=ensemble,
            members=list_member_cells(plan, cell),
            metric=plan.get_metric(cell.dataset) if ensemble.tune_bias else None,
            code_modules=tuple(plan.list_task_modules(cell.dataset)),
            uses_scorer=ensemble.tune_bias,
        )

    def _list_dev_predictions(self) -> list[Path]:
        return [member.get_path("predictions", split="dev") for member in self.members if self.ensemble.tune_bias]

    def list_inputs(self) -> list[Path]:
        directories = (member.get_path("model") for member in self.members)
        return [self.cell.get_path("split", split="dev"), *directories, *self._list_dev_predictions()]

    def write_outputs(self) -> None:
        assemble_ensemble(
            self.ensemble,
            [member.get_path("model") for member in self.members],
            read_record_file(self.cell.get_path("split", split="dev")),
            list(map(read_prediction_file, self._list_dev_predictions())),
            self.metric,
            self.cell.get_path("model"),
        )
