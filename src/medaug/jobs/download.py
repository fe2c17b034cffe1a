"""Download one public data file."""

from pathlib import Path
from typing import Annotated, Self

from medaug.core.downloads import DOWNLOADS
from medaug.core.settings import OPERATIONAL
from medaug.jobs.base import Job, Resources
from medaug.study.plan import Plan


class DownloadJob(Job):
    resources = Resources(500, 60)

    file: str
    data_dir: Annotated[Path, OPERATIONAL]
    mirrors: Annotated[dict[str, str], OPERATIONAL]

    @classmethod
    def from_plan(cls, plan: Plan, file: str) -> Self:
        return cls(file=file, data_dir=plan.data_dir, mirrors=plan.study.mirrors)

    def write_outputs(self) -> None:
        DOWNLOADS.get(self.file).fetch(self.data_dir, self.mirrors)
