"""The rows and settings that both sides of a comparison receive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from medaug.augment.standalone import augment_records
from medaug.core.errors import InputError
from medaug.core.pretrained import load_tokenizer
from medaug.core.records import Record
from medaug.models.kinds.transformer import TransformerModel
from medaug.tasks.task import Task

from .settings import Benchmark


@dataclass(frozen=True)
class Workload:
    task: Task
    settings: TransformerModel
    rows: list[Record]
    is_training: bool


def _augment_premises(records: Sequence[Record], statement_count: int) -> list[Record]:
    """Return two original statements for each premise, and AEDA variants of them up to `statement_count`."""
    by_premise = groupby(sorted(records, key=attrgetter("cluster")), attrgetter("cluster"))
    originals = [record for _, group in by_premise if len(members := list(group)) > 1 for record in members[:2]]
    if not originals:
        return []
    return originals + augment_records(originals, "aeda", seed=1, per_example=statement_count // 2 - 1)[0]


def _select_batches(
    rows: Sequence[Record], count_tokens: Callable[[Record], int], batch_count: int, batch_size: int
) -> list[Record]:
    """Return batches of similar length, at evenly spaced quantiles of length. Each starts at a premise's first row.

    A small random sample would need far more padding than a full epoch does, which would bias against the peers.
    """
    ordered = sorted(rows, key=lambda row: (count_tokens(row), row.context or "", row.id))
    selected: list[Record] = []
    end = 0
    for batch_index in range(batch_count):
        start = max(end, int((batch_index + 0.5) * len(ordered) / batch_count) - batch_size // 2)
        while (
            end < start < len(ordered)
            and ordered[start].context
            and ordered[start].context == ordered[start - 1].context
        ):
            start -= 1
        end = start + batch_size
        selected += ordered[start:end]
    return selected


def _select_premises(rows: Sequence[Record], row_count: int) -> list[Record]:
    """Return about `row_count` rows: all the statements of evenly spaced premises."""
    premises = sorted({row.context or row.id for row in rows}, key=lambda premise: (len(premise), premise))
    step = max(1, len(rows) // row_count)
    selected = set(premises[step // 2 :: step])
    return [row for row in rows if (row.context or row.id) in selected]


def create_workload(
    benchmark: Benchmark, settings: TransformerModel, task: Task, records: Sequence[Record]
) -> Workload:
    rows = task.create_examples(records)
    if benchmark.statements:
        rows = _augment_premises(rows, benchmark.statements)
    if benchmark.predict:
        rows = _select_premises(rows, benchmark.rows)
    else:
        tokenizer = load_tokenizer(settings.checkpoint)

        def count_tokens(row: Record) -> int:
            text = row.context if task.example_kind.uses_context else row.text
            return len(tokenizer.tokenize(text or "", verbose=False))

        rows = _select_batches(rows, count_tokens, benchmark.rows // settings.batch_size, settings.batch_size)
    if not rows:
        raise InputError(
            f"speed: no row of the data set '{benchmark.dataset}' is selected by rows={benchmark.rows} and "
            f"statements={benchmark.statements}. Raise rows, or unset statements if no premise has two."
        )
    return Workload(task, settings, rows, is_training=not benchmark.predict)
