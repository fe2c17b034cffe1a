"""A study's table of scores: formatted sections, and CSV rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import pandas as pd

from medaug.datasets.summary import DatasetSummary
from medaug.report.comparison import Comparison, compare_configurations
from medaug.report.formatting import CLASS_F1_PREFIX, format_mean_count, format_metric
from medaug.report.grid import Configuration, TableLayout
from medaug.report.notes import list_notes
from medaug.report.render import Section, bracket_until_unique
from medaug.report.results import (
    average_counts,
    check_metrics,
    list_metrics,
    select_runs,
    select_split,
    summarize_scores,
)
from medaug.tasks.base import get_scorer

_INTERVAL_HEADING = "Δ [95% interval]"


@dataclass(frozen=True)
class SplitView:
    """The results of one split, with the aggregates that tables and reports share."""

    table: TableLayout
    split: str
    results: pd.DataFrame
    summary: DatasetSummary
    training_summary: DatasetSummary  # of one fold, under cross-validation

    @cached_property
    def comparisons(self) -> list[Comparison]:
        check_metrics(self.table, self.results, self.table.columns)
        return compare_configurations(self.table, self.results)

    @cached_property
    def _scores(self) -> dict[object, list[float]]:
        scores = summarize_scores(self.results)
        return dict(zip(scores.index, scores.to_numpy().tolist(), strict=True))

    def get_score(self, configuration: Configuration, metric: str) -> tuple[float, float | None]:
        """Return the mean over the seeds, and the standard deviation if there are several."""
        mean, sd = self._scores[configuration.name, metric]
        return mean, None if isnan(sd) else sd

    def format_score(self, configuration: Configuration, metric: str) -> str:
        mean, sd = self.get_score(configuration, metric)
        cell = f"{mean:.1f}" if sd is None else f"{mean:.1f} ± {sd:.1f}"
        paper_score = self.table.paper.get(configuration.name, {}).get(metric)
        return cell if paper_score is None else f"{cell} ({paper_score:.1f})"

    def list_curve_points(self) -> list[tuple[int, float]]:
        """Return the training rows and the score of the default configuration, in ascending size."""
        full_size, rows = self.training_summary.rows["train"], (*self.table.curve, self.table.default_configuration)
        points = {min(row.size or full_size, full_size): self.get_score(row, self.table.metric)[0] for row in rows}
        return sorted(points.items())

    def compute_balance(self, configuration: Configuration) -> dict[str, float]:
        """Return each label's percentage of the training rows. It is empty unless the table shows the balance."""
        if not self.table.balance:
            return {}
        added = average_counts(select_runs(self.results, configuration.name)["added_labels"])
        totals = {label: count + added.get(label, 0) for label, count in self.training_summary.labels.items()}
        return {label: 100 * total / sum(totals.values()) for label, total in totals.items()}


def create_split_views(
    table: TableLayout, results: pd.DataFrame, summary: DatasetSummary, training_summary: DatasetSummary
) -> list[SplitView]:
    return [SplitView(table, split, select_split(results, split), summary, training_summary) for split in table.splits]


def _format_identity(configuration: Configuration) -> dict[str, str]:
    return {
        "Model": configuration.model,
        "Method": "trivial" if configuration.trivial else configuration.method,
        "Amount": configuration.amount if configuration.parts else "",
    }


def _format_row(view: SplitView, comparison: Comparison, metrics: Iterable[str]) -> dict[str, str]:
    configuration, added = comparison.configuration, format_mean_count(comparison.added)
    if comparison.added < comparison.asked:
        added += f" of {format_mean_count(comparison.asked)}"
    cells = _format_identity(configuration) | {"Added": added if configuration.parts else ""}
    scores = {format_metric(metric): view.format_score(configuration, metric) for metric in metrics}
    if balance := view.compute_balance(configuration):
        heading = bracket_until_unique(" / ".join(balance), {*cells, *scores, _INTERVAL_HEADING, "Verdict"})
        cells[heading] = " / ".join(f"{percentage:.0f}" for percentage in balance.values())
    cells |= scores
    if comparison.difference is not None:
        interval = "" if comparison.low is None else f" [{comparison.low:+.1f}, {comparison.high:+.1f}]"
        cells |= {_INTERVAL_HEADING: f"{comparison.difference:+.1f}{interval}", "Verdict": comparison.verdict or ""}
    return cells


def create_sections(view: SplitView) -> list[Section]:
    """Return the scores, then any breakdown of the scorer's, then any learning curve."""
    table, scorer, metrics = view.table, get_scorer(view.table.scorer), list_metrics(view.results)
    prefix = scorer.breakdown_prefix or ""
    breakdown = [metric for metric in metrics if prefix and metric.startswith(prefix)]
    defaults = [name for name in metrics if name not in breakdown and not name.startswith(scorer.hidden_metrics)]
    columns = [*(metric for metric in table.columns or defaults if metric != table.metric), table.metric]
    title = f"{table.name}: {table.dataset}, {view.split}"
    rows = [_format_row(view, comparison, columns) for comparison in view.comparisons]
    sections = [Section(title, rows, list_notes(table, view.summary, view.split))]
    if breakdown:
        rows = [
            _format_identity(configuration)
            | {format_metric(name.removeprefix(prefix)): view.format_score(configuration, name) for name in breakdown}
            for configuration in table.configurations
        ]
        sections.append(Section(f"{title}, {scorer.breakdown_title}", rows, [scorer.breakdown_note]))
    if table.curve:
        rows = [
            {"Training rows": f"{size:,}", format_metric(table.metric): f"{score:.1f}"}
            for size, score in view.list_curve_points()
        ]
        note = f"{table.default_configuration.model} with method none, on subsamples of the training rows."
        sections.append(Section(f"{title}, by training size", rows, [note]))
    return sections


def assign_column_names(metrics: Iterable[str]) -> dict[str, str]:
    """Return each metric's CSV column, such that no column equals another or another's `_sd` column.

    A class whose column is taken gets brackets: `f1_sd` is the SD of `f1`, and `f1_[sd]` the F1 of the class `sd`.
    """
    columns: dict[str, str] = {}
    reserved: set[str] = set()
    for metric in sorted(set(metrics), key=lambda metric: (len(metric), metric)):
        prefix = CLASS_F1_PREFIX if metric.startswith(CLASS_F1_PREFIX) else ""
        templates = (prefix + "{}", prefix + "{}_sd")
        name = bracket_until_unique(metric.removeprefix(prefix), reserved, templates)
        reserved.update(template.format(name) for template in templates)
        columns[metric] = prefix + name
    return columns


def _collect_split_values(view: SplitView, comparison: Comparison, columns: Mapping[str, str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for metric in list_metrics(view.results):
        mean, sd = view.get_score(comparison.configuration, metric)
        values |= {columns[metric]: mean, f"{columns[metric]}_sd": sd}
    return values | {name: getattr(comparison, name) for name in ("difference", "low", "high", "verdict")}


def create_csv_rows(views: Sequence[SplitView]) -> list[dict[str, object]]:
    """Return a row for each configuration. The columns of each split after the first start with its name."""
    columns = assign_column_names(metric for view in views for metric in list_metrics(view.results))
    first, rows = views[0], []
    for index, comparison in enumerate(first.comparisons):
        configuration = comparison.configuration
        row: dict[str, object] = configuration.model_dump(include={"model", "method", "amount"})
        row |= {"seeds": len(configuration.seeds), "asked": comparison.asked, "added": comparison.added}
        row |= {f"share_{label}": value for label, value in first.compute_balance(configuration).items()}
        for view in views:
            prefix = "" if view is first else f"{view.split}_"
            values = _collect_split_values(view, view.comparisons[index], columns)
            row |= {prefix + name: value for name, value in values.items()}
        paper_scores = first.table.paper.get(configuration.name, {})
        rows.append(row | {f"paper_{metric}": score for metric, score in paper_scores.items()})
    return rows
