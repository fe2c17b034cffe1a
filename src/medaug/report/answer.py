"""A study's answer: one of three verdicts, the model to use, and what more labels or runs would give."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from medaug.evaluate.comparison import MIN_RUNS_FOR_VERDICT, compute_tail
from medaug.evaluate.forecasts import LearningCurve, estimate_requirement
from medaug.evaluate.stopping import MAX_SEEDS
from medaug.report.choice import Choice
from medaug.report.comparison import Comparison, count_comparisons
from medaug.report.expectation import ExpectedScore
from medaug.report.findings import format_title, rank_comparisons
from medaug.report.formatting import format_metric
from medaug.report.grid import BASELINE_METHOD
from medaug.report.scores import SplitView

_MAX_SIZE_FACTOR = 4  # the learning curve is not extrapolated further

type StudyVerdict = Literal["better", "no_useful_gain", "undecided"]


class Answer(msgspec.Struct):
    """results/reports/{table}.json. Scores and gains are from 0 to 1."""

    verdict: StudyVerdict
    model: str
    method: str
    amount: str
    metric: str
    expected_score: float
    score_interval: tuple[float, float]
    max_gain: float | None  # the highest upper bound of any compared method
    learning_curve: list[tuple[int, float]]
    summary: list[str]  # the same in words, the headline first


def _round_count(count: float) -> str:
    """Two significant digits: the forecasts are no more exact."""
    return f"{float(f'{max(count, 1):.2g}'):,.0f}"


def _describe_requirement(view: SplitView, open_rows: Sequence[Comparison], seconds_per_run: float | None) -> str:
    table, tail = view.table, compute_tail(count_comparisons(view.table))
    estimates = filter(None, (row.estimate for row in open_rows))
    row_factors, seed_factors = zip(
        *(estimate_requirement(e, table.useful_gain / 100, tail) for e in estimates), strict=True
    )
    more_rows = f"{_round_count((max(row_factors) - 1) * view.summary.rows[view.split])} more labelled rows"
    seed_count = max(factor * len(row.configuration.seeds) for factor, row in zip(seed_factors, open_rows, strict=True))
    if seed_count > 2 * MAX_SEEDS:
        return f"About {more_rows} would settle it; more runs on these rows would not."
    seed_count = math.ceil(seed_count)
    rows = {row.configuration for row in open_rows} | {table.find_reference(row.configuration) for row in open_rows}
    run_count = sum(max(0, seed_count - len(row.seeds)) for row in rows if row) * (table.fold_count or 1)
    time = f" ({_round_count(run_count * seconds_per_run / 60)} more minutes)" if seconds_per_run else ""
    return f"About {more_rows} would settle it, or {seed_count} seeds{time}."


def _decide_verdict(view: SplitView, seconds_per_run: float | None) -> tuple[StudyVerdict, list[str]]:
    table, metric, ranked = view.table, format_metric(view.table.metric), rank_comparisons(view.comparisons)
    if best := next((row for row in ranked if row.verdict == "better"), None):
        gain = f"{best.difference:.1f} points of {metric} (95% interval {best.low:.1f} to {best.high:.1f})"
        return "better", [f"{format_title(table, best)} helps by {gain}."]
    if not ranked:
        return "undecided", ["Undecided: this table compares no methods."]
    if any(row.verdict == "too few seeds" or row.high is None for row in ranked):
        return "undecided", [f"Undecided: telling a gain from noise takes {MIN_RUNS_FOR_VERDICT} seeds for each row."]
    highest = max(ranked, key=lambda row: row.high or 0.0)
    bound = max(highest.high or 0.0, 0.0)
    if bound < table.useful_gain:
        return "no_useful_gain", [f"None of these methods can give more than {bound:.1f} points of {metric}."]
    headline = (
        f"Undecided: no method is shown to help, but {format_title(table, highest)} could give up to "
        f"{bound:.1f} points of {metric}."
    )
    open_rows = [row for row in ranked if (row.high or 0.0) >= table.useful_gain]
    return "undecided", [headline, _describe_requirement(view, open_rows, seconds_per_run)]


def _describe_curve(view: SplitView, points: Sequence[tuple[int, float]]) -> Iterator[str]:
    if len(points) < 2:
        return
    if not (curve := LearningCurve.fit(points)):
        yield f"The score did not rise from {points[0][0]:,} to {points[-1][0]:,} training rows."
        return
    size = points[-1][0]
    yield f"Twice the {size:,} training rows of each run would give about {100 * curve.predict_gain(2):+.1f} points."
    for row in rank_comparisons(view.comparisons):
        if row.verdict == "better" and row.estimate:
            factor = curve.find_size_factor(row.estimate.mean)
            count = _round_count((min(factor, _MAX_SIZE_FACTOR) - 1) * size)
            quantifier = "over" if factor > _MAX_SIZE_FACTOR else "about"
            yield f"The gain of {format_title(view.table, row)} is worth {quantifier} {count} labelled rows."


def compose_answer(view: SplitView, choice: Choice, expected: ExpectedScore, seconds_per_run: float | None) -> Answer:
    """`seconds_per_run` is the wall time that one more training run adds."""
    table, delivered = view.table, view.table.get_configuration(choice.configuration)
    verdict, summary = _decide_verdict(view, seconds_per_run)
    recipe = "without augmentation" if delivered.method == BASELINE_METHOD else f"with {delivered.method}"
    if not table.repeated:
        recipe += f", the best on {'the folds' if table.fold_count else 'dev'}"
    elif delivered.model != table.default_configuration.model:
        recipe += f": it gains the most over plain {table.default_configuration.model}"
    source = "from cross-validation" if expected.split == "validation" and table.fold_count else f"on {expected.split}"
    summary.append(
        f"Use {delivered.model} {recipe}. Expect {format_metric(table.metric)} {100 * expected.mean:.1f} on new data "
        f"(95% interval {100 * expected.low:.1f} to {100 * expected.high:.1f}, {source})."
    )
    points = [(size, score / 100) for size, score in view.list_curve_points()]
    bounds = [row.high / 100 for row in view.comparisons if row.high is not None]
    return Answer(
        verdict,
        delivered.model,
        delivered.method,
        delivered.amount,
        table.metric,
        expected.mean,
        (expected.low, expected.high),
        max(bounds, default=None),
        points,
        [*summary, *_describe_curve(view, points)],
    )
