"""Each configuration against its reference, on the table's metric."""

from typing import NamedTuple

import pandas as pd

from medaug.evaluate.comparison import MIN_RUNS_FOR_VERDICT, Estimate, Verdict, assign_verdicts, compare_arms
from medaug.report.grid import Configuration, Grid
from medaug.report.results import check_metrics, select_arm, select_runs, summarize_scores


class Comparison(NamedTuple):
    """Scores are in points, and counts are means over the seeds. The last two fields need a reference."""

    configuration: Configuration
    asked: float
    added: float
    score: float
    sd: float  # NaN for one seed
    estimate: Estimate | None = None  # of the difference, from 0 to 1
    verdict: Verdict | None = None

    @property
    def difference(self) -> float | None:
        return 100 * self.estimate.mean if self.estimate else None

    def _get_bound(self, sign: int) -> float | None:
        margin = self.estimate.compute_margin() if self.estimate else None
        return None if self.estimate is None or margin is None else 100 * (self.estimate.mean + sign * margin)

    @property
    def low(self) -> float | None:
        return self._get_bound(-1)

    @property
    def high(self) -> float | None:
        return self._get_bound(1)


def count_comparisons(grid: Grid) -> int:
    """Return the number of configurations that can get a verdict."""
    runs_per_seed = grid.fold_count if grid.repeated else 1
    return sum(
        grid.find_reference(row) is not None and len(row.seeds) * runs_per_seed >= MIN_RUNS_FOR_VERDICT
        for row in grid.configurations
    )


def compare_configurations(grid: Grid, results: pd.DataFrame) -> list[Comparison]:
    """`results` are those of one split. Run noise is pooled over the configurations that share a reference."""
    check_metrics(grid, results, [grid.metric])
    estimates: dict[Configuration, Estimate] = {}
    for reference in filter(None, dict.fromkeys(map(grid.find_reference, grid.configurations))):
        family = [row for row in grid.configurations if grid.find_reference(row) == reference]
        reference_arm, *arms = (select_arm(results, row.name, grid.metric) for row in (reference, *family))
        estimates |= zip(family, compare_arms(reference_arm, arms), strict=True)
    verdicts = dict(zip(estimates, assign_verdicts(list(estimates.values())), strict=True))
    scores, comparisons = summarize_scores(results).xs(grid.metric, level="metric"), []
    for row in grid.configurations:
        runs = select_runs(results, row.name)
        asked, added, score, sd = map(float, (runs["asked"].mean(), runs["added"].mean(), *scores.loc[row.name]))
        comparisons.append(Comparison(row, asked, added, score, sd, estimates.get(row), verdicts.get(row)))
    return comparisons
