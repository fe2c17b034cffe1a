"""The results frame, of which every table, plot and answer is a view.

It has one row for each split, configuration, seed and metric:

    split, configuration, model, method, amount, size, seed, metric    the coordinates
    score                                                              in points, from 0 to 100
    asked, added, added_labels                                         the run's augmented rows
    count_matrix, fold_indices                                         the outcomes and the fold of each group

Views take the rows of one split. To add an axis, add a column here and select on it as on `split`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean, stdev

import pandas as pd

from medaug.augment.engine import AugmentationCounts
from medaug.core.errors import InputError
from medaug.core.files import read_json
from medaug.core.settings import format_unknown_name
from medaug.evaluate.comparison import Arm, Repeat
from medaug.evaluate.counts import compute_scores, merge_matrices
from medaug.evaluate.scoring import Metrics
from medaug.report.grid import Grid, RunFiles


def _create_run_rows(run: RunFiles) -> Iterator[dict[str, object]]:
    configuration, counts = run.configuration, [read_json(path, AugmentationCounts) for path in run.augmentation_counts]
    matrix, fold_indices = merge_matrices([read_json(path, Metrics).tally for path in run.metrics])
    shared = {
        "split": run.split,
        "configuration": configuration.name,
        **configuration.model_dump(include={"model", "method", "amount", "size"}),
        "seed": run.seed,
        "asked": sum(part.asked for part in counts),
        "added": sum(part.added for part in counts),
        "added_labels": sum((Counter(part.labels) for part in counts), Counter[str]()),
        "count_matrix": matrix,
        "fold_indices": fold_indices,
    }
    return (shared | {"metric": metric, "score": 100 * score} for metric, score in compute_scores(matrix).items())


def read_results(runs: Iterable[RunFiles]) -> pd.DataFrame:
    return pd.DataFrame([row for run in runs for row in _create_run_rows(run)])


def select_split(results: pd.DataFrame, split: str) -> pd.DataFrame:
    return results[results["split"] == split]


def list_metrics(results: pd.DataFrame) -> list[str]:
    """Return the metrics in the scorer's order."""
    return list(results["metric"].unique())


def check_metrics(grid: Grid, results: pd.DataFrame, metrics: Iterable[str]) -> None:
    known = list_metrics(results)
    if unknown := [metric for metric in metrics if metric not in known]:
        raise InputError(f"tables.{grid.name}: {format_unknown_name('score', unknown[0], known)}")


def select_runs(results: pd.DataFrame, configuration: str) -> pd.DataFrame:
    """Return one row for each run of `configuration`, indexed by seed, with the columns that hold for all metrics."""
    runs = results[results["configuration"] == configuration].drop_duplicates("seed")
    return runs.drop(columns=["metric", "score"]).set_index("seed")


def select_arm(results: pd.DataFrame, configuration: str, metric: str) -> Arm:
    runs = select_runs(results, configuration)
    rows = zip(runs.index, runs["count_matrix"], runs["fold_indices"], strict=True)
    return {int(seed): Repeat.from_matrix(matrix, fold_indices, metric) for seed, matrix, fold_indices in rows}


def _compute_sd(scores: pd.Series) -> float:
    return stdev(scores) if len(scores) > 1 else float("nan")


def summarize_scores(results: pd.DataFrame) -> pd.DataFrame:
    """Return `mean` and `sd` over the seeds, indexed by configuration and metric. One seed has an `sd` of NaN."""
    scores = results.groupby(["configuration", "metric"], sort=False)["score"]
    # fmean's sum is exact, so equal scores in another order still tie.
    return pd.DataFrame({"mean": scores.agg(fmean), "sd": scores.agg(_compute_sd)})


def average_counts[K](counts: Iterable[Counter[K]]) -> dict[K, float]:
    """Return the mean over runs of each count."""
    runs = list(counts)
    return {key: total / len(runs) for key, total in sum(runs, Counter[K]()).items()}


def average_confusion(results: pd.DataFrame, configuration: str) -> dict[tuple[str, str], float]:
    """Return the mean frequency over the seeds, by gold label and predicted label."""
    matrices = select_runs(results, configuration)["count_matrix"]
    return average_counts(
        Counter({(gold, predicted): frequency for gold, predicted, frequency in matrix.confusion})
        for matrix in matrices
    )
