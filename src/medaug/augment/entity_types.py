"""Correct the entity types that a NER model trained on news assigns in medical text.

It tags gout as PER and Linzess as LOC, so its four types are not valid replacement classes.
"""

import re
from collections.abc import Mapping, Sequence

from medaug.core.records import Record, Span
from medaug.text.lexicon import is_in_dictionary

_NEWS_TYPES = ("PER", "LOC", "ORG", "MISC")
_TITLE = re.compile(r"\b(?:Dr|Prof|Mr|Mrs|Ms)\.? \Z")
_LOCATIVE = re.compile(r"\b(?:in|from|to) (?:the )?\Z")
_JOINED = re.compile(r"-\w| \d")


def _infer_entity_type(text: str, span: Span, common_words: set[str]) -> str | None:
    name, before = text[span.start : span.end], text[max(0, span.start - 10) : span.start]
    if before.endswith("-") or _JOINED.match(text, span.end) or len(name) < 2:
        return None  # part of a longer name: IBS-C, Epstein-Barr, Covid 19
    if span.label not in _NEWS_TYPES:
        return span.label
    if span.label == "LOC":
        return "place" if _LOCATIVE.search(before) and is_in_dictionary(name.split()[0]) else None
    if span.label == "PER":
        return "person" if _TITLE.search(before) or (" " in name and is_in_dictionary(name.split()[0])) else None
    if name.isupper():
        return "abbreviation"
    # A capitalised word that is in no dictionary, and that the corpus never has in lower case, is a product.
    known = name.lower() in common_words or is_in_dictionary(name) or is_in_dictionary(name.lower())
    return "brand" if name.isalpha() and name.istitle() and not known else None


def filter_trusted_entities(records: Sequence[Record], entities: Mapping[str, Sequence[Span]]) -> dict[str, list[Span]]:
    """Return the entities whose type is plausible, by record id. The types of any other model are kept."""
    common_words = {word.strip(".,!?") for record in records for word in record.text.split()} if entities else set()
    return {
        record.id: [
            Span(span.start, span.end, entity_type)
            for span in entities[record.id]
            if (entity_type := _infer_entity_type(record.text, span, common_words))
        ]
        for record in records
        if record.id in entities
    }
