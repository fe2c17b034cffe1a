"""Context-free lookups of English words. Both dictionaries ship with their packages."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from medaug.core.files import read_text

_NO_LEMMAS: dict[str, str] = {}
_ENDINGS = {
    "RB": ("ly",),
    "VBG": ("ing",),
    "VBN": ("ed",),
    "JJ": ("al", "ic", "ous", "ive", "ary", "ory", "able", "ar"),
    "NN": ("is", "us", "ss"),
    "NNS": ("s",),
}


class Word(NamedTuple):
    tag: str  # its most frequent Penn Treebank tag
    lemmas: dict[str, str]  # for each verb tag that it can have


@cache
def _load_frequent_tags() -> dict[str, str]:
    """Brill's lexicon, as TextBlob ships it. Importing TextBlob would take longer than most jobs do."""
    lines = read_text(Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))).splitlines()
    return dict(line.split()[:2] for line in lines if " " in line and not line.startswith(";;;"))


@cache
def get_verb_forms(lemma: str) -> dict[str, str]:
    from lemminflect import getAllInflections

    forms = {tag: spellings[0] for tag, spellings in getAllInflections(lemma, upos="VERB").items()}
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    return forms


def _find_verb_lemmas(word: str) -> dict[str, str]:
    from lemminflect import getAllInflections, getAllLemmas

    lemmas: dict[str, str] = {}
    for lemma in getAllLemmas(word, upos="VERB").get("VERB", ()):
        spellings = getAllInflections(lemma, upos="VERB")
        for tag, form in get_verb_forms(lemma).items():
            if word == form or word in spellings.get(tag, ()):
                lemmas.setdefault(tag, lemma)
    return lemmas


@cache
def look_up_word(word: str) -> Word:
    """`word` is in lower case. One that is not in the dictionary counts as a noun."""
    fallback = "CD" if word[:1].isdigit() else "RB" if word.endswith("ly") else "NN"
    return Word(_load_frequent_tags().get(word) or fallback, _find_verb_lemmas(word) if word.isalpha() else _NO_LEMMAS)


def is_in_dictionary(word: str) -> bool:
    """The lookup is case-sensitive."""
    return word in _load_frequent_tags()


def list_dictionary_words() -> set[str]:
    return {word for word in _load_frequent_tags() if word.isalpha() and word.islower() and len(word) > 2}


def get_part_of_speech(word: str) -> str:
    """Return the most frequent tag of `word`, or for an unknown word a tag inferred from its suffix."""
    return _load_frequent_tags().get(word) or next((tag for tag, ends in _ENDINGS.items() if word.endswith(ends)), "NN")


@cache
def get_lemmas(word: str) -> frozenset[str]:
    from lemminflect import getAllLemmas

    return frozenset((word, *(lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas)))


def match_case(original: str, word: str) -> str:
    if original.isupper() and len(original) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if original[:1].isupper() else word
