"""Deliver a table's best model."""

from pathlib import Path
from typing import Annotated, Self

from medaug.core.files import link_directory, read_json, write_json
from medaug.core.settings import OPERATIONAL
from medaug.jobs.base import Job
from medaug.jobs.choose_recipe import read_recipe
from medaug.jobs.tables import get_cell, get_chosen_cell, list_run_files, list_run_paths
from medaug.report.choice import CHOICE_FILE, Choice
from medaug.report.grid import Grid, RunFiles
from medaug.study.cell import Cell, DatasetVariant, get_path
from medaug.study.grid import create_grid
from medaug.study.plan import Plan


class ChooseBestJob(Job):
    preloads = ("pandas",)

    grid: Grid
    recipe: Annotated[Cell | None, OPERATIONAL]  # under `repeated`, the cell that choose_recipe's output names

    @classmethod
    def from_plan(cls, plan: Plan, table: str) -> Self:
        grid = create_grid(plan, table)
        choice = read_recipe(plan, table) if grid.repeated else None
        return cls(
            grid=grid,
            recipe=get_chosen_cell(grid, choice) if choice else None,
            code_modules=tuple(plan.list_task_modules(DatasetVariant(grid.dataset))),
        )

    def _list_runs(self) -> list[RunFiles]:
        return list_run_files(self.grid, dict.fromkeys(["dev", self.grid.selection_split]), with_counts=False)

    def list_inputs(self) -> list[Path]:
        if self.recipe:
            return [get_path("choice", table=self.grid.name), self.recipe.get_path("model")]
        cells = (get_cell(self.grid, row, seed) for row in self.grid.configurations for seed in row.seeds)
        return [*(cell.get_path("model") for cell in cells), *list_run_paths(self._list_runs())]

    def write_outputs(self) -> None:
        from medaug.report.best import choose_best
        from medaug.report.results import read_results

        if self.recipe:
            choice = read_json(get_path("choice", table=self.grid.name), Choice)
        else:
            choice = choose_best(self.grid, read_results(self._list_runs()))
        output_directory = get_path("best", table=self.grid.name)
        link_directory(get_chosen_cell(self.grid, choice).get_path("model"), output_directory)
        write_json(output_directory / CHOICE_FILE, choice)
