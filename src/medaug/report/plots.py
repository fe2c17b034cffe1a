"""The plots of a report, as SVG."""

from collections import defaultdict
from collections.abc import Sequence
from math import isnan

import numpy as np

from medaug.evaluate.forecasts import LearningCurve
from medaug.report.comparison import Comparison
from medaug.report.figures import create_axes, encode_figure
from medaug.report.formatting import format_configuration, format_metric
from medaug.report.grid import Grid

_VERDICT_COLOURS = {"better": "#0a7d4f", "worse": "#b3261e"}
_NEUTRAL_COLOUR = "#5f6b7a"
_WIDTH_INCHES = 8


def _format_axis_metric(grid: Grid) -> str:
    return format_metric(grid.metric).replace("$", r"\$")  # matplotlib parses $...$ as a formula


def plot_differences(grid: Grid, comparisons: Sequence[Comparison]) -> bytes | None:
    if not (compared := [row for row in comparisons if row.difference is not None]):
        return None
    axes = create_axes(_WIDTH_INCHES, 0.9 + 0.32 * len(compared))
    axes.axvline(0, color="black", linewidth=0.8)
    for index, row in enumerate(compared):
        assert row.difference is not None
        margin = None if row.high is None else row.high - row.difference
        colour = _VERDICT_COLOURS.get(row.verdict or "", _NEUTRAL_COLOUR)
        axes.errorbar(row.difference, index, xerr=margin, fmt="o", color=colour, capsize=3)
    axes.set_yticks(range(len(compared)), [format_configuration(grid, row.configuration) for row in compared])
    axes.set(ylim=(len(compared) - 0.5, -0.5), xlabel=f"Difference in {_format_axis_metric(grid)}, in points")
    return encode_figure(axes)


def plot_score_by_count(grid: Grid, comparisons: Sequence[Comparison]) -> bytes | None:
    lines = defaultdict(list)
    for row in sorted(comparisons, key=lambda row: row.added):
        if row.configuration.parts:
            lines[row.configuration.model, row.configuration.method].append(row)
    if not lines:
        return None
    axes, has_several_models = create_axes(_WIDTH_INCHES, 3.6), len({model for model, _ in lines}) > 1
    for (model, method), augmented in lines.items():
        baseline = grid.find_configuration(model)
        points = [*(row for row in comparisons if row.configuration == baseline), *augmented]
        counts, scores = [row.added for row in points], [row.score for row in points]
        errors = [0 if isnan(row.sd) else row.sd for row in points]
        label = f"{model}, {method}" if has_several_models else method
        axes.errorbar(counts, scores, errors, marker="o", capsize=3, label=label)
    axes.set(xlabel="Rows added", ylabel=_format_axis_metric(grid))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return encode_figure(axes)


def plot_learning_curve(
    grid: Grid, points: Sequence[tuple[int, float]], comparisons: Sequence[Comparison]
) -> bytes | None:
    """`points` are training sizes and scores in points. A method that helps is drawn at the largest size."""
    if len(points) < 2:
        return None
    axes, (size, score) = create_axes(_WIDTH_INCHES, 3.2), points[-1]
    axes.plot(*zip(*points, strict=True), marker="o", color=_NEUTRAL_COLOUR, label="measured")
    if curve := LearningCurve.fit([(rows, value / 100) for rows, value in points]):
        factors = np.linspace(1, 2, 20)
        scores = [score + 100 * curve.predict_gain(factor) for factor in factors]
        axes.plot(size * factors, scores, linestyle="--", color=_NEUTRAL_COLOUR, label="extrapolated")
    for row in comparisons:
        if row.verdict == "better":
            axes.plot(size, score + (row.difference or 0), "^", label=format_configuration(grid, row.configuration))
    axes.set(xlabel="Labelled training rows", ylabel=_format_axis_metric(grid), xlim=(0, None))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return encode_figure(axes)
