"""Infer the columns of a file that has one token in each line."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from medaug.formats.columns import STANDARD_NAMES, Columns, compact_column_name, normalize_column_name, parse_position
from medaug.formats.group_columns import detect_group_column
from medaug.formats.tags import has_prefix, is_standard_tag

DOCUMENT_MARKER = "-DOCSTART-"
SAMPLE_LINE_COUNT = 1000

_TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "text")
_TAG_NAMES = {"tag", "tags", "ner", "nertag", "nertags", "entity", "labels", "bio", "iob", *STANDARD_NAMES["label"]}
_CHUNK_TAG = re.compile(r"[BIE]-(?:NP|VP|PP)")
_SENTENCE_ID_NAME = re.compile(r"sent(?:ence)?(?:id|idx|index|no|nr|num|number)?")
_IDENTIFIER = re.compile(r"(?:\S+ )?\S*\d\S*|")


class TokenLayout(NamedTuple):
    width: int
    token_index: int
    tag_index: int  # negative, since a token with a space shifts the columns after it
    id_indices: list[int]  # the columns that identify its sentence or document
    counter_index: int | None  # the column that numbers the tokens of a sentence
    header: list[str]


def is_sentence_id(name: str) -> bool:
    return _SENTENCE_ID_NAME.fullmatch(compact_column_name(name)) is not None


def _is_header(fields: Sequence[str], columns: Columns) -> bool:
    names = set(map(compact_column_name, fields))
    if columns.text and columns.label and not parse_position(columns.text):
        return {compact_column_name(columns.text), compact_column_name(columns.label)} <= names
    return not names.isdisjoint(_TOKEN_NAMES) and not names.isdisjoint(_TAG_NAMES) and not is_standard_tag(fields[-1])


def _find_named_index(name: str | None, header: Sequence[str], width: int) -> int | None:
    keys = list(map(normalize_column_name, header))
    if name and normalize_column_name(name) in keys:
        return keys.index(normalize_column_name(name))
    position = parse_position(name)
    return position - 1 if position and position <= width else None


def _find_tag_index(column_values: Sequence[Sequence[str]], header: Sequence[str]) -> int | None:
    """Return the last column of tags. Tags without a prefix are recognized by `O`, or by following chunk tags."""
    for index in reversed(range(0 if header else 1, len(column_values))):
        values = column_values[index]
        follows_chunks = index > 1 and any(map(_CHUNK_TAG.fullmatch, column_values[index - 1]))
        if (
            sum(map(is_standard_tag, values)) > 0.7 * len(values)
            or values.count("O") >= 0.2 * len(values)
            or (follows_chunks and any(value.isalpha() for value in values))
        ):
            return index
    return None


def _compute_repetition(values: Sequence[str]) -> float:
    """Return the fraction of values that are empty or equal to the previous one."""
    return sum(value in (previous, "") for previous, value in pairwise(values)) / max(len(values) - 1, 1)


def _is_counter(values: Sequence[str]) -> bool:
    return (
        values[0] in ("0", "1")
        and all(value.isdecimal() and len(value) < 10 for value in values)
        and all(value == values[0] or int(value) == int(previous) + 1 for previous, value in pairwise(values))
        and _compute_repetition(values) < 0.5
    )


def _find_token_index(column_values: Sequence[Sequence[str]], header: Sequence[str], tag_index: int) -> int:
    """Return the first column that holds neither numbers nor identifiers."""
    names = list(map(compact_column_name, header))
    if name := next((name for name in _TOKEN_NAMES if name in names), None):
        return names.index(name)
    for index, values in enumerate(column_values[: max(tag_index - 1, 0)]):
        is_number = all(map(str.isdecimal, values))
        if not is_number and (
            len(values) < 2 or not (_compute_repetition(values) >= 0.5 or all(map(_IDENTIFIER.fullmatch, values)))
        ):
            return index
    return tag_index - 1


def _list_id_indices(column_values: Sequence[Sequence[str]], header: Sequence[str], token_index: int) -> list[int]:
    """Return the columns that are constant within a sentence, with a named group column first."""
    cells = dict(zip(header, map(list, column_values), strict=False))
    group_key, _ = detect_group_column(list(cells), lambda key: list(filter(None, cells[key])))
    names = [key for key in cells if key.casefold() == "id" or is_sentence_id(key)]
    group_indices = [header.index(group_key)] if group_key else []
    indices = dict.fromkeys([*group_indices, *range(token_index), *map(header.index, names)])
    return [index for index in indices if index != token_index and _compute_repetition(column_values[index]) >= 0.3]


def infer_layout(sample: Sequence[list[str]], columns: Columns) -> TokenLayout | None:
    """Infer the columns from the fields of the first lines. Return None if no column holds tags."""
    lines = [fields for fields in sample if fields and DOCUMENT_MARKER not in fields]
    lines = [fields for fields in lines if not fields[0].startswith("#") or is_standard_tag(fields[-1])]
    header = next((fields for fields in lines[:5] if _is_header(fields, columns)), [])
    lines = lines[lines.index(header) + 1 :] if header else lines
    widths = Counter(len(fields) for fields in lines if len(fields) > 1)
    if not widths:
        return None
    width = max(widths, key=lambda width: (widths[width], -width))
    if widths[width] < 0.5 * len(lines):
        return None
    column_values = list(zip(*(fields for fields in lines if len(fields) == width), strict=True))
    tag_index = _find_named_index(columns.label, header, width)
    if tag_index is None and (tag_index := _find_tag_index(column_values, header)) is None:
        return None
    token_index = _find_named_index(columns.text, header, width)
    if token_index is None:
        token_index = _find_token_index(column_values, header[:width], tag_index)
    if token_index in (-1, tag_index):
        return None
    counter_index = next((index for index in range(token_index) if _is_counter(column_values[index])), None)
    id_indices = [
        index
        for index in _list_id_indices(column_values, header, token_index)
        if index not in (counter_index, tag_index)
    ]
    return TokenLayout(width, token_index, tag_index - width, id_indices, counter_index, header)


def holds_tagged_tokens(sample: Sequence[list[str]], columns: Columns) -> bool:
    """Distinguish tagged tokens from texts with labels such as `O` or `B-cell`, in a file of either suffix."""
    if not (layout := infer_layout(sample, columns)):
        return False
    lines = [fields for fields in sample if len(fields) == layout.width and fields != layout.header]
    tags = [fields[layout.tag_index] for fields in lines]
    if sum(" " not in fields[layout.token_index] for fields in lines) <= 0.7 * len(lines):
        return False
    has_sentences = any(not previous and fields for previous, fields in pairwise(sample[2:]))
    if any(map(has_prefix, tags)) or {"B", "I"} <= set(tags):
        is_tagged = sum(map(is_standard_tag, tags)) > 0.7 * len(tags)
        if is_tagged and (has_sentences or "O" in tags or {"B", "I"} <= {tag[:1] for tag in tags}):
            return True
    has_token_header = bool(layout.header) and compact_column_name(layout.header[layout.token_index]) != "text"
    outside_fraction = tags.count("O") / len(tags)
    if has_sentences or has_token_header:
        return outside_fraction >= 0.2
    return not layout.header and (outside_fraction > 0.7 or any(_CHUNK_TAG.fullmatch(fields[-2]) for fields in lines))
