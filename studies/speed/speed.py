"""The throughput of training or prediction. Each side is timed in a separate process, sequentially."""

import logging
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from medaug.core.memory import configure_allocator, get_peak_memory_mb
from medaug.core.records import Record
from medaug.models.base import Objective, TrainingInputs
from medaug.models.transformer.network import Network
from medaug.models.transformer.training import Trainer

from .conditions import describe_conditions
from .peers import Runner, create_peer_runner
from .settings import Benchmark, Peer
from .timing import Timing, create_comparison_row, run_in_new_process
from .workloads import Workload

log = logging.getLogger(__name__)

WARMUP_ROW_COUNT = 4


def create_medaug_runner(workload: Workload) -> Runner:
    """The runner makes one pass over its rows, through the code that the train and predict rules call."""
    settings = workload.settings.model_copy(update={"epochs": 1, "updates": None, "min_updates": 0})
    network = Network(settings.checkpoint, settings, workload.task)

    def train_epoch(rows: Sequence[Record]) -> int:
        trainer = Trainer(network, settings, TrainingInputs(workload.task, rows, [], Objective(), seed=1))
        return sum(1 for _ in trainer.iterate_updates())

    return train_epoch if workload.is_training else network.predict_probabilities


def measure_throughput(peer: Peer | None, workload: Workload, min_seconds: float) -> Timing:
    """Time `peer`, or medaug if it is None. Loading and the warm-up are excluded."""
    run_pass = create_peer_runner(peer, workload) if peer else create_medaug_runner(workload)
    run_pass(workload.rows[-WARMUP_ROW_COUNT:])
    start, pass_count = perf_counter(), 0
    while not pass_count or perf_counter() - start < min_seconds:
        run_pass(workload.rows)
        pass_count += 1
    return Timing(pass_count * len(workload.rows) / (perf_counter() - start), get_peak_memory_mb())


def compare_with_peers(name: str, benchmark: Benchmark, workload: Workload) -> list[dict[str, Any]]:
    """Return a table row for each of `benchmark.peers`."""
    seconds, rows = benchmark.seconds, []
    medaug_timing = run_in_new_process(measure_throughput, None, workload, seconds, initializer=configure_allocator)
    for peer in benchmark.peers:
        peer_timing = run_in_new_process(measure_throughput, peer, workload, seconds)
        row = create_comparison_row(name, peer, medaug_timing, peer_timing)
        log.info("%s: medaug %.2f rows/s, %s %.2f rows/s", name, row["medaug_rate"], peer, row["peer_rate"])
        rows.append({**row, "rows": len(workload.rows), **describe_conditions(workload.settings)})
    return rows
