"""Write a study's table of scores."""

import json
from pathlib import Path
from typing import Any, Self

from medaug.core.files import read_json
from medaug.datasets.summary import DatasetSummary
from medaug.jobs.base import Job, Resources
from medaug.jobs.tables import get_table_paths, list_summary_paths, list_table_inputs, list_table_runs
from medaug.report.grid import TableLayout
from medaug.study.cell import DatasetVariant
from medaug.study.grid import collect_effective_settings, create_table_layout
from medaug.study.plan import Plan


class TabulateJob(Job):
    resources = Resources(memory_mb=2000)
    preloads = ("pandas", "scipy.special")

    layout: TableLayout
    settings: dict[str, Any]  # saved beside the table

    @classmethod
    def from_plan(cls, plan: Plan, table: str) -> Self:
        layout = create_table_layout(plan, table)
        return cls(
            layout=layout,
            settings=collect_effective_settings(plan, layout),
            code_modules=tuple(plan.list_task_modules(DatasetVariant(layout.dataset))),
            uses_scorer=True,
        )

    def list_inputs(self) -> list[Path]:
        return list_table_inputs(self.layout)

    def write_outputs(self) -> None:
        from medaug.report.render import write_table
        from medaug.report.results import read_results
        from medaug.report.scores import create_csv_rows, create_sections, create_split_views

        layout = self.layout
        summaries = (read_json(path, DatasetSummary) for path in list_summary_paths(layout))
        views = create_split_views(layout, read_results(list_table_runs(layout)), *summaries)
        sections = [section for view in views for section in create_sections(view)]
        fingerprint = json.loads(self.compute_fingerprint())
        settings = {"code": fingerprint["code"], **fingerprint["settings"], "grid": fingerprint["layout"]}
        write_table(get_table_paths(layout.name), sections, create_csv_rows(views), settings)
