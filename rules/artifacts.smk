# One rule for each registered artifact type: generations, the filter, entities, keywords, vectors and neighbours.
from medaug.artifacts.base import ARTIFACTS
from medaug.jobs.artifact import ArtifactJob
from medaug.study.cell import RESULTS_DIRECTORY

for artifact_type in ARTIFACTS.list_values():
    if artifact_type.path_pattern:
        artifact_job = session.bind_job(ArtifactJob, patterns.get_artifact_job_name(artifact_type), artifact_type.name)
        artifact_path = f"{RESULTS_DIRECTORY}/{artifact_type.path_pattern}"

        rule:
            name:
                artifact_type.name
            input:
                **artifact_job.inputs,
            output:
                temp(artifact_path) if artifact_type.temporary else artifact_path,
            log:
                artifact_job.log,
            wildcard_constraints:
                **patterns.get_artifact_constraints(plan, artifact_type),
            priority: 1
            localrule: artifact_type.local
            conda:
                f"../envs/{artifact_type.environment}.yaml"
            resources:
                **artifact_job.resources,
            params:
                **artifact_job.params,
            shell:
                SHELL_COMMAND
