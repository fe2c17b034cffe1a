"""Which generated texts may become training rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from medaug.core.errors import InputError
from medaug.core.records import Generation, Record
from medaug.llm.reasoning import strip_reasoning

_PREAMBLE = re.compile(
    r"\A(?:sure|certainly|of course|here(?:'s|’s| is)|contradict\w*|paraphrase\w*)\b[^:\n]*:\s*", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\bas an ai\b|\blanguage model\b|\A\W*(?:i'?m sorry|sorry|i apologi[sz]e)\b"
    r"|\bi(?: can(?:'|no)t| won't| am (?:unable|not able) to|'m (?:unable|not able) to) "
    r"(?:help(?! but)|assist|provide|comply|fulfil|contradict|do that|generate|create|write)"
)
_ABOUT_THE_TASK = re.compile(r"\b(?:sentence|colou?rful|contradict\w*|statement)\b")


def _normalize_words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold().replace("'", "").replace("’", "")))


def _find_rejection_reason(text: str, source: str, examples: Sequence[str], allow_minor_change: bool) -> str | None:
    lowered, original = text.casefold().replace("’", "'"), source.casefold().replace("’", "'")
    words, source_words = _normalize_words(text), _normalize_words(source)
    if not words:
        return "empty"
    if _REFUSAL.search(lowered) and not _REFUSAL.search(original):
        return "refused"
    # Dropping a first word such as "Not" is a minor change, and no copy.
    is_substring = f" {words} " in f" {source_words} " and not (
        allow_minor_change and source_words.endswith(f" {words}")
    )
    if is_substring or f"{words} ".startswith(f"{source_words} "):
        return "a copy of the input"
    if any(words == _normalize_words(example) for example in examples):
        return "a copy of the prompt's example"
    if set(_ABOUT_THE_TASK.findall(lowered)) - set(_ABOUT_THE_TASK.findall(original)):
        return "about the task"
    if text.count("\n") > source.count("\n") or len(text) > 3 * len(source) + 100:
        return "more than was asked for"
    return None


def screen_generation(generation: Generation, source: str, examples: Sequence[str] = ()) -> Generation:
    """Strip reasoning, the preamble and quotes, and set `rejected` if the text cannot be trained on."""
    if generation.rejected:
        return generation
    text = _PREAMBLE.sub("", strip_reasoning(generation.text).strip())
    if len(text) > 1 and text[0] in '"“' and text[-1] in '"”':
        text = text[1:-1].strip()
    return replace(
        generation,
        text=text,
        rejected=_find_rejection_reason(text, source, examples, generation.makes == "contradiction"),
    )


def index_source_records(generations: Sequence[Generation], records: Sequence[Record]) -> dict[str, Record]:
    sources = {record.id: record for record in records}
    for generation in generations:
        if generation.source_id not in sources:
            raise InputError(f"a generation has the source_id '{generation.source_id}', which is no training row's id")
    return sources


def group_accepted_generations(
    generations: Iterable[Generation], records: Sequence[Record]
) -> dict[str, list[Generation]]:
    """Return the distinct accepted generations by source id, in order. A user's file is screened here."""
    generations = list(generations)
    sources, accepted, seen = index_source_records(generations, records), defaultdict(list), set()
    for generation in generations:
        screened = screen_generation(generation, sources[generation.source_id].text)
        if not screened.rejected and (screened.source_id, screened.text) not in seen:
            seen.add((screened.source_id, screened.text))
            accepted[screened.source_id].append(screened)
    return accepted
