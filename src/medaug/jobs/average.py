"""Predict one split from the mean probabilities of all seeds."""

from pathlib import Path
from typing import Self

from medaug.core.files import read_json, write_json_lines
from medaug.jobs.base import Job
from medaug.study.cell import Cell
from medaug.study.plan import Plan
from medaug.tasks.predictions import average_probabilities, read_prediction_file
from medaug.tasks.task import Task


class AverageJob(Job):
    cells: list[Cell]
    split: str

    @classmethod
    def from_plan(cls, plan: Plan, split: str, **wildcards: str) -> Self:
        cells = [Cell.from_wildcards(**wildcards, seed=str(seed)) for seed in plan.study.seeds]
        return cls(cells=cells, split=split, code_modules=tuple(plan.list_task_modules(cells[0].dataset)))

    def list_inputs(self) -> list[Path]:
        return [
            self.cells[0].get_path("task"),
            *(cell.get_path("predictions", split=self.split) for cell in self.cells),
        ]

    def write_outputs(self) -> None:
        task_path, *paths = self.list_inputs()
        task, runs = read_json(task_path, Task), list(map(read_prediction_file, paths))
        kind = task.record_kind
        predictions = (
            kind.decode_prediction(task, key, first.units, average_probabilities([run[key] for run in runs]))
            for key, first in runs[0].items()
        )
        write_json_lines(self.cells[0].get_path("mean_predictions", split=self.split), predictions)
