# Data flows one way, and every artifact is a file that you can ask for. Under results/:
#
#   data/{dataset}/{split}.jsonl
#   generations/ and filtered/{dataset}/{method}/{prompt}.jsonl;  keywords/ and neighbours/{dataset}.tsv
#   augmented/{dataset}/{method}/{amount}/seed{seed}.jsonl
#   models/, predictions/ and metrics/{dataset}/{model}/{method}/{amount}/seed{seed}/
#   tables/{table}.{md,csv,tex};  reports/{table}.{html,json};  best/{table}/
from medaug.workflow.session import Session

session = Session(workflow, config)
plan = session.plan


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/artifacts.smk"
include: "rules/augment.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/decide.smk"
include: "rules/report.smk"


for path in sorted(WORKFLOW_DIRECTORY.glob("studies/*/rules.smk")):

    include: path


rule all:
    default_target: True
    input:
        plan.study.targets,


onstart:
    session.start_run()


onsuccess:
    session.print_requested_results()
