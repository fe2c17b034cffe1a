"""Write the two companions of a report that quote the data: sample augmentations, and likely label errors."""

from pathlib import Path
from typing import Self

from medaug.core.directories import PACKAGE_DIRECTORY
from medaug.core.files import read_json, write_text
from medaug.core.records import read_record_file
from medaug.formats.csv_output import format_csv
from medaug.jobs.base import Job, Resources
from medaug.jobs.tables import get_training_variant, list_scored_cells, list_training_paths
from medaug.report.grid import Grid
from medaug.report.label_errors import COLUMNS, find_label_errors
from medaug.study.cell import DatasetVariant, get_path
from medaug.study.grid import create_grid
from medaug.study.plan import Plan
from medaug.tasks.predictions import read_prediction_file
from medaug.tasks.task import Task, read_examples


class QuoteRowsJob(Job):
    resources = Resources(memory_mb=2000)
    preloads = ("pandas", "scipy.special", "matplotlib.figure", "jinja2")

    grid: Grid
    split: str

    @classmethod
    def from_plan(cls, plan: Plan, table: str) -> Self:
        grid = create_grid(plan, table)
        variant = DatasetVariant(grid.dataset)
        dataset = plan.get_dataset(variant)
        return cls(
            grid=grid,
            split=dataset.corpus.list_reported_splits(dataset, plan.data_dir)[0],
            external_files=tuple(
                map(plan.get_external_file, sorted(PACKAGE_DIRECTORY.glob("report/templates/*.html")))
            ),
            code_modules=tuple(plan.list_task_modules(variant)),
        )

    def _get_augmented_paths(self) -> dict[str, Path]:
        """Return the first file of augmented rows of each method."""
        paths = {}
        for row in reversed(self.grid.configurations):
            variant = get_training_variant(self.grid, row.seeds[0])
            for part in row.parts:
                paths[part.method] = variant.get_path("augmented", seed=row.seeds[0], **part._asdict())
        return paths

    def _list_scored_paths(self) -> list[Path]:
        """Return the task, the scored records, and then the default configuration's predictions of them."""
        default, variant = self.grid.default_configuration, DatasetVariant(self.grid.dataset)
        cells = (cell for seed in default.seeds for cell in list_scored_cells(self.grid, default, seed))
        predictions = (cell.get_path("predictions", split=self.split) for cell in cells)
        return [variant.get_path("task"), variant.get_path("split", split=self.split), *predictions]

    def list_inputs(self) -> list[Path]:
        augmented = self._get_augmented_paths().values()
        return [*list_training_paths(DatasetVariant(self.grid.dataset)), *augmented, *self._list_scored_paths()]

    def write_outputs(self) -> None:
        from medaug.report.page import render_examples

        name, (task_path, records_path, *prediction_paths) = self.grid.name, self._list_scored_paths()
        sources = read_examples(*list_training_paths(DatasetVariant(self.grid.dataset)))
        augmented = {method: read_record_file(path) for method, path in self._get_augmented_paths().items()}
        write_text(get_path("report_examples", table=name), render_examples(name, sources, augmented))
        runs = list(map(read_prediction_file, prediction_paths))
        errors = find_label_errors(read_json(task_path, Task), read_record_file(records_path), runs)
        write_text(get_path("label_errors", table=name), format_csv(errors) if errors else ",".join(COLUMNS) + "\n")
