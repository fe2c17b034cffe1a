"""Run one job in this process, from the request that its rule sent."""

import pkgutil
import resource
import time
from pathlib import Path

import msgspec

from medaug.augment.plugins import load_plugin
from medaug.core.errors import InputError, handle_user_errors
from medaug.core.files import read_text, write_text
from medaug.core.memory import get_peak_memory_mb
from medaug.jobs import ledger
from medaug.jobs.base import Job
from medaug.study.cell import get_path
from medaug.study.external_files import read_signature


class JobRequest(msgspec.Struct):
    name: str  # unique to the rule and its wildcards; it names the log
    job_type: str  # module:class
    job: msgspec.Raw
    outputs: list[str]
    plugins: list[str]
    preloads: list[str]


def encode_request(name: str, job: Job, outputs: list[str]) -> str:
    job_type = f"{type(job).__module__}:{type(job).__name__}"
    plugins = [module for module in job.code_modules if module.endswith(".py")]
    request = JobRequest(name, job_type, msgspec.Raw(job.model_dump_json()), outputs, plugins, job.list_preloads())
    return msgspec.json.encode(request).decode()


def _write_outputs(job: Job) -> None:
    signatures = [read_signature(file.path) for file in job.external_files]
    for file in job.external_files:
        file.check_unchanged()
    job.write_outputs()
    for file, signature in zip(job.external_files, signatures, strict=True):
        if read_signature(file.path) != signature:
            raise InputError(f"{file.path} changed while it was being read. Run the same command again.")


def _write_benchmark(name: str, seconds: float) -> None:
    """Snakemake's own benchmark would measure the fork server's client, and not the job."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    values = f"{seconds:.2f}\t{get_peak_memory_mb()}\t{cpu_seconds:.2f}"
    write_text(get_path("benchmark", job=name), f"s\tmax_rss\tcpu_time\n{values}\n")


def read_benchmark_seconds(name: str) -> float | None:
    path = get_path("benchmark", job=name)
    return float(read_text(path).splitlines()[1].split("\t")[0]) if path.exists() else None


def run_request(payload: bytes) -> None:
    start, request = time.perf_counter(), msgspec.json.decode(payload, type=JobRequest)
    with handle_user_errors():
        for path in request.plugins:
            load_plugin(path)
        job: Job = pkgutil.resolve_name(request.job_type).model_validate_json(bytes(request.job))
        ledger.record_start(request.name)
        _write_outputs(job)
        ledger.record_outputs(request.name, map(Path, request.outputs))
        _write_benchmark(request.name, time.perf_counter() - start)
