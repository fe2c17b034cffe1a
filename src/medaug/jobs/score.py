"""Score one cell's predictions for one split."""

from pathlib import Path
from typing import Self

from medaug.core.files import read_json, write_json
from medaug.core.records import read_record_file
from medaug.evaluate.scoring import score_predictions
from medaug.jobs.base import Job
from medaug.study.cell import Cell
from medaug.study.plan import Plan
from medaug.tasks.predictions import read_prediction_file
from medaug.tasks.task import Task


class ScoreJob(Job):
    cell: Cell
    split: str

    @classmethod
    def from_plan(cls, plan: Plan, split: str, **wildcards: str) -> Self:
        cell = Cell.from_wildcards(**wildcards)
        return cls(cell=cell, split=split, code_modules=tuple(plan.list_task_modules(cell.dataset)), uses_scorer=True)

    def list_inputs(self) -> list[Path]:
        return [self.cell.get_path(file_type, split=self.split) for file_type in ("task", "split", "predictions")]

    def write_outputs(self) -> None:
        task_path, gold_path, predictions_path = self.list_inputs()
        task, predictions = read_json(task_path, Task), read_prediction_file(predictions_path)
        metrics = score_predictions(read_record_file(gold_path), predictions, task.get_scorer(), task.labels)
        write_json(self.cell.get_path("metrics", split=self.split), metrics, indent=-1)
