"""Random word vectors in BioWordVec's file format."""

from collections.abc import Sequence
from itertools import batched, chain, count, islice
from pathlib import Path

import numpy as np

from medaug.artifacts.keywords.neighbours import list_candidate_words
from medaug.core.records import Record

DIMENSIONS = 200
_WORDS_PER_CHUNK = 10_000


def write_random_vectors(path: Path, records: Sequence[Record], word_count: int) -> None:
    """The candidate words of `records` come first, and synthetic words pad the file to `word_count`."""
    padding, rng = (f"x{number}" for number in count()), np.random.default_rng(0)
    words = islice(chain(sorted(list_candidate_words(records, None)), padding), word_count)
    with path.open("wb") as file:
        file.write(f"{word_count} {DIMENSIONS}\n".encode())
        for chunk in batched(words, _WORDS_PER_CHUNK, strict=False):
            vectors = (rng.random((len(chunk), DIMENSIONS), np.float32) - 0.5).astype("<f4")
            file.writelines(
                word.encode() + b" " + vector.tobytes() + b"\n" for word, vector in zip(chunk, vectors, strict=True)
            )
