"""Each comparison in plain words."""

from collections.abc import Sequence

from medaug.report.comparison import Comparison
from medaug.report.formatting import format_configuration, format_mean_count, format_metric
from medaug.report.grid import BASELINE_METHOD, Grid

CONTROL_METHOD = "oversample"


def format_title(grid: Grid, comparison: Comparison) -> str:
    title = format_configuration(grid, comparison.configuration)
    if comparison.added >= comparison.asked:
        return title
    return f"{title} ({format_mean_count(comparison.added)} of {format_mean_count(comparison.asked)} rows added)"


def _describe_difference(grid: Grid, comparison: Comparison) -> str:
    interval = "" if comparison.low is None else f" ({comparison.low:+.1f} to {comparison.high:+.1f})"
    return f"{format_title(grid, comparison)}: {comparison.difference:+.1f} points{interval}."


def _describe_with_control(grid: Grid, comparison: Comparison, comparisons: Sequence[Comparison]) -> str:
    """The control is asked for the same amount, but a method can fall short, and a combination adds more."""
    configuration, description = comparison.configuration, _describe_difference(grid, comparison)
    control_configuration = grid.find_configuration(configuration.model, CONTROL_METHOD, configuration.amount)
    control = next((other for other in comparisons if other.configuration == control_configuration), None)
    if control is None or control is comparison:
        return description
    rows = "as many rows"
    if control.added != comparison.added:
        rows = f"{format_mean_count(control.added)} rows, against this method's {format_mean_count(comparison.added)},"
    return f"{description} Plain repetition of {rows} gave {control.difference:+.1f}."


def rank_comparisons(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Return those that have a reference, the largest gain first."""
    return sorted((row for row in comparisons if row.verdict), key=lambda row: -(row.difference or 0.0))


def list_findings(grid: Grid, comparisons: Sequence[Comparison]) -> list[str]:
    ranked = rank_comparisons(comparisons)
    better, worse, within_noise = (
        [row for row in ranked if row.verdict == verdict] for verdict in ("better", "worse", "within noise")
    )
    findings = [f"Helped: {_describe_with_control(grid, row, comparisons)}" for row in better]
    findings += [f"Hurt: {_describe_difference(grid, row)}" for row in worse]
    if within_noise:
        findings.append(
            f"Within noise: {len(within_noise)} of {len(ranked)} comparison(s). The highest of these is "
            f"{_describe_with_control(grid, within_noise[0], comparisons)}"
        )
    baselines = [row for row in reversed(comparisons) if row.configuration.method == BASELINE_METHOD]
    scores = ", ".join(f"{row.configuration.model} {row.score:.1f}" for row in baselines)
    return [*findings, f"{format_metric(grid.metric)} without augmentation: {scores}."]
