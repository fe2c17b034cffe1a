"""Copy a table to results/published, with a note of the commit that made it."""

import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Self

from medaug.core.directories import WORKFLOW_DIRECTORY
from medaug.core.files import read_text, write_text
from medaug.jobs.base import Job
from medaug.study.cell import get_path
from medaug.study.plan import Plan

PUBLISHED_SUFFIXES = ("md", "csv", "settings.json")


def get_code_revision() -> str:
    if not (WORKFLOW_DIRECTORY / ".git").exists():
        return f"version {version('medaug')}"
    command = ["git", "-C", str(WORKFLOW_DIRECTORY), "describe", "--always", "--exclude=*"]
    return f"commit {subprocess.check_output(command, text=True).strip()}"


def add_revision_note(markdown: str, revision: str) -> str:
    return f"{markdown}\nMade by medaug at {revision}.\n"


class PublishJob(Job):
    table: str

    @classmethod
    def from_plan(cls, plan: Plan, table: str) -> Self:
        return cls(table=table)

    def list_inputs(self) -> list[Path]:
        return [get_path("table", table=self.table, suffix=suffix) for suffix in PUBLISHED_SUFFIXES]

    def write_outputs(self) -> None:
        for suffix, path in zip(PUBLISHED_SUFFIXES, self.list_inputs(), strict=True):
            text = add_revision_note(read_text(path), get_code_revision()) if suffix == "md" else read_text(path)
            write_text(get_path("published_table", table=self.table, suffix=suffix), text)
