"""The exact nearest neighbours of each keyword."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import batched, islice
from pathlib import Path

import numpy as np

from medaug.artifacts.keywords.tables import Neighbour
from medaug.artifacts.keywords.tfidf import WORD
from medaug.artifacts.keywords.vectors import read_vectors
from medaug.artifacts.mesh import Mesh
from medaug.core.records import Record
from medaug.text.lexicon import get_lemmas, get_part_of_speech, is_in_dictionary, list_dictionary_words

NEIGHBOUR_COUNT = 3
VARIANT_RATIO = 0.85  # at this similarity in spelling, a neighbour is a typing error or a spelling variant
SIMILAR_SPELLING_RATIO = 0.6  # at this one, it is near for its subwords: systolic and diastolic, colitis and ileitis
_QUERY_BATCH_SIZE = 128
_PARTIAL_SORT_SIZE = 32


def list_candidate_words(records: Sequence[Record], mesh: Mesh | None) -> set[str]:
    """Return the words of the dictionary, MeSH and `records`. Most of a large vocabulary is typing errors and codes."""
    texts = {text for record in records for text in (record.text, record.context or "")}
    headings = " ".join(mesh.adjacent).replace("-", " ") if mesh else ""
    return {word for text in (*texts, headings) for word in WORD.findall(text.lower())} | list_dictionary_words()


def _is_word_variant(keyword: str, word: str) -> bool:
    if keyword in word or word in keyword:
        return True
    matcher = SequenceMatcher(None, keyword, word)
    if matcher.quick_ratio() >= VARIANT_RATIO and matcher.ratio() >= VARIANT_RATIO:
        return True
    return not get_lemmas(keyword).isdisjoint(get_lemmas(word))


def _find_doubt(keyword: str, word: str, headings: Collection[str]) -> str:
    """An NLI model confuses rare terms with each other, so these swaps are rejected by rule."""
    if all(term in headings or not is_in_dictionary(term) for term in (keyword, word)):
        return "another medical term"
    return "alike in spelling" if SequenceMatcher(None, keyword, word).ratio() >= SIMILAR_SPELLING_RATIO else ""


def _rank_indices(similarities: np.ndarray) -> Iterator[int]:
    """Yield all indices by descending similarity. The tail is sorted only if the caller reaches it."""
    threshold = -np.inf
    if len(similarities) > _PARTIAL_SORT_SIZE:
        threshold = np.partition(similarities, -_PARTIAL_SORT_SIZE)[-_PARTIAL_SORT_SIZE]
    for compare in (np.greater_equal, np.less):
        indices = np.flatnonzero(compare(similarities, threshold))
        yield from indices[np.argsort(-similarities[indices], kind="stable")].tolist()


def find_neighbours(
    keywords: Iterable[str], candidate_words: Collection[str], vectors_path: Path, mesh: Mesh | None
) -> list[Neighbour]:
    """Rank the `candidate_words` of the keyword's part of speech by cosine similarity, nearest first."""
    query_words, headings, neighbours = set(keywords), mesh.adjacent if mesh else {}, []
    words, vectors = read_vectors(vectors_path, {*candidate_words, *query_words})
    rows_by_tag: dict[str, list[int]] = defaultdict(list)
    for row, word in enumerate(words):
        rows_by_tag[get_part_of_speech(word)].append(row)
    for rows in rows_by_tag.values():
        query_rows, candidates = [row for row in rows if words[row] in query_words], vectors[rows]
        for batch in batched(query_rows, _QUERY_BATCH_SIZE, strict=False):
            for query_row, similarities in zip(batch, vectors[list(batch)] @ candidates.T, strict=True):
                keyword, ranked = words[query_row], _rank_indices(similarities)
                distinct = (index for index in ranked if not _is_word_variant(keyword, words[rows[index]]))
                for index in islice(distinct, NEIGHBOUR_COUNT):
                    word, similarity = words[rows[index]], round(float(similarities[index]), 4)
                    neighbours.append(Neighbour(keyword, word, similarity, _find_doubt(keyword, word, headings)))
    return sorted(neighbours, key=lambda neighbour: neighbour.keyword)
