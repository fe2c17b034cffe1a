import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_vectors

from medaug.artifacts.keywords.neighbours import list_candidate_words
from medaug.artifacts.keywords.vectors import read_vectors
from medaug.core.errors import InputError

WORDS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters=" \n"), min_size=1)


@given(st.dictionaries(WORDS, st.lists(st.floats(1, 99, width=32), min_size=3, max_size=3), min_size=1), st.booleans())
def test_any_words_read_back_with_or_without_line_ends(tmp_path_factory, vectors, line_ends):
    path = write_vectors(tmp_path_factory.getbasetemp() / "v.bin", vectors, b"\n" if line_ends else b"")
    words, unit_vectors = read_vectors(path, list(vectors)[::2])
    expected = np.array(list(vectors.values()))[::2]
    assert words == list(vectors)[::2]
    assert unit_vectors == pytest.approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xba\x16O/\x0c\0\0\0", "is a fastText model"),
        (b"2 3\nrash 0.1 -0.2 0.3\n", "vectors as text"),
        (b"\x1f\x8b\x08", "does not begin with a number of words"),
        (b"2 1\nrash \0\0\0\0\nfev", "cut off or damaged at word 2 of 2"),
    ],
)
def test_another_format_is_named(tmp_path, content, message):
    (tmp_path / "v.bin").write_bytes(content)
    with pytest.raises(InputError, match=f"v.bin.* {message}"):
        read_vectors(tmp_path / "v.bin", {"rash"})


def write_large_vector_file(path, word_count, dimensions=200):
    """Random vectors for the dictionary's words, and then zero vectors for made-up words."""
    words, rng = sorted(list_candidate_words([], None))[:word_count], np.random.default_rng(0)
    with path.open("wb") as file:
        file.write(f"{word_count} {dimensions}\n".encode())
        file.writelines(f"{word} ".encode() + rng.standard_normal(dimensions, np.float32).tobytes() for word in words)
        file.writelines(f"w{index} ".encode() + bytes(4 * dimensions) for index in range(word_count - len(words)))


@pytest.mark.slow
@pytest.mark.skipif("CI" not in os.environ, reason="writes 1.8 GB")
def test_biowordvecs_size_takes_no_more_memory_than_a_small_file(tmp_path):
    program = """
import sys, pathlib
from medaug.artifacts.keywords.neighbours import find_neighbours, list_candidate_words
candidates = list_candidate_words([], None)
assert len(find_neighbours(sorted(candidates)[::50], candidates, pathlib.Path(sys.argv[1]), None)) > 2000
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    peaks = []
    for size in (100_000, 2_324_849):
        write_large_vector_file(path := tmp_path / "v.bin", size)
        peaks.append(int(subprocess.check_output([sys.executable, "-c", program, path])) / 1024)
        path.unlink()
    assert peaks[1] < min(1.15 * peaks[0], 1000)
