"""The filter: rules first, and the NLI model for what passes them."""

from collections.abc import Sequence

from msgspec.structs import replace

from medaug.artifacts.filtering.agreement import find_disagreement, find_swapped_word
from medaug.artifacts.filtering.grounding import find_grounding_error
from medaug.artifacts.filtering.inference import classify_pairs
from medaug.artifacts.screening import index_source_records
from medaug.core.records import Generation, Record

MIN_CONFIDENCE = 0.7


def _apply_rules(generation: Generation, source: Record) -> str | None:
    if generation.makes == "question":
        return find_grounding_error(generation.text, generation.choices, source.context or "")
    return generation.doubt or find_disagreement(source.text, generation.text, generation.makes == "contradiction")


def _list_nli_checks(generation: Generation, source: Record) -> list[tuple[tuple[str, str], str, str]]:
    """Return each pair to classify, its expected label, and the rejection reason if it gets another."""
    text_pair = (source.text, generation.text)
    if generation.rejected or generation.makes == "question":
        return []
    if generation.makes == "contradiction":
        return [(text_pair, "contradiction", "not a contradiction")]
    checks = [(text_pair, "entailment", "not entailed"), (text_pair[::-1], "entailment", "says less than its source")]
    if words := find_swapped_word(*text_pair):  # within a long sentence, the model overlooks a single word
        checks += [(pair, "entailment", "the new word is no synonym") for pair in (words, words[::-1])]
    return checks


def filter_generations(
    generations: Sequence[Generation], records: Sequence[Record], checkpoint: str
) -> list[Generation]:
    """Return every generation, the rejected ones with their reasons."""
    sources = index_source_records(generations, records)
    screened = [replace(row, rejected=row.rejected or _apply_rules(row, sources[row.source_id])) for row in generations]
    checks = [_list_nli_checks(row, sources[row.source_id]) for row in screened]
    if not any(checks):
        return screened
    probabilities = classify_pairs([pair for row_checks in checks for pair, _, _ in row_checks], checkpoint)
    reasons = (
        next((reason for pair, label, reason in row_checks if probabilities[pair][label] < MIN_CONFIDENCE), None)
        for row_checks in checks
    )
    return [replace(row, rejected=row.rejected or reason) for row, reason in zip(screened, reasons, strict=True)]
