"""Find the verbs that can be swapped without breaking their sentence.

A word counts as a verb only where its neighbours make it unambiguous. A missed verb is harmless, while a noun
mistaken for a verb turns `blood tests` into `blood sleeps`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, count, filterfalse
from operator import not_

import msgspec

from medaug.core.records import Record
from medaug.text.lexicon import get_verb_forms, look_up_word
from medaug.text.markers import find_markers, overlaps_marker

PAST = "past"  # VBD or VBN, where the context does not say which
MAX_ENTITY_WORDS = 5  # a span of up to this many words is an entity, whose words are never swapped

_CLAUSE = re.compile(r"(?:[^.!?;:,()\n\"“”]++|[.:,](?=\w))+")
_SENTENCE_END = re.compile(r"[.!?\n]")


def _create_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BE = _create_word_set(
    "am is are was were be been being isn't aren't wasn't weren't i'm im you're we're they're it's he's she's"
)
_HAVE = _create_word_set("have has had having haven't hasn't hadn't havent i've ive we've you've they've")
_MODALS = _create_word_set(
    "can could may might must shall should will would cannot can't cant couldn't won't wont wouldn't shouldn't "
    "do does did don't dont doesn't doesnt didn't didnt i'll we'll you'll they'll it'll"
)
_PLURAL_SUBJECTS, _SINGULAR_SUBJECTS = _create_word_set("i we they you"), _create_word_set("he she it")
_RELATIVES = _create_word_set("who which that this")
_SUBJECTS = _PLURAL_SUBJECTS | _SINGULAR_SUBJECTS
_OBJECT_STARTS = _create_word_set(
    "a an the my your his her its our their me him them us it this these those some any no"
)
_PARTICLES = _create_word_set(
    "about around as at away back by down for from in into like of off on out over through to up with"
)
_CLAUSE_STARTS = _create_word_set("that if how what why whether i he she we they there i'm it's i've")
_LINKING = _create_word_set("become feel get look remain seem sound stay turn go")
_BEFORE_PARTICIPLE = _LINKING | _create_word_set(
    "be have keep consider use avoid include follow take try start stop see"
)
_FIXED_LEMMAS = _create_word_set("be do let thank please like suppose accord regard depend")


class Verb(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    lemma: str
    tag: str
    frame: str  # its complement: only a verb with the same frame can replace it
    sentence_index: int


@cache
def _is_adverb(word: str) -> bool:
    return look_up_word(word).tag == "RB" and word not in _PARTICLES


@cache
def _is_finite(word: str) -> bool:
    return word in _MODALS or word in _BE or look_up_word(word).tag in ("VBD", "VBZ", "VBP")


@cache
def _is_swappable(word: str) -> bool:
    return word.isalpha() and word not in _MODALS and not _FIXED_LEMMAS.issuperset(look_up_word(word).lemmas.values())


@cache
def _get_tag(word: str) -> str:
    return look_up_word(word).tag if word else ""


def _infer_verb_tag(word: str, before: str, after: str, verbless: bool, question: bool) -> str | None:
    (frequent_tag, lemmas), left, right = look_up_word(word), _get_tag(before), _get_tag(after)
    after_noun, before_object = left[:2] == "NN" and "'" not in before, after in _OBJECT_STARTS
    if "VBN" in lemmas and before in _HAVE:
        return "VBN" if frequent_tag.startswith("VB") or word != lemmas["VBN"] else None
    if "VBN" in lemmas and before in _BE:
        return "VBN" if frequent_tag in ("VBN", "VBD") else None
    if "VBG" in lemmas:
        gerund = frequent_tag == "VBG" and left in ("IN", "VB", "VBD", "VBP", "VBZ") and before not in _HAVE
        return "VBG" if (before in _BE and frequent_tag != "JJ") or (gerund and not right.startswith("NN")) else None
    if "VB" in lemmas:
        if before in _MODALS or before == "to":
            is_certain = frequent_tag.startswith("VB") or before_object or (left == "MD" and frequent_tag == "NN")
            return "VB" if is_certain else None
        if question and (before in _SUBJECTS or before in _RELATIVES or after_noun) and frequent_tag in ("VB", "VBP"):
            return "VB"
        if before in _PLURAL_SUBJECTS and "VBD" not in lemmas:
            return "VBP" if frequent_tag.startswith(("VB", "NN")) else None
        if (
            (after_noun or before in ("who", "which", "that", "them", "us"))
            and frequent_tag in ("VB", "VBP")
            and "VBD" not in lemmas
        ):
            return "VBP" if left == "NNS" or before == "who" or word == "have" else None
    if "VBZ" in lemmas:
        likely = frequent_tag == "VBZ" or before_object or (verbless and right.startswith(("NN", "JJ")))
        return "VBZ" if before in _SINGULAR_SUBJECTS or ((after_noun or before in _RELATIVES) and likely) else None
    if "VBD" in lemmas and frequent_tag in ("VBD", "VBN") and ("VB" not in lemmas or lemmas["VB"] != lemmas["VBD"]):
        if before in _SUBJECTS:
            return "VBD"
        if after_noun or (before in ("and", "but", "") and before_object):
            return PAST if "VBN" in lemmas and not before_object and not verbless else "VBD"
    return None


def _is_subject_noun(word: str, before: str) -> bool:
    """Whether `word`, though usually a verb, is the subject here: `Sleep improved`, `the bleeding stopped`."""
    tag, lemmas = look_up_word(word)
    starts_phrase = not before or _get_tag(before) in ("DT", "PRP$", "JJ")
    return starts_phrase and tag in ("VB", "VBP", "VBG") and _BEFORE_PARTICIPLE.isdisjoint(lemmas.values())


def _infer_frame(lemma: str, tag: str, before: str, after: str) -> str:
    right = _get_tag(after)
    if after in _PARTICLES:
        complement = after
    elif after in _CLAUSE_STARTS:
        complement = "clause"
    elif right == "VBG":
        complement = "gerund"
    elif lemma in _LINKING and right in ("JJ", "JJR", "VBN", "RBR"):
        complement = "adjective"
    elif after in _OBJECT_STARTS or right.startswith(("NN", "JJ", "CD", "DT", "PRP")):
        complement = "object"
    else:
        complement = "nothing"
    return f"passive {complement}" if tag == "VBN" and before in _BE else complement


def _find_clause_verbs(clause: str, offset: int, sentence_index: int) -> Iterator[Verb]:
    words = clause.lower().replace("’", "'").split()
    content_words = ["", *filterfalse(_is_adverb, words), ""]
    finite = set(filter(_is_finite, content_words))
    question = (
        not _MODALS.isdisjoint(content_words[1:3]) and content_words[1] not in _SUBJECTS
    )  # "does it help", "why would it"
    word_indices: Sequence[int] = range(len(words)) if len(content_words) == len(words) + 2 else ()
    for index in compress(count(), map(_is_swappable, content_words)):
        before, word, after = content_words[index - 1 : index + 2]
        verbless = not finite or (len(finite) == 1 and word in finite)
        if (tag := _infer_verb_tag(word, before, after, verbless, question)) is None:
            tag = "VBZ" if _get_tag(word) == "VBZ" else "VBD" if word.endswith("ed") else None
            if not (tag and verbless and before) or _get_tag(after).startswith(("NN", "JJ")):
                continue
            if not _is_subject_noun(before, content_words[index - 2]):
                continue
        lemmas = look_up_word(word).lemmas
        lemma = lemmas.get("VBD" if tag == PAST else tag) or lemmas.get("VB")
        if lemma is None or lemma in _FIXED_LEMMAS:
            continue
        frame = _infer_frame(lemma, tag, before, after)
        # These are auxiliaries here: "have fallen", "have you seen", "have to", "going to", "used to".
        if lemma == "have" and (frame != "object" or after in _SUBJECTS or look_up_word(after).tag.startswith("VB")):
            continue
        if after == "to" and word in ("going", "used", "got"):
            continue
        # Few words get this far, so their indices are computed lazily.
        word_indices = word_indices or list(compress(count(), map(not_, map(_is_adverb, words))))
        start = offset + len(clause) - len(clause.split(None, word_indices[index - 1])[-1])
        yield Verb(start, start + len(word), lemma, tag, frame, sentence_index)


def find_verbs(record: Record) -> list[Verb]:
    text, sentence_index, previous_end = record.text, 0, 0
    verbs: list[Verb] = []
    for clause in _CLAUSE.finditer(text):
        sentence_index += bool(_SENTENCE_END.search(text, previous_end, clause.start()))
        previous_end = clause.end()
        verbs += _find_clause_verbs(clause[0], clause.start(), sentence_index)
    if verbs and (markers := find_markers(text)):
        verbs = [verb for verb in verbs if not overlaps_marker(markers, verb.start, verb.end)]
    if record.is_tagged and record.spans:
        entities = [span for span in record.spans if len(text[span.start : span.end].split()) <= MAX_ENTITY_WORDS]
        verbs = [
            verb for verb in verbs if not any(span.start < verb.end and verb.start < span.end for span in entities)
        ]
    return verbs


@cache
def inflect_verb(lemma: str, tag: str) -> str | None:
    """Return the form of `lemma` for `tag`, or None if no single form fits."""
    forms = get_verb_forms(lemma)
    if tag == PAST:
        return forms.get("VBD") if forms.get("VBD") == forms.get("VBN") else None
    return forms.get(tag)
