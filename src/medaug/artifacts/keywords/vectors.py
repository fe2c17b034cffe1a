"""Read selected words from a word2vec binary file of any size, in bounded memory."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from medaug.core.errors import InputError

_CHUNK_BYTES = 1 << 23
_MAX_WORD_BYTES = 10_000
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_TEXT_VECTOR = re.compile(rb"\S+( -?\d[\d.e+-]*){3}")
_FORMAT_HINT = "medaug reads word2vec's binary format, as in BioWordVec's bio_embedding_intrinsic"


def _parse_header(path: Path, first_chunk: bytes) -> tuple[int, int, int]:
    """Return the word count, the dimension count and the offset of the first word."""
    if first_chunk.startswith(_FASTTEXT_MAGIC):
        raise InputError(f"{path} is a fastText model. {_FORMAT_HINT}.")
    header = re.match(rb"(\d{1,10}) (\d{1,4}) ?\r?\n", first_chunk)
    if _TEXT_VECTOR.match(first_chunk, header.end() if header else 0):
        raise InputError(f"{path} holds vectors as text. {_FORMAT_HINT}.")
    if not header:
        raise InputError(f"{path} does not begin with a number of words and of dimensions. {_FORMAT_HINT}.")
    return int(header[1]), int(header[2]), header.end()


def read_vectors(path: Path, requested_words: Collection[str]) -> tuple[list[str], NDArray[np.float32]]:
    """Return the `requested_words` that are in the file, in its order, and their vectors at unit length."""
    remaining, words, vector_bytes = {word.encode() for word in requested_words}, [], bytearray()
    with path.open("rb") as file:
        data = file.read(_CHUNK_BYTES)
        word_count, dimensions, start = _parse_header(path, data)
        vector_size = 4 * dimensions
        for word_number in range(1, word_count + 1):
            if len(data) - start < vector_size + _MAX_WORD_BYTES and (chunk := file.read(_CHUNK_BYTES)):
                data, start = data[start:] + chunk, 0
            space_index = data.find(b" ", start)
            end = space_index + 1 + vector_size
            if space_index < 0 or end > len(data):
                raise InputError(f"{path} is cut off or damaged at word {word_number:,} of {word_count:,}")
            if (word := data[start:space_index].lstrip(b"\n")) in remaining:
                remaining.remove(word)
                words.append(word.decode())
                vector_bytes += data[space_index + 1 : end]
            start = end
    vectors = np.frombuffer(vector_bytes, "<f4").reshape(-1, dimensions)
    vectors /= np.sqrt(np.einsum("wd,wd->w", vectors, vectors)).clip(1e-12)[:, None]
    return words, vectors
