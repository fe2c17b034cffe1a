"""The notes under a table of scores."""

from collections.abc import Iterator

from medaug.datasets.summary import DatasetSummary
from medaug.evaluate.comparison import MIN_RUNS_FOR_VERDICT
from medaug.report.comparison import count_comparisons
from medaug.report.formatting import format_metric
from medaug.report.grid import TableLayout


def _describe_scores(table: TableLayout, summary: DatasetSummary, split: str) -> Iterator[str]:
    seeds = max((configuration.seeds for configuration in table.configurations), key=len)
    source = f"mean ± SD over seeds {', '.join(map(str, seeds))}" if len(seeds) > 1 else f"from seed {seeds[0]} alone"
    yield f"Points out of 100 on {summary.rows[split]:,} {split} rows, {source}."
    if len(seeds) > 1 and any(len(row.seeds) == 1 for row in table.configurations if not row.trivial):
        yield "A row without ± is from one seed."
    if any(map(table.find_reference, table.configurations)):
        yield (
            f"Δ is the difference in {format_metric(table.metric)} from {table.reference or 'the same model'} with "
            "method none. Its interval is paired, and covers both seed noise and the sampling of whole groups of rows. "
            f"A verdict needs {MIN_RUNS_FOR_VERDICT} runs, and allows for the table's "
            f"{count_comparisons(table)} comparison(s)."
        )
    if table.has_rounds:
        yield "Later seeds ran only for the rows with the highest upper bounds. Δ compares a row on its own seeds."
    if table.balance:
        yield "The column named for the labels has their percentages among the rows trained on, questions aside."
    if table.paper:
        yield "In parentheses are the paper's figures, from its own data and one run."


def _describe_training(table: TableLayout, split: str) -> Iterator[str]:
    if table.repeated:
        yield (
            f"Cross-validated in {table.fold_count} folds, drawn anew for each seed: each row is predicted by a model "
            "that did not train on it. Added counts the rows of one fold."
        )
    elif table.fold_count:
        models = "the one model that did not train on it" if split == "validation" else "all folds' models together"
        yield f"Cross-validated in {table.fold_count} folds: each row is predicted by {models}."
    if equal := [model for model, is_equal in table.equal_updates.items() if is_equal]:
        yield f"Updates are equal for {', '.join(equal)}: added rows do not lengthen the schedule of method none."
    if unequal := [model for model, is_equal in table.equal_updates.items() if not is_equal]:
        yield (
            f"This table keeps a paper's schedule for {', '.join(unequal)}, in which added rows also add updates. "
            "A gain may come from the longer training."
        )
    if table.tuning_metric not in (None, table.metric):
        yield (
            f"Early stopping and bias tuning maximised {format_metric(table.tuning_metric)} on the dev split, "
            f"not this table's {format_metric(table.metric)}."
        )
    if table.stopped_on_validation and split == "validation":
        yield "Training stopped early on this same split, so these figures are optimistic."
    if table.is_used_for_selection(split) and not table.repeated:
        yield "This split also chooses the best model, so the highest figure is optimistic."


def _describe_data(summary: DatasetSummary, split: str) -> Iterator[str]:
    for reason, ids in summary.dropped.items():
        yield f"{len(ids)} row(s) of the corpus were dropped: {reason}."
    if seen_ids := summary.seen_in_training.get(split):
        yield f"{len(seen_ids)} of these rows have the same text as a training row."
    yield from summary.notes


def list_notes(table: TableLayout, summary: DatasetSummary, split: str) -> list[str]:
    notes = [*_describe_scores(table, summary, split), *_describe_training(table, split)]
    return list(filter(None, [table.caption, *notes, *_describe_data(summary, split)]))
