"""The keyword and neighbour tables, which are TSV files with a header row."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from medaug.core.files import read_text, write_text


class Neighbour(NamedTuple):
    keyword: str
    word: str
    similarity: float
    doubt: str  # why the swap may change the meaning, or empty


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    buffer = io.StringIO()
    csv.writer(buffer, "excel-tab").writerows([header, *rows])
    write_text(path, buffer.getvalue())


def read_table(path: Path) -> list[list[str]]:
    """Return the rows after the header."""
    return list(csv.reader(io.StringIO(read_text(path), newline=""), "excel-tab"))[1:]


def read_neighbours(path: Path) -> list[Neighbour]:
    return [Neighbour(keyword, word, float(similarity), doubt) for keyword, word, similarity, doubt in read_table(path)]
