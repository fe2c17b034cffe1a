"""The display names of metrics, configurations and counts."""

from medaug.report.grid import BASELINE_METHOD, Configuration, Grid

CLASS_F1_PREFIX = "f1_"


def format_metric(metric: str) -> str:
    if metric.startswith(CLASS_F1_PREFIX):
        return f"F1 {metric.removeprefix(CLASS_F1_PREFIX)}"
    return metric.replace("self_", "self-").replace("_", " ").capitalize().replace("f1", "F1")


def format_mean_count(count: float) -> str:
    """A mean over seeds keeps a decimal, so that a shortfall is never rounded away."""
    return f"{count:.0f}" if float(count).is_integer() else f"{count:.1f}"


def format_configuration(grid: Grid, configuration: Configuration) -> str:
    """The model is named only if the grid has several."""
    has_several_models = len({other.model for other in grid.configurations if not other.trivial}) > 1
    if configuration.method == BASELINE_METHOD:
        return configuration.model if configuration.trivial or has_several_models else "no augmentation"
    title = f"{configuration.model} with {configuration.method}" if has_several_models else configuration.method
    if not configuration.parts:
        return title
    unit = "rows" if configuration.amount.startswith("n") else "per example"
    return f"{title}, {int(configuration.amount[1:]):,} {unit}"
