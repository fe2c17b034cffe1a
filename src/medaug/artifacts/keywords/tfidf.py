"""Each text's keyword."""

import re
from collections.abc import Sequence

from medaug.artifacts.base import ARTIFACTS, Artifact, Workspace
from medaug.artifacts.keywords.tables import read_table, write_table
from medaug.core.records import Record

WORD = re.compile(r"(?<![\w'’/-])[^\W\d_]{3,}(?![\w'’/-])")  # not a part of IL-6 or mg/day


def _mask_spans(record: Record) -> str:
    text = record.text
    for span in (record.spans or ()) if record.is_tagged else ():
        text = text[: span.start] + "_" * (span.end - span.start) + text[span.end :]
    return text


def find_keywords(records: Sequence[Record]) -> dict[str, str]:
    """Return the lower-cased word of highest TF-IDF by record id. Ties are broken alphabetically."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(token_pattern=WORD.pattern, stop_words="english")
    try:
        weights = vectorizer.fit_transform(map(_mask_spans, records))
    except ValueError:  # the vocabulary is empty
        return {}
    weights.sort_indices()
    words, row_offsets = vectorizer.get_feature_names_out(), weights.indptr
    return {
        record.id: words[weights.indices[start + weights.data[start:end].argmax()]]
        for record, start, end in zip(records, row_offsets, row_offsets[1:], strict=False)
        if start < end
    }


@ARTIFACTS.register
class Keywords(Artifact[dict[str, str]]):
    name = "find_keywords"
    path_pattern = "keywords/{dataset}.tsv"

    dataset: str

    def write_file(self, workspace: Workspace) -> None:
        write_table(self.resolve_path(workspace), ("id", "keyword"), find_keywords(workspace.read_examples()).items())

    def read_file(self, workspace: Workspace) -> dict[str, str]:
        return {row[0]: row[1] for row in read_table(self.resolve_path(workspace))}
