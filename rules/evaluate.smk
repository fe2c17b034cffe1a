from medaug.jobs.average import AverageJob
from medaug.jobs.combine import CombineJob
from medaug.jobs.predict import PredictJob
from medaug.jobs.score import ScoreJob
from medaug.jobs.submit import SubmitJob

predict_job = session.bind_job(PredictJob, "predict/{dataset}/{model}/{method}/{amount}/seed{seed}/{split}")


rule predict:
    input:
        **predict_job.inputs,
    output:
        get_pattern("predictions"),
    log:
        predict_job.log,
    wildcard_constraints:
        **CELL_CONSTRAINTS["trained"],
    conda:
        "../envs/models.yaml"
    threads: predict_job.get_threads
    resources:
        **predict_job.resources,
    params:
        **predict_job.params,
    shell:
        SHELL_COMMAND


combine_job = session.bind_job(CombineJob, "combine/{dataset}/{model}/{method}/{amount}/seed{seed}/{split}")


rule combine:
    input:
        **combine_job.inputs,
    output:
        get_pattern("predictions"),
    log:
        combine_job.log,
    wildcard_constraints:
        **CELL_CONSTRAINTS["ensemble"],
    conda:
        "../envs/core.yaml"
    resources:
        **combine_job.resources,
    params:
        **combine_job.params,
    shell:
        SHELL_COMMAND


use rule combine as combine_folds with:
    wildcard_constraints:
        **CELL_CONSTRAINTS["folds"],


score_job = session.bind_job(ScoreJob, "score/{dataset}/{model}/{method}/{amount}/seed{seed}/{split}")


rule score:
    input:
        **score_job.inputs,
    output:
        get_pattern("metrics"),
    log:
        score_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **score_job.resources,
    params:
        **score_job.params,
    shell:
        SHELL_COMMAND


average_job = session.bind_job(AverageJob, "average/{dataset}/{model}/{method}/{amount}/{split}")


rule average:
    input:
        **average_job.inputs,
    output:
        get_pattern("mean_predictions"),
    log:
        average_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **average_job.resources,
    params:
        **average_job.params,
    shell:
        SHELL_COMMAND


submit_job = session.bind_job(SubmitJob, "submit/{dataset}/{model}/{method}/{amount}.{suffix}")


rule submit:
    input:
        **submit_job.inputs,
    output:
        get_pattern("submission"),
    log:
        submit_job.log,
    wildcard_constraints:
        suffix="csv|json|jsonl",
    conda:
        "../envs/core.yaml"
    resources:
        **submit_job.resources,
    params:
        **submit_job.params,
    shell:
        SHELL_COMMAND


publish_predictions_job = session.bind_job(SubmitJob, "publish/{dataset}/{name}.{suffix}")


rule publish_predictions:
    input:
        **publish_predictions_job.inputs,
    output:
        get_pattern("published_predictions"),
    log:
        publish_predictions_job.log,
    wildcard_constraints:
        suffix="json|jsonl",
    conda:
        "../envs/core.yaml"
    resources:
        **publish_predictions_job.resources,
    params:
        **publish_predictions_job.params,
    shell:
        SHELL_COMMAND
