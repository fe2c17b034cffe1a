"""Time one side of a comparison in a separate process, and tabulate the ratios."""

import multiprocessing
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple


class Timing(NamedTuple):
    rows_per_second: float
    memory_mb: int
    changed_count: int | None = None  # for an augmenter: the texts whose output differs from their input


def run_in_new_process[T](
    measure: Callable[..., T], *arguments: Any, initializer: Callable[[], None] | None = None
) -> T:
    """`initializer` runs before the module of `measure` is imported."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer) as executor:
        return executor.submit(measure, *arguments).result()


def create_comparison_row(job: str, peer: str, medaug_timing: Timing, peer_timing: Timing) -> dict[str, Any]:
    """A ratio above 1 means that medaug is faster."""
    return {
        "job": job,
        "peer": peer,
        "ratio": medaug_timing.rows_per_second / peer_timing.rows_per_second,
        "medaug_rate": medaug_timing.rows_per_second,
        "peer_rate": peer_timing.rows_per_second,
        "medaug_peak_mb": medaug_timing.memory_mb,
        "peer_peak_mb": peer_timing.memory_mb,
    }


def format_comparison_rows(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    return [
        {
            "Job": row["job"],
            "Peer": row["peer"],
            **({"Precision": row["precision"]} if "precision" in row else {}),
            "Ratio": f"{row['ratio']:.1f}",
            "medaug rows/s": f"{row['medaug_rate']:,.2f}",
            "Peer rows/s": f"{row['peer_rate']:,.2f}",
            "medaug MB": f"{row['medaug_peak_mb']:,}",
            "Peer MB": f"{row['peer_peak_mb']:,}",
        }
        for row in rows
    ]
