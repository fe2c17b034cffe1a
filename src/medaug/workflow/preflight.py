"""Checks that run before the first job, so that a refused run has trained nothing and deleted nothing."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from medaug.core.errors import InputError
from medaug.core.hub import check_checkpoint_exists
from medaug.datasets.preparation import PreparedDataset
from medaug.jobs.augment import AugmentJob
from medaug.jobs.base import Job
from medaug.jobs.fetch import FetchCheckpointJob
from medaug.jobs.ledger import find_foreign_files
from medaug.jobs.read import ReadJob
from medaug.jobs.train import TrainJob
from medaug.study.cell import DatasetVariant, get_path
from medaug.study.plan import Plan
from medaug.workflow.binding import JobRequestParam
from medaug.workflow.launcher import OVERWRITE_VARIABLE


def check_no_foreign_outputs(requests: Sequence[JobRequestParam]) -> None:
    """Snakemake deletes a job's outputs before it runs the job. Published files are under version control."""
    if os.environ.get(OVERWRITE_VARIABLE) == "1":
        return
    published = get_path("published")
    outputs = {r.name: [p for p in map(Path, r.outputs) if not p.is_relative_to(published)] for r in requests}
    if foreign := [path for name, paths in outputs.items() for path in find_foreign_files(name, paths)]:
        others = f" (and {len(foreign) - 1} more)" if len(foreign) > 1 else ""
        raise InputError(
            f"{foreign[0]}{others}: this run would replace it, but medaug did not write it, or it was edited since. "
            f"Move it, or pass --overwrite to `medaug run` (for snakemake, set {OVERWRITE_VARIABLE}=1)."
        )


def check_study_can_finish(plan: Plan, jobs: Sequence[Job | None]) -> None:
    """Look up each pending checkpoint, and draw one row from each pending method that requires no artifact."""
    if not any(isinstance(job, TrainJob) for job in jobs):
        return

    @cache
    def prepare_dataset(variant: DatasetVariant) -> PreparedDataset | None:
        job = ReadJob.from_plan(plan, str(variant))
        return job.prepare_dataset() if all(file.path.exists() for file in job.external_files) else None

    for job in jobs:
        if isinstance(job, FetchCheckpointJob):
            check_checkpoint_exists(job.checkpoint)
    # The folds of a data set hold nearly the same rows, so one of them stands for all.
    for job in {(j.dataset.name, j.method): j for j in jobs if isinstance(j, AugmentJob)}.values():
        if not job.artifacts and (dataset := prepare_dataset(job.dataset)):
            job.check_makes_rows(dataset.task, dataset.splits["train"])
