"""Detect texts that are one sentence: near copies, and twins with other entities marked or masked."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from medaug.core.labels import compute_label_key
from medaug.core.records import Record

# [E1], </e2>, <gene id="3">, @DRUG$ and @/DRUG$. Markers without letters, such as << >>, count as punctuation.
_TAG = r"""(?<!\[)\[/?[A-Za-z][\w:=.-]*\]|(?<!<)</?[A-Za-z][\w:=.-]*(?: \w+=[^<>\s]+)*/?>|@/?[A-Za-z][\w-]*[$#]"""
_TYPED_MARKER = r"@ ?\* ?\w+ ?\*|# ?\^ ?\w+ ?\^"  # @ * drug * aspirin @
_MARKER = re.compile(f"{_TAG}|{_TYPED_MARKER}")
_PAIRED_TAGS = re.compile(rf"[\[<@]/[A-Za-z]|{_TYPED_MARKER}")
_PAIRED_BRACKETS = re.compile(r"<<[^<>]*>>")
_MASK_WORD = (
    r"(?:DRUG|CHEMICAL|CHEM|GENE|PROTEIN|PROT|DISEASE|ENTITY|ENT|MASK|PROBLEM|TREATMENT)(?:[_-]?(?:\d+|[A-Z]|OTHER))?"
    r"|(?:SUBJ|OBJ)(?:[_-][A-Z_]+)?|(?:[Dd]rug|[Ee]ntity|[Gg]ene|[Pp]rotein)_?\d|X{3,}|_{3,}"
)
_MASK = re.compile(rf"{_TAG}|[$@#][A-Z][A-Z_\d]+[$@#]|\{{[A-Z][A-Z_\d]+\}}|@entity\d+|\b(?:{_MASK_WORD})\b")
_MASK_TOKEN = "\0"
_TOKEN = re.compile(r"\0|\d+(?:[.,]\d+)+|[^\W_]+")
_IGNORED_CHARACTERS = re.compile("[\u0300-\u036f\u00ad\u02bc\u200b-\u200d\u2060\ufeff]")  # accents and invisibles

_MAX_ENTITY_TOKENS = 40  # systematic chemical names are long
_MIN_MATCHED_TOKENS = 2
_ANCHOR_LENGTHS = (1, 2, 4)
_ANCHORS_PER_TEXT = 8
_NEIGHBOURS_PER_ANCHOR = 3

type _Tokens = tuple[str, ...]


def compute_input_key(record: Record, uses_context: bool) -> tuple[str, str]:
    """Return a key that is equal for model inputs that differ only in case and white space."""
    return compute_label_key(record.context or "") if uses_context else "", compute_label_key(record.text)


def _tokenize_text(text: str) -> _Tokens:
    """Return the case-folded words without entity markers, and _MASK_TOKEN for each masked entity."""
    text = html.unescape(text).replace(_MASK_TOKEN, " ")
    if _PAIRED_TAGS.search(text):
        text = _MARKER.sub(" ", text)
    elif not _PAIRED_BRACKETS.search(text):  # in a marked text, [ACE] is an entity that a twin marks, not a mask
        text = _MASK.sub(_MASK_TOKEN, text)
    if not text.isascii():
        text = _IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKD", text))
    return tuple(_TOKEN.findall(text.casefold()))


def _match_masked_texts(first: _Tokens, second: _Tokens) -> bool:
    """Return whether the texts are equal when a mask may stand for a few words of the other text."""
    word_count = max(len(first) - first.count(_MASK_TOKEN), len(second) - second.count(_MASK_TOKEN))
    min_matched = max(_MIN_MATCHED_TOKENS, word_count / 3)
    if sum(map(set(second).__contains__, first)) < min_matched:  # rejects most candidates without an alignment
        return False
    pending, visited = [(0, 0, 0)], set()
    while pending:
        i, j, matched = pending.pop()
        while i < len(first) and j < len(second) and first[i] == second[j]:
            i, j, matched = i + 1, j + 1, matched + (first[i] != _MASK_TOKEN)
        if i == len(first) or j == len(second):
            if (i, j) == (len(first), len(second)) and matched >= min_matched:
                return True
        elif _MASK_TOKEN in (first[i], second[j]) and (i, j) not in visited:
            visited.add((i, j))
            is_first_masked = first[i] == _MASK_TOKEN
            words = second[j : j + _MAX_ENTITY_TOKENS] if is_first_masked else first[i : i + _MAX_ENTITY_TOKENS]
            for length in range(1, 1 + (words.index(_MASK_TOKEN) if _MASK_TOKEN in words else len(words))):
                next_i, next_j = (i + 1, j + length) if is_first_masked else (i + length, j + 1)
                following = (*first[next_i : next_i + 1], *second[next_j : next_j + 1])
                if not following or following[0] == following[-1] or _MASK_TOKEN in following:
                    pending.append((next_i, next_j, matched))
    return False


def _index_anchors(texts: Sequence[_Tokens]) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash and the text index of each distinct n-gram without a mask, sorted by both."""
    token_ids: dict[str, int] = defaultdict(count(1).__next__, {_MASK_TOKEN: 0})
    ids = np.fromiter((token_ids[token] for tokens in texts for token in (*tokens, _MASK_TOKEN)), np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(tokens) + 1 for tokens in texts])
    hashes, is_valid, parts = np.zeros_like(ids), np.ones(len(ids), bool), []
    for length in range(1, max(_ANCHOR_LENGTHS) + 1):
        following = np.roll(ids, 1 - length)
        hashes, is_valid = hashes * np.uint64(0x9E3779B97F4A7C15) + following, is_valid & (following > 0)
        if length in _ANCHOR_LENGTHS:
            parts.append((hashes[is_valid], owners[is_valid]))
    hashes, owners = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], owners[order]
    is_distinct = np.ones(len(hashes), bool)
    is_distinct[1:] = (hashes[1:] != hashes[:-1]) | (owners[1:] != owners[:-1])
    return hashes[is_distinct], owners[is_distinct]


def _iterate_candidates(texts: Sequence[_Tokens]) -> Iterator[tuple[int, int]]:
    """Yield a bounded number of index pairs for each text: its neighbours under its rarest shared n-grams."""
    hashes, owners = _index_anchors(texts)
    _, starts, sizes = np.unique(hashes, return_index=True, return_counts=True)
    # N-grams that occur in the same set of texts are redundant. A sum of random keys identifies that set.
    keys = np.random.default_rng(0).integers(1 << 63, size=len(texts), dtype=np.uint64)
    is_used = np.zeros(len(starts), bool)
    is_used[np.unique(np.add.reduceat(keys[owners], starts), return_index=True)[1]] = True
    entries = np.flatnonzero(np.repeat(is_used & (sizes > 1), sizes))
    starts, sizes = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    entries = entries[np.lexsort((sizes[entries], owners[entries]))]
    ranks = np.arange(len(entries)) - np.searchsorted(owners[entries], owners[entries])
    entries = entries[ranks < _ANCHORS_PER_TEXT]
    for step in range(1, _NEIGHBOURS_PER_ANCHOR + 1):
        entries = entries[sizes[entries] > step]
        neighbours = starts[entries] + (entries - starts[entries] + step) % sizes[entries]
        low, high = np.sort([owners[entries], owners[neighbours]], axis=0).astype(np.int64)
        for code in np.unique(low * len(texts) + high).tolist():
            yield divmod(code, len(texts))


class DisjointSets[T]:
    """Union-find with path halving. An element that was never merged is its own root."""

    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def find_root(self, element: T) -> T:
        parents = self._parents
        while (parent := parents.get(element, element)) != element:
            parents[element] = parents.get(parent, parent)
            element = parents[element]
        return element

    def merge_sets(self, first: T, second: T) -> None:
        self._parents[self.find_root(first)] = self.find_root(second)


def cluster_texts(texts: Iterable[str]) -> dict[str, int]:
    """Return a cluster index for each text. Near copies and twins have the same one."""
    indices: dict[str, int] = defaultdict(count().__next__)
    clusters, masked = {}, {}
    for text in set(texts):
        tokens = _tokenize_text(text)
        # Words are joined without a separator, so that "follow-up", "follow up" and "followup" are equal.
        clusters[text] = indices["".join(tokens).replace(_MASK_TOKEN, "") or compute_label_key(text)]
        if 0 < tokens.count(_MASK_TOKEN) < len(tokens):
            masked[tokens] = clusters[text]
    if len(masked) < 2:
        return clusters
    twins, ordered = DisjointSets[int](), sorted(masked)
    members = [masked[tokens] for tokens in ordered]
    for first, second in _iterate_candidates(ordered):
        is_merged = twins.find_root(members[first]) == twins.find_root(members[second])
        if not is_merged and _match_masked_texts(ordered[first], ordered[second]):
            twins.merge_sets(members[first], members[second])
    return {text: twins.find_root(cluster) for text, cluster in clusters.items()}
