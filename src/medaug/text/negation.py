"""Negations and auxiliary verbs in English text."""

import re

from medaug.text.lexicon import look_up_word

NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|nowhere|neither|nor|cannot|without|hardly|scarcely|barely|rarely|seldom"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should)nt"
    r"|lack(?:s|ed|ing)?|absen(?:t|ce)|fail(?:s|ed|ing)? to|den(?:y|ies|ied)|free (?:of|from))\b|n ?['’] ?t\b",
    re.IGNORECASE,
)
# Lower case only: May and Will are a month and a name, and WAS and CAN are abbreviations.
_AUXILIARY = re.compile(
    r"(?<![\w'’-])(?P<verb>is|are|was|were|does|do|did|will|must|can|may|wo(?= ?n['’]t)|ca(?= ?n['’]t))"
    r"(?P<negation> ?not| never| no longer| ?n['’]t)?(?![\w'’-])"
)
_COPULAS = ("is", "are", "was", "were")
_BEFORE_NOUN = re.compile(
    r"\b(?:an?|the|his|her|their|my|your|our|its|living|free|in|of|on|at|by|to|from|since|until|during|last|next"
    r"|early|late|mid|dr|mrs?|ms)\.? \Z",
    re.IGNORECASE,
)
_NEXT_WORDS = re.compile(r" ([a-z-]+)(?: ([a-z-]+))?")


def _is_auxiliary(match: re.Match[str]) -> bool:
    """Exclude nouns (`in may`, `a living will`) and the main verb `do`, which no infinitive follows."""
    if match["verb"] in _COPULAS or match["negation"]:
        return True
    text = match.string
    following = _NEXT_WORDS.match(text, match.end())
    if not following or _BEFORE_NOUN.search(text, max(0, match.start() - 9), match.start()):
        return False
    word = following[1]
    if look_up_word(word).tag == "RB":
        word = following[2] or ""
    tag, lemmas = look_up_word(word)
    return word == "be" or ("VB" in lemmas and (tag.startswith("VB") or not match["verb"].startswith("d")))


def find_auxiliaries(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Return matches with the groups `verb` and `negation`; the second is None for an affirmative verb."""
    return [match for match in _AUXILIARY.finditer(text, start, end) if _is_auxiliary(match)]
