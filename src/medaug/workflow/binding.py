"""Adapts a job type to the directives of a Snakemake rule."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from medaug.core.errors import handle_user_errors
from medaug.jobs.base import Job, Resources
from medaug.jobs.runner import encode_request
from medaug.study.cell import get_checkpoint_path, get_path, get_pattern
from medaug.study.external_files import find_download
from medaug.study.plan import Plan
from medaug.workflow.snakemake_compat import PendingCheckpointError, ignore_modification_times

SHELL_COMMAND = "run_job <<<{params.request:q} | tee {log:q}"


class JobRequestParam:
    """Snakemake formats it into the shell command, but does not compare it: it tracks only built-in types."""

    def __init__(self, name: str, job: Job | None, outputs: list[str]) -> None:
        """`job` is None until the checkpoint that it depends on has run, when Snakemake evaluates the param again."""
        self.name, self.job, self.outputs = name, job, outputs

    def __str__(self) -> str:
        return encode_request(self.name, self.job, self.outputs) if self.job else ""


class JobBinding:
    """`name` is a pattern with all of the rule's wildcards. `arguments` go to `from_plan`, before the wildcards."""

    def __init__(self, plan: Plan, job_type: type[Job], name: str, *arguments: Any) -> None:
        self._plan, self._name = plan, name
        self.log = get_pattern("log", job=name)

        @cache
        def create_job(wildcards: tuple[tuple[str, str], ...]) -> Job:
            with handle_user_errors():  # Snakemake would bury the message in a traceback
                return job_type.from_plan(plan, *arguments, **dict(wildcards))

        self._create_job = create_job

    def get_job(self, wildcards: Any) -> Job:
        return self._create_job(tuple(wildcards.items()))

    def _find_job(self, wildcards: Any) -> Job | None:
        """Return None while the job depends on a checkpoint that has not run."""
        try:
            return self.get_job(wildcards)
        except PendingCheckpointError:
            return None

    def _get_resources(self, wildcards: Any) -> Resources:
        job = self._find_job(wildcards)
        return job.get_resources() if job else Resources()

    def _is_managed_download(self, path: Path) -> bool:
        """A file that the user put there is no rule's input, so it may move freely and is never overwritten."""
        download = find_download(path, self._plan.data_dir)
        return bool(download and (not path.exists() or get_path("log", job=f"download/{download.name}").exists()))

    @property
    def inputs(self) -> dict[str, Callable[[Any], Any]]:
        def list_downloads(wildcards: Any) -> Any:
            paths = (file.path for file in self.get_job(wildcards).external_files)
            return ignore_modification_times(list(map(str, filter(self._is_managed_download, paths))))

        return {
            "files": lambda wildcards: list(dict.fromkeys(map(str, self.get_job(wildcards).list_inputs()))),
            "checkpoint": lambda wildcards: [str(get_checkpoint_path(c)) for c in self.get_job(wildcards).checkpoints],
            "downloads": list_downloads,
        }

    @property
    def params(self) -> dict[str, Callable[..., Any]]:
        def create_request(wildcards: Any, output: Any) -> JobRequestParam:
            name = self._name.format_map(dict(wildcards.items()))
            return JobRequestParam(name, self._find_job(wildcards), list(map(str, output)))

        return {
            "fingerprint": lambda wildcards: self.get_job(wildcards).compute_fingerprint(),
            "request": create_request,
        }

    @property
    def resources(self) -> dict[str, Callable[..., int]]:
        def scale_resource_by_attempt(field: str) -> Callable[..., int]:
            return lambda wildcards, attempt: getattr(self._get_resources(wildcards), field) * attempt

        return {"mem_mb": scale_resource_by_attempt("memory_mb"), "runtime": scale_resource_by_attempt("minutes")}

    def get_threads(self, wildcards: Any) -> int:
        return self._get_resources(wildcards).threads
