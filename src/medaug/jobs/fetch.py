"""Fetch a pretrained model to this machine, and record its version."""

from typing import Self

from medaug.core.files import write_json
from medaug.core.hub import fetch_checkpoint, find_local_directory
from medaug.core.settings import get_entry
from medaug.jobs.base import Job, Resources
from medaug.study.cell import get_checkpoint_path
from medaug.study.plan import Plan


class FetchCheckpointJob(Job):
    resources = Resources(500, 60)

    checkpoint: str

    @classmethod
    def from_plan(cls, plan: Plan, checkpoint: str) -> Self:
        """`checkpoint` is the stem of the marker file."""
        name = get_entry("checkpoint", checkpoint, {get_checkpoint_path(n).stem: n for n in plan.checkpoint_names})
        directory = find_local_directory(name)
        return cls(checkpoint=name, external_files=(plan.get_external_file(directory),) if directory else ())

    def write_outputs(self) -> None:
        directory = fetch_checkpoint(self.checkpoint)
        version = self.external_files[0].digest if self.external_files else directory.name
        write_json(get_checkpoint_path(self.checkpoint), {"checkpoint": self.checkpoint, "version": version})
