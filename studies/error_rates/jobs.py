"""The job that writes the table `error_rates`: how often a verdict is wrong, and how often a gain is found."""

from typing import Self

from medaug.jobs.base import Job, Resources
from medaug.jobs.tables import get_table_paths
from medaug.report.render import write_table
from medaug.study.plan import Plan
from medaug.tasks.base import TASK_KINDS

REAL_DATA_NAME = "health-advice/annotations_structured_abstract.csv"  # under data_dir


class ErrorRatesJob(Job):
    """`external_files` holds the real data, or nothing if data_dir lacks it."""

    resources = Resources(memory_mb=1000, minutes=30)

    study_count: int = 1000
    draw_count: int = 100

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        path = plan.data_dir / REAL_DATA_NAME
        files = (plan.get_external_file(path),) if path.exists() else ()
        return cls(external_files=files, code_modules=(TASK_KINDS.get_module("sentences"),), uses_scorer=True)

    def write_outputs(self) -> None:
        from .table import measure_real_data, measure_simulation, measure_smallest_gains

        parts = [measure_simulation(self.study_count), measure_smallest_gains(self.study_count)]
        parts += [measure_real_data(file.path, self.draw_count) for file in self.external_files]
        write_table(
            get_table_paths("error_rates"),
            [part.format_section() for part in parts],
            [row for part in parts for row in part.rows],
            {"studies": self.study_count, "draws": self.draw_count if self.external_files else 0},
        )
