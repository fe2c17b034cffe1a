"""The speed_augment table: each rule-based method and its most similar nlpaug augmenters."""

import json
import logging
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from medaug.artifacts.environments import ensure_interpreter
from medaug.core import memory
from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.report.render import Section
from medaug.text.quantities import find_quantities
from medaug.text.verbs import find_verbs

from . import nlpaug_peer
from .settings import GENSIM_ENVIRONMENT_FILE
from .timing import Timing, create_comparison_row, format_comparison_rows, run_in_new_process
from .vectors import write_random_vectors

log = logging.getLogger(__name__)

type PeerOptions = dict[str, dict[str, Any]]  # constructor options, by class under `nlpaug.augmenter`

KEYWORD_ROW_COUNT = 1000
_GENSIM_PEER = "word.WordEmbsAug"
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "bcdfghjklm")
_NOTES = [
    "One variant for each real sentence. Times include loading each side's dependencies and dictionaries, but not "
    "NumPy or medaug's own modules, which the benchmark has loaded. nlpaug imports torch where it is installed; "
    "WordEmbsAug runs in a separate environment, with gensim and without torch. "
    "MB is the process's peak resident memory.",
    "RandomCharAug inserts punctuation inside words. ReservedAug swaps within lists, which it receives precomputed: "
    "the corpus's verbs by tense, or its quantities by type. It matches single tokens only, such as 5mg. "
    "RandomWordAug replaces any word, with no tagging or inflecting.",
    "For entity, both sides swap quantities and run no NER model. For keyword, both read the same file of random "
    "vectors in BioWordVec's format, on NLI4CT statements, and neither runs a filter.",
]


def measure_method(method: str, texts: Sequence[str], vectors: Path | None) -> Timing:
    start = perf_counter()
    from medaug.augment import engine, standalone
    from medaug.augment.registry import Corpus

    records = [Record(str(index), text, label="any") for index, text in enumerate(texts)]
    if method == "entity":  # a corpus without artifacts, so that no NER model runs
        rows, _ = engine.draw_rows(Corpus(records), method, seed=1, per_example=1)
    else:
        rows, _ = standalone.augment_records(records, method, per_example=1, vectors=vectors, filtered=False)
    seconds, memory_mb = perf_counter() - start, memory.get_peak_memory_mb()
    sources = {record.id: record.text for record in records}
    return Timing(len(texts) / seconds, memory_mb, sum(row.text != sources[row.source_id or ""] for row in rows))


def measure_peer(peer: str, options: Mapping[str, Any], texts: Sequence[str]) -> Timing:
    """Time an nlpaug augmenter in a new process."""
    if not (nlpaug := find_spec("nlpaug")):
        raise InputError("the speed_augment table requires nlpaug: install medaug[bench]")
    request = {"augmenter": peer, "options": options, "texts": texts}
    request |= {"nlpaug_file": str(nlpaug.origin), "memory_file": memory.__file__}
    # -I ignores PYTHONPATH, which may name packages that are built for another interpreter.
    python = [ensure_interpreter(GENSIM_ENVIRONMENT_FILE), "-I"] if peer == _GENSIM_PEER else [sys.executable, "-P"]
    command = [*map(str, python), nlpaug_peer.__file__]
    process = subprocess.run(command, input=json.dumps(request), stdout=subprocess.PIPE, encoding="utf-8")
    if process.returncode:
        raise InputError(f"nlpaug's {peer} exited with status {process.returncode} in {command[0]}")
    return Timing(**json.loads(process.stdout.splitlines()[-1]))


def list_peers(sentences: Sequence[Record]) -> dict[str, PeerOptions]:
    """Return the peers of each method but `keyword`."""
    verbs, quantities = defaultdict(set), defaultdict(set)
    for row in sentences:
        for verb in find_verbs(row):
            verbs[verb.tag].add(row.text[verb.start : verb.end].lower())
        for span in find_quantities(row.text):
            quantities[span.label].add(row.text[span.start : span.end])
    verb_groups, quantity_groups = (
        [sorted(group) for group in groups.values() if len(group) > 1] for groups in (verbs, quantities)
    )
    return {
        "aeda": {
            "char.RandomCharAug": {"action": "insert", "candidates": list(".,!?;:"), "aug_char_max": 1, "min_char": 1}
        },
        "verb_random": {
            "word.ReservedAug": {"reserved_tokens": verb_groups, "aug_max": 1},
            "word.RandomWordAug": {"action": "substitute", "target_words": ["cause", "reduce", "help"], "aug_max": 1},
        },
        "verb_antonym": {"word.AntonymAug": {"aug_max": 1}},
        "entity": {"word.ReservedAug": {"reserved_tokens": quantity_groups}},
    }


def create_distinct_texts(sentences: Sequence[Record], size: int) -> list[str]:
    """Sentences repeat if `size` exceeds the corpus, so each gets its index as a suffix.

    The suffix has no digits, since `entity` skips a sentence that has a number without a unit.
    """
    rows = enumerate(islice(cycle(sentences), size))
    return [f"{row.text} #{str(index).translate(_DIGITS_TO_LETTERS)}" for index, row in rows]


def _compare_with_peers(
    method: str, peers: PeerOptions, texts: Sequence[str], vectors: Path | None = None
) -> list[dict[str, Any]]:
    name, rows = f"{method}_{len(texts)}", []
    medaug_timing = run_in_new_process(measure_method, method, texts, vectors)
    for peer, options in peers.items():
        peer_name, peer_timing = f"nlpaug.{peer.partition('.')[2]}", measure_peer(peer, options, texts)
        for side, timing in (("medaug", medaug_timing), (peer_name, peer_timing)):
            log.info("%s: %s %.0f rows/s, %d rows changed", name, side, timing.rows_per_second, timing.changed_count)
        rows.append({**create_comparison_row(name, peer_name, medaug_timing, peer_timing), "rows": len(texts)})
    return rows


def compare_augmenters(
    sentences: Sequence[Record], statements: Sequence[Record], sizes: Sequence[int], word_count: int
) -> list[dict[str, Any]]:
    """Return the table's rows. `keyword` is timed on `statements`, and the other methods on `sentences`."""
    rows, peers_by_method = [], list_peers(sentences)
    for size in sizes:
        texts = create_distinct_texts(sentences, size)
        rows += [row for method, peers in peers_by_method.items() for row in _compare_with_peers(method, peers, texts)]
    with TemporaryDirectory() as directory:
        write_random_vectors(vectors := Path(directory, "vectors.bin"), statements, word_count)
        peers = {_GENSIM_PEER: {"model_type": "word2vec", "model_path": str(vectors), "aug_max": 1}}
        rows += _compare_with_peers("keyword", peers, [row.text for row in statements[:KEYWORD_ROW_COUNT]], vectors)
    return rows


def create_section(rows: Sequence[Mapping[str, Any]]) -> Section:
    return Section("speed_augment: medaug beside nlpaug", format_comparison_rows(rows), _NOTES)
