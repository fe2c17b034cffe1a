# The rules that measure reserve all cores, so that no other job runs during a measurement.
from medaug.studies.speed import jobs as speed_jobs

throughput_job = session.bind_job(speed_jobs.ThroughputJob, "speed/throughput/{name}")


rule measure_throughput:
    input:
        **throughput_job.inputs,
    output:
        speed_jobs.THROUGHPUT_PATTERN,
    log:
        throughput_job.log,
    conda:
        "../../envs/models.yaml"
    threads: workflow.cores
    resources:
        **throughput_job.resources,
    params:
        **throughput_job.params,
    shell:
        SHELL_COMMAND


study_speed_job = session.bind_job(speed_jobs.StudySpeedJob, "speed/studies/{name}")


rule measure_study:
    input:
        **study_speed_job.inputs,
    output:
        speed_jobs.STUDY_PATTERN,
    log:
        study_speed_job.log,
    conda:
        "../../envs/models.yaml"
    threads: workflow.cores
    resources:
        **study_speed_job.resources,
    params:
        **study_speed_job.params,
    shell:
        SHELL_COMMAND


speed_job = session.bind_job(speed_jobs.SpeedTableJob, "speed")


rule speed:
    input:
        **speed_job.inputs,
    output:
        **table_outputs("speed"),
    log:
        speed_job.log,
    conda:
        "../../envs/core.yaml"
    resources:
        **speed_job.resources,
    params:
        **speed_job.params,
    shell:
        SHELL_COMMAND


speed_augment_job = session.bind_job(speed_jobs.AugmentSpeedJob, "speed_augment")


rule speed_augment:
    input:
        **speed_augment_job.inputs,
    output:
        **table_outputs("speed_augment"),
    log:
        speed_augment_job.log,
    conda:
        "../../envs/models.yaml"
    threads: workflow.cores
    resources:
        **speed_augment_job.resources,
    params:
        **speed_augment_job.params,
    shell:
        SHELL_COMMAND
