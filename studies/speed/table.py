"""Format the speed table from the measurements of its jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from medaug.report.render import Section

from .timing import format_comparison_rows

type Rows = Sequence[Mapping[str, Any]]

_STUDY_NOTES = [
    "medaug's time is that of medaug run in an empty directory, from the process's start to the results table.",
    "The peer is one process that trains, predicts and scores each run in turn, on all cores, with the same rows, "
    "updates and learning rates. Its time includes its imports. It receives medaug's splits and augmented rows, and "
    "saves no model.",
    "A score is the mean test F1 over all runs, in percent.",
]
_THROUGHPUT_NOTES = [
    "Both sides get the same checkpoint, rows, tokens and examples per update. Times include tokenizing and "
    "exclude loading. MB is the process's peak resident memory."
]


class Measurement(msgspec.Struct):
    """The file of one job."""

    rows: list[dict[str, Any]]
    settings: dict[str, Any]


def _format_study_rows(rows: Rows) -> list[dict[str, str]]:
    return [
        {
            "Job": row["job"],
            "Peer": row["peer"],
            "Precision": row["precision"],
            "Ratio": f"{row['ratio']:.1f}",
            "Runs": str(row["runs"]),
            "Updates in all": f"{row['updates']:,}",
            "medaug seconds": f"{row['medaug_seconds']:,.0f}",
            "Peer seconds": f"{row['peer_seconds']:,.0f}",
            "medaug score": f"{row['medaug_score']:.1f}",
            "Peer score": f"{row['peer_score']:.1f}",
        }
        for row in rows
    ]


def _describe_machines(rows: Rows) -> list[str]:
    """Jobs that were repeated separately may differ in these."""
    return list(dict.fromkeys(f"{row['processor']}; {row['libraries']}." for row in rows))


def create_sections(rows: Rows) -> list[Section]:
    sections = []
    if study_rows := [row for row in rows if "runs" in row]:
        title, notes = "speed: a whole study beside a loop over the transformers Trainer", _STUDY_NOTES
        sections.append(Section(title, _format_study_rows(study_rows), [*_describe_machines(study_rows), *notes]))
    if rate_rows := [row for row in rows if "runs" not in row]:
        title, notes = "speed: medaug beside the transformers Trainer", _THROUGHPUT_NOTES
        sections.append(Section(title, format_comparison_rows(rate_rows), [*_describe_machines(rate_rows), *notes]))
    return sections
