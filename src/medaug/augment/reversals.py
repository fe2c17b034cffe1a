"""Small edits after which a true statement is false."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from medaug.core.records import Edit
from medaug.text.edits import add_article_edit
from medaug.text.lexicon import look_up_word, match_case
from medaug.text.markers import edits_overlap_markers, find_markers
from medaug.text.negation import NEGATION, find_auxiliaries
from medaug.text.number_context import PLAIN_NUMBER, is_complete_quantity
from medaug.text.numbers import BOUND

type Reversal = list[Edit]

_SYMMETRIC_PAIRS = (
    "more/less higher/lower greater/smaller longer/shorter better/worse highest/lowest longest/shortest "
    "eligible/ineligible majority/minority increased/decreased increase/decrease mandatory/optional"
)
_DIRECTED_PAIRS = (
    "fewer/more larger/smaller identical/different required/optional necessary/unnecessary obligatory/optional "
    "allowed/forbidden permitted/prohibited accepted/rejected accepts/rejects excludes/accepts unable/able"
)
_OPPOSITES = dict(pair.split("/") for pair in f"{_SYMMETRIC_PAIRS} {_DIRECTED_PAIRS}".split())
_OPPOSITES |= {other: word for word, other in (pair.split("/") for pair in _SYMMETRIC_PAIRS.split())}
_OPPOSITES |= {"excluded from": "eligible for", "eligible for": "excluded from", "at least": "less than"}
_OPPOSITES |= {"the same": "different", "the most": "the least", "all of": "none of"}
_OPPOSITE = re.compile(
    rf"(?<![\w-])(?:{'|'.join(sorted(_OPPOSITES, key=len, reverse=True))})(?![\w-])"
    r"(?! (?:limbs?|extremit|back\b|lobes?|legs?\b|respiratory|abdom|urinary|gastro|trochanter))",  # anatomy
    re.IGNORECASE,
)
_EXISTENCE = {"there were no": "there were several", "there was no": "there was some", "none of": "most of"}
_NONEXISTENCE = re.compile(rf"\b(?:{'|'.join(_EXISTENCE)})\b(?! (?:longer|more|less|fewer|one|other)\b)", re.I)
_QUANTIFIER = re.compile(r"\A(?:all(?! of)|every|most(?! of)|several)\b", re.IGNORECASE)

_CLAUSE_END = re.compile(r"[;.] |,? (?=(?:but|whereas|while|however|in contrast)\b)", re.IGNORECASE)
_QUALIFIER = re.compile(r"\b(?:with|without|who|that|which|whose|suffering|aged|having)\b", re.IGNORECASE)
_SUBORDINATOR = re.compile(
    r"\b(?:if|unless|as long as|because|due to|as|although|despite|regardless|either|or)\b", re.I
)
_RELATIVE = re.compile(r"\b(?:who|that|which|whose)\b", re.IGNORECASE)
# Under these words, a statement and its negation can both be true.
_PARTIAL = re.compile(
    r"\b(?:some|several|many|few|little|certain|only|sometimes|often|occasionally|possibly|perhaps|necessarily|might)\b"
    r"|\A\W*\d",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"\b(?:at least|than)\b", re.IGNORECASE)
_POLARITY_ITEM = re.compile(r"\b(?:any\w*|ever|yet|at all|either|until|even|just)\b", re.IGNORECASE)
_NEGATIVE_PREFIX = re.compile(
    r" (?:\w+ )?(?:un(?!der|til|i[ftoq])\w{4}|non-?\w|in(?:elig|effect|suffic|signif|adequ|act|compl)|imposs)"
)
_TRIAL_VERB = re.compile(r"(?<=trial )(?!resu)[a-z]+s\b")
_SIDES = [re.compile(side, re.I) for side in (r"\b(?:primary|secondary)(?= trial)", r"(?<=\bcohort )[12]\b")]
_CONTRAST = re.compile(r"\b(?:than|but not|compared to)\b(?! \d)")
_COUNT = re.compile(
    rf"({PLAIN_NUMBER})(?: ?%| (?:more |fewer |less )?(?:cases|patients|participants|cohorts|of the)\b)"
    r"(?! or (?:more|less|fewer|higher|lower|greater|above|below))"
)
_EXTREMUM = re.compile(r"\b(?:minimum|maximum|as (?:many|much|few) as)(?: of)? \Z", re.IGNORECASE)


class Clause(NamedTuple):
    start: int
    end: int
    assertion_start: int
    assertion_end: int
    auxiliary: re.Match[str] | None  # the first in the assertion
    negation_count: int


def _find_clauses(text: str) -> Iterator[Clause]:
    """A qualifier, as in `patients with more than two lesions`, is not asserted: its opposite contradicts nothing."""
    starts = [0, *(boundary.end() for boundary in _CLAUSE_END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        verbs = find_auxiliaries(text, start, end)
        subject_end = verbs[0].start() if verbs else end
        assertion_start, assertion_end = start, end
        if qualifier := _QUALIFIER.search(text, start, subject_end):
            if _RELATIVE.search(text, start, subject_end):
                verbs = verbs[1:][-1:]  # the first belongs to the relative clause
            assertion_start, assertion_end = (verbs[0].start(), end) if verbs else (start, qualifier.start())
        if subordinator := _SUBORDINATOR.search(text, assertion_start, assertion_end):
            assertion_end = subordinator.start()
        auxiliary = verbs[0] if verbs and verbs[0].start() < assertion_end else None
        negation_count = len(NEGATION.findall(text, start, assertion_end))
        yield Clause(start, end, assertion_start, assertion_end, auxiliary, negation_count)


def _remove_negation(text: str, clause: Clause) -> Iterator[Reversal]:
    """`clause` has exactly one negation."""
    verb, assertion = clause.auxiliary, text[clause.start : clause.assertion_end]
    if phrase := _NONEXISTENCE.search(text, clause.assertion_start, clause.assertion_end):
        if opposite := _EXISTENCE.get(phrase[0].lower()):
            yield [Edit(*phrase.span(), match_case(phrase[0], opposite))]
    elif verb and verb["negation"] and verb["verb"] != "may":  # "may" and "may not" can both be true
        if _PARTIAL.search(assertion) or _POLARITY_ITEM.search(text, verb.end(), clause.end):
            return
        modal = {"wo": "will", "ca": "can"}.get(verb["verb"])
        yield [Edit(*verb.span(), modal) if modal else Edit(*verb.span("negation"), "")]


def _add_negation(text: str, clause: Clause) -> Iterator[Reversal]:
    verb, assertion = clause.auxiliary, text[clause.start : clause.assertion_end]
    if _PARTIAL.search(assertion) or _COMPARISON.search(assertion):
        return
    if not verb:
        for word in _TRIAL_VERB.finditer(text, clause.assertion_start, clause.assertion_end):
            if lemma := look_up_word(word[0]).lemmas.get("VBZ"):
                yield [Edit(*word.span(), f"does not {lemma}")]
    elif not _NEGATIVE_PREFIX.match(text, verb.end()):
        negated = {"may": "cannot", "can": "cannot", "must": "need not"}.get(verb[0], f"{verb[0]} not")
        yield [Edit(*verb.span(), negated)]


def _generate_opposites(text: str, clause: Clause) -> Iterator[Reversal]:
    if not _PARTIAL.search(text, clause.start, clause.assertion_end):
        for word in _OPPOSITE.finditer(text, clause.assertion_start, clause.assertion_end):
            is_name = word.start() > clause.start and not word[0].islower()
            if not is_name and (opposite := _OPPOSITES.get(word[0].lower())):
                yield add_article_edit(text, Edit(*word.span(), match_case(word[0], opposite)))
    if clause.assertion_start == 0 and (quantifier := _QUANTIFIER.match(text)):
        yield [Edit(*quantifier.span(), match_case(quantifier[0], "no"))]


def _generate_number_changes(text: str, clause: Clause, rng: Random) -> Iterator[Reversal]:
    for count in _COUNT.finditer(text, clause.assertion_start):
        literal, start, window_start = count[1], count.start(), max(0, count.start() - 20)
        if start >= clause.assertion_end:
            return
        is_bound = BOUND.search(text, window_start, start) or _EXTREMUM.search(text, window_start, start)
        if not is_bound and is_complete_quantity(text, *count.span()):
            value = float(literal) * rng.choice((0.25, 0.5, 2, 3)) + 1
            new_literal = f"{value:.{len(literal.partition('.')[2])}f}"
            if new_literal != literal and (value <= 100 or not count[0].endswith("%")):
                yield [Edit(*count.span(1), new_literal)]


def _generate_side_swaps(text: str) -> Iterator[Reversal]:
    """Only across a comparison, or a contrast: `A and B` is as true as `B and A`."""
    for side in _SIDES:
        if len(named := list(side.finditer(text))) == 2 and named[0][0].lower() != named[1][0].lower():
            first, second = named
            others = [other for other in _SIDES if other is not side and len(set(other.findall(text.lower()))) > 1]
            comparison = _CONTRAST.search(text, first.end(), second.start())
            if not others and comparison and not NEGATION.search(text, 0, comparison.start()):
                yield [Edit(*first.span(), second[0]), Edit(*second.span(), first[0])]


def find_reversals(text: str, rng: Random) -> list[Reversal]:
    if text.rstrip().endswith("?"):  # a question asserts nothing
        return []
    reversals = list(_generate_side_swaps(text))
    for clause in _find_clauses(text):
        # Under a negation, only its removal is safe: "no more than 3" and "no less than 3" can both be true.
        if clause.negation_count == 1:
            reversals += _remove_negation(text, clause)
        elif clause.negation_count == 0:
            reversals += [*_add_negation(text, clause), *_generate_opposites(text, clause)]
            reversals += _generate_number_changes(text, clause, rng)
    markers = find_markers(text)
    return [edits for edits in reversals if not edits_overlap_markers(markers, edits)]
