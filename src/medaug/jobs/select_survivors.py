"""Choose the configurations that run in a table's next round."""

from pathlib import Path
from typing import Self

from medaug.core.files import read_json, write_json
from medaug.jobs.base import Job
from medaug.jobs.tables import list_run_files, list_run_paths
from medaug.report.grid import Grid, RunFiles
from medaug.study.cell import DatasetVariant, get_path
from medaug.study.grid import create_grid
from medaug.study.plan import Plan


class SelectSurvivorsJob(Job):
    preloads = ("pandas", "scipy.special")

    grid: Grid
    number: int

    @classmethod
    def from_plan(cls, plan: Plan, table: str, round: str) -> Self:
        grid = create_grid(plan, table, int(round) - 1)
        modules = tuple(plan.list_task_modules(DatasetVariant(grid.dataset)))
        return cls(grid=grid, number=int(round), code_modules=modules, uses_scorer=True)

    def _list_runs(self) -> list[RunFiles]:
        return list_run_files(self.grid, [self.grid.selection_split], with_counts=False)

    def _get_survivors_path(self, number: int) -> Path:
        return get_path("survivors", table=self.grid.name, round=number)

    def list_inputs(self) -> list[Path]:
        return [*list_run_paths(self._list_runs()), *map(self._get_survivors_path, range(1, self.number))]

    def write_outputs(self) -> None:
        from medaug.evaluate.stopping import select_survivors
        from medaug.report.comparison import compare_configurations
        from medaug.report.results import read_results

        previous = read_json(self._get_survivors_path(self.number - 1), list[str]) if self.number > 1 else None
        estimates = {
            row.configuration.name: row.estimate
            for row in compare_configurations(self.grid, read_results(self._list_runs()))
            if row.estimate and (previous is None or row.configuration.name in previous)
        }
        # With one run there is no bound, and the mean decides.
        bounds = [estimate.mean + (estimate.compute_margin() or 0) for estimate in estimates.values()]
        write_json(self._get_survivors_path(self.number), [list(estimates)[i] for i in select_survivors(bounds)])
