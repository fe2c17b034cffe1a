# Decisions that depend on results. Snakemake plans the jobs behind a checkpoint once it has run.
from medaug.jobs.choose_recipe import ChooseRecipeJob
from medaug.jobs.select_survivors import SelectSurvivorsJob

plan.await_decision = lambda name, **wildcards: getattr(checkpoints, name).get(**wildcards)

select_survivors_job = session.bind_job(SelectSurvivorsJob, "select_survivors/{table}/round{round}")


checkpoint select_survivors:
    input:
        **select_survivors_job.inputs,
    output:
        get_pattern("survivors"),
    log:
        select_survivors_job.log,
    wildcard_constraints:
        round=r"[1-9]\d*",
    conda:
        "../envs/core.yaml"
    resources:
        **select_survivors_job.resources,
    params:
        **select_survivors_job.params,
    shell:
        SHELL_COMMAND


choose_recipe_job = session.bind_job(ChooseRecipeJob, "choose_recipe/{table}")


checkpoint choose_recipe:
    input:
        **choose_recipe_job.inputs,
    output:
        get_pattern("choice"),
    log:
        choose_recipe_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **choose_recipe_job.resources,
    params:
        **choose_recipe_job.params,
    shell:
        SHELL_COMMAND
