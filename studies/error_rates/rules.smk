from medaug.studies.error_rates.jobs import ErrorRatesJob

error_rates_job = session.bind_job(ErrorRatesJob, "error_rates")


rule error_rates:
    input:
        **error_rates_job.inputs,
    output:
        **table_outputs("error_rates"),
    log:
        error_rates_job.log,
    conda:
        "../../envs/core.yaml"
    resources:
        **error_rates_job.resources,
    params:
        **error_rates_job.params,
    shell:
        SHELL_COMMAND
