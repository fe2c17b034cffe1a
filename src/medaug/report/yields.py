"""A table of how many generations were accepted for training, and why the others were rejected."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from medaug.core.labels import filter_by_classes
from medaug.core.records import Generation, Record
from medaug.report.render import Section, write_table
from medaug.tasks.task import InferenceLabels

_NOTE = "A source is served if it has an accepted reply. Entailed is out of all the entailed training statements."


def write_yields(
    paths: Mapping[str, Path],
    title: str,
    examples: Sequence[Record],
    inference: InferenceLabels | None,
    generations_by_file: Mapping[str, Sequence[Generation]],
) -> None:
    entailed_ids = {row.id for row in filter_by_classes(examples, [inference.entailment])} if inference else set()
    csv_rows, formatted_rows = [], []
    for name, generations in generations_by_file.items():
        source_ids = {generation.source_id for generation in generations}
        served_ids = {generation.source_id for generation in generations if not generation.rejected}
        reasons = Counter(generation.rejected for generation in generations if generation.rejected)
        reply_count = len(generations)
        counts = {"sources": len(source_ids), "replies": reply_count, "accepted": reply_count - reasons.total()}
        percentages = {"sources_served": 100 * len(served_ids) / max(len(source_ids), 1)}
        if entailed_ids:
            percentages["entailed_served"] = 100 * len(served_ids & entailed_ids) / len(entailed_ids)
        rejections = "; ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        csv_rows.append({"generations": name, **counts, **percentages, "rejected": rejections})
        cells = {"generations": name, **{key: f"{count:,}" for key, count in counts.items()}}
        cells |= {key: f"{value:.1f}%" for key, value in percentages.items()} | {"rejected": rejections}
        formatted_rows.append({key.replace("_", " ").capitalize(): cell for key, cell in cells.items()})
    write_table(paths, [Section(title, formatted_rows, [_NOTE])], csv_rows, {})
