"""The base class of all jobs."""

import json
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from medaug.core.settings import OPERATIONAL, Settings
from medaug.study.code_digest import compute_code_digest
from medaug.study.external_files import ExternalFile
from medaug.study.plan import Plan


class Resources(NamedTuple):
    """For the first attempt. Memory and time are multiplied by the attempt's number."""

    memory_mb: int = 1000
    minutes: int = 10
    threads: int = 1


class Job(Settings):
    """Everything that one step needs. Its fields, bar the OPERATIONAL ones, decide when the step reruns.

    Snakemake imports job modules to plan, so they import torch, pandas and the like inside `write_outputs`.
    """

    resources: ClassVar[Resources] = Resources()
    preloads: ClassVar[tuple[str, ...]] = ()  # slow imports, which the fork server shares between jobs

    external_files: tuple[ExternalFile, ...] = ()
    checkpoints: Annotated[tuple[str, ...], OPERATIONAL] = ()  # pretrained models to fetch first
    code_modules: Annotated[tuple[str, ...], OPERATIONAL] = ()  # modules and plugin files that are loaded by name
    uses_scorer: Annotated[bool, OPERATIONAL] = False  # whether the code of the metrics decides the outputs

    @classmethod
    @abstractmethod
    def from_plan(cls, plan: Plan, *arguments: Any, **wildcards: Any) -> Self: ...

    def list_inputs(self) -> list[Path]:
        """Return the outputs of other jobs that this one reads."""
        return []

    def get_resources(self) -> Resources:
        return self.resources

    def list_preloads(self) -> list[str]:
        return [type(self).__module__, *self.preloads]

    def compute_fingerprint(self) -> str:
        """Return all that decides the outputs, bar the input files, as one key-sorted string."""
        code = compute_code_digest([type(self).__module__, *self.code_modules], scoring=self.uses_scorer)
        return json.dumps({"code": code, **self.dump_effective()}, sort_keys=True)

    @abstractmethod
    def write_outputs(self) -> None: ...
