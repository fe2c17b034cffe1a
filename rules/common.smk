# Every rule binds a job type from medaug.jobs, which lists its inputs, resources and fingerprint.
from medaug.core.directories import WORKFLOW_DIRECTORY
from medaug.study.cell import TABLE_SUFFIXES, get_pattern
from medaug.workflow import patterns
from medaug.workflow.binding import SHELL_COMMAND

shell.prefix(session.get_shell_prefix())

CELL_CONSTRAINTS = patterns.get_cell_constraints(plan)


wildcard_constraints:
    **patterns.WILDCARD_CONSTRAINTS,


def table_outputs(name):
    paths = {suffix.partition(".")[0]: get_pattern("table", table=name, suffix=suffix) for suffix in TABLE_SUFFIXES}
    return paths | {"csv": report(paths["csv"], category="Tables")}
