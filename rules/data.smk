from medaug.datasets.preparation import SPLITS
from medaug.jobs.download import DownloadJob
from medaug.jobs.fetch import FetchCheckpointJob
from medaug.jobs.read import ReadJob
from medaug.jobs.split import SplitJob

download_job = session.bind_job(DownloadJob, "download/{file}")


rule download:
    input:
        **download_job.inputs,
    output:
        plan.data_dir / "{file}",
    log:
        download_job.log,
    wildcard_constraints:
        file=patterns.match_missing_downloads(plan),
    priority: 1
    localrule: True
    conda:
        "../envs/core.yaml"
    resources:
        **download_job.resources,
    params:
        **download_job.params,
    shell:
        SHELL_COMMAND


fetch_checkpoint_job = session.bind_job(FetchCheckpointJob, "fetch_checkpoint/{checkpoint}")


rule fetch_checkpoint:
    """Compute nodes may have no network, so pretrained models are fetched where Snakemake runs."""
    input:
        **fetch_checkpoint_job.inputs,
    output:
        get_pattern("checkpoint"),
    log:
        fetch_checkpoint_job.log,
    priority: 1
    localrule: True
    conda:
        "../envs/core.yaml"
    resources:
        **fetch_checkpoint_job.resources,
    params:
        **fetch_checkpoint_job.params,
    shell:
        SHELL_COMMAND


read_job = session.bind_job(ReadJob, "read/{dataset}")


rule read:
    input:
        **read_job.inputs,
    output:
        task=get_pattern("task"),
        summary=get_pattern("summary"),
        splits=[get_pattern("split", split=split) for split in SPLITS],
    log:
        read_job.log,
    wildcard_constraints:
        dataset=r"[^/.]+",
    priority: 1
    conda:
        "../envs/core.yaml"
    resources:
        **read_job.resources,
    params:
        **read_job.params,
    shell:
        SHELL_COMMAND


split_job = session.bind_job(SplitJob, "split/{dataset}")


rule split:
    """A fold or a subsample, such as own.size200.repeat1.fold3, so that the source files are parsed once."""
    input:
        **split_job.inputs,
    output:
        task=get_pattern("task"),
        summary=get_pattern("summary"),
        splits=[get_pattern("split", split=split) for split in SPLITS],
    log:
        split_job.log,
    wildcard_constraints:
        dataset=r"[^/.]+\.[^/]+",
    priority: 1
    conda:
        "../envs/core.yaml"
    resources:
        **split_job.resources,
    params:
        **split_job.params,
    shell:
        SHELL_COMMAND
