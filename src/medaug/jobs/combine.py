"""Predict one split with an assembled model, from the predictions of its members."""

from pathlib import Path
from typing import Self

from medaug.core.files import write_json_lines
from medaug.core.records import read_record_file
from medaug.jobs.assemble import list_member_cells
from medaug.jobs.base import Job, Resources
from medaug.models.kinds.ensemble import combine_predictions
from medaug.study.cell import Cell
from medaug.study.plan import Plan
from medaug.tasks.predictions import read_prediction_file


class CombineJob(Job):
    resources = Resources(2000, 10)

    cell: Cell
    split: str
    members: list[Cell]

    @classmethod
    def from_plan(cls, plan: Plan, split: str, **wildcards: str) -> Self:
        cell = Cell.from_wildcards(**wildcards)
        modules = tuple(plan.list_task_modules(cell.dataset))
        return cls(cell=cell, split=split, members=list_member_cells(plan, cell), code_modules=modules)

    def list_inputs(self) -> list[Path]:
        runs = (member.get_path("predictions", split=self.split) for member in self.members)
        return [self.cell.get_path("model"), self.cell.get_path("split", split=self.split), *runs]

    def write_outputs(self) -> None:
        directory, records_path, *runs = self.list_inputs()
        predictions = combine_predictions(
            directory, read_record_file(records_path), list(map(read_prediction_file, runs))
        )
        write_json_lines(self.cell.get_path("predictions", split=self.split), predictions)
