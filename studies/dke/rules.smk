from medaug.studies.dke.filter_precision import FilterPrecisionJob

filter_precision_job = session.bind_job(FilterPrecisionJob, "filter_precision/{dataset}")


rule filter_precision:
    input:
        **filter_precision_job.inputs,
    output:
        **table_outputs("{dataset}_filter"),
    log:
        filter_precision_job.log,
    conda:
        "../../envs/models.yaml"
    resources:
        **filter_precision_job.resources,
    params:
        **filter_precision_job.params,
    shell:
        SHELL_COMMAND
