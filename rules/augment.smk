from medaug.jobs.augment import AugmentJob

augment_job = session.bind_job(AugmentJob, "augment/{dataset}/{method}/{amount}/seed{seed}")


rule augment:
    input:
        **augment_job.inputs,
    output:
        rows=get_pattern("augmented"),
        counts=get_pattern("augmentation_counts"),
    log:
        augment_job.log,
    priority: 1
    conda:
        "../envs/core.yaml"
    resources:
        **augment_job.resources,
    params:
        **augment_job.params,
    shell:
        SHELL_COMMAND
