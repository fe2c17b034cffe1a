"""Pairs: one label for a text and its context."""

from collections.abc import Sequence

from medaug.core.records import Record
from medaug.tasks.base import TASK_KINDS
from medaug.tasks.classification import Classification


@TASK_KINDS.register
class PairClassification(Classification):
    name = "pairs"
    priority = 1
    uses_context = True

    def matches_records(self, records: Sequence[Record]) -> bool:
        return any(record.context for record in records)
