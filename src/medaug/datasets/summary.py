"""The statistics and caveats of a prepared data set, stored as reading.json."""

import msgspec


class DatasetSummary(msgspec.Struct):
    rows: dict[str, int]  # row count by split
    dropped: dict[str, list[str]]  # record ids by reason
    seen_in_training: dict[str, list[str]]  # by split, the ids whose input equals a training row's
    labels: dict[str, int]  # count of training rows, or spans, by label
    notes: list[str] = []  # whole sentences that quote no text or id of a record, since reports are shared
