from medaug.jobs.choose_best import ChooseBestJob
from medaug.jobs.describe import ExamplesJob, LengthsJob, StatisticsJob, YieldJob
from medaug.jobs.publish import PUBLISHED_SUFFIXES, PublishJob
from medaug.jobs.quote_rows import QuoteRowsJob
from medaug.jobs.tabulate import TabulateJob
from medaug.jobs.write_report import WriteReportJob
from medaug.workflow.launcher import get_snakemake_command

tabulate_job = session.bind_job(TabulateJob, "tabulate/{table}")


rule tabulate:
    input:
        **tabulate_job.inputs,
    output:
        **table_outputs("{table}"),
    log:
        tabulate_job.log,
    wildcard_constraints:
        table=patterns.match_grid_tables(),
    conda:
        "../envs/core.yaml"
    resources:
        **tabulate_job.resources,
    params:
        **tabulate_job.params,
    shell:
        SHELL_COMMAND


choose_best_job = session.bind_job(ChooseBestJob, "choose_best/{table}")


rule choose_best:
    input:
        **choose_best_job.inputs,
    output:
        directory(get_pattern("best")),
    log:
        choose_best_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **choose_best_job.resources,
    params:
        **choose_best_job.params,
    shell:
        SHELL_COMMAND


write_report_job = session.bind_job(WriteReportJob, "write_report/{table}")


rule write_report:
    input:
        **write_report_job.inputs,
    output:
        page=report(get_pattern("report"), category="Reports"),
        answer=get_pattern("answer"),
    log:
        write_report_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **write_report_job.resources,
    params:
        **write_report_job.params,
    shell:
        SHELL_COMMAND


quote_rows_job = session.bind_job(QuoteRowsJob, "quote_rows/{table}")


rule quote_rows:
    input:
        **quote_rows_job.inputs,
    output:
        examples=get_pattern("report_examples"),
        label_errors=get_pattern("label_errors"),
    log:
        quote_rows_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **quote_rows_job.resources,
    params:
        **quote_rows_job.params,
    shell:
        SHELL_COMMAND


statistics_job = session.bind_job(StatisticsJob, "statistics/{dataset}")


rule statistics:
    input:
        **statistics_job.inputs,
    output:
        **table_outputs("{dataset}_statistics"),
    log:
        statistics_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **statistics_job.resources,
    params:
        **statistics_job.params,
    shell:
        SHELL_COMMAND


lengths_job = session.bind_job(LengthsJob, "lengths/{dataset}.{suffix}")


rule lengths:
    input:
        **lengths_job.inputs,
    output:
        report(get_pattern("lengths_figure"), category="Figures"),
    log:
        lengths_job.log,
    wildcard_constraints:
        suffix="svg|png",
    conda:
        "../envs/core.yaml"
    resources:
        **lengths_job.resources,
    params:
        **lengths_job.params,
    shell:
        SHELL_COMMAND


examples_job = session.bind_job(ExamplesJob, "examples/{dataset}")


rule examples:
    """These tables quote the corpus, so publish them only where its licence allows."""
    input:
        **examples_job.inputs,
    output:
        **table_outputs("{dataset}_examples"),
    log:
        examples_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **examples_job.resources,
    params:
        **examples_job.params,
    shell:
        SHELL_COMMAND


generation_yield_job = session.bind_job(YieldJob, "generation_yield/{dataset}")


rule generation_yield:
    input:
        **generation_yield_job.inputs,
    output:
        **table_outputs("{dataset}_yield"),
    log:
        generation_yield_job.log,
    conda:
        "../envs/core.yaml"
    resources:
        **generation_yield_job.resources,
    params:
        **generation_yield_job.params,
    shell:
        SHELL_COMMAND


publish_job = session.bind_job(PublishJob, "publish/{table}")


rule publish:
    """results/published is the only part of results/ that git tracks."""
    input:
        **publish_job.inputs,
    output:
        [get_pattern("published_table", suffix=suffix) for suffix in PUBLISHED_SUFFIXES],
    log:
        publish_job.log,
    localrule: True
    conda:
        "../envs/core.yaml"
    resources:
        **publish_job.resources,
    params:
        **publish_job.params,
    shell:
        SHELL_COMMAND


rule draw_rule_graph:
    """The picture in the manual. It needs Graphviz's `dot`."""
    output:
        "docs/dag.svg",
    log:
        get_pattern("log", job="draw_rule_graph"),
    localrule: True
    conda:
        "../envs/graphviz.yaml"
    params:
        command=get_snakemake_command(),
        targets=[get_pattern("report", table="sample"), get_pattern("table", table="sample", suffix="md")],
    shell:
        "{params.command:q} {params.targets:q} --rulegraph dot 2>{log:q} | dot -Tsvg >{output:q}"
