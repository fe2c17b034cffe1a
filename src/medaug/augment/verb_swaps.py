"""The draw that both verb methods share."""

from collections.abc import Sequence
from random import Random

from medaug.augment.registry import Draw, Skip
from medaug.core.records import Edit
from medaug.text.lexicon import match_case
from medaug.text.verbs import Verb

type VerbOption = tuple[Verb, Sequence[str]]


def create_verb_draw(text: str, options: Sequence[VerbOption]) -> Draw:
    """Swap one verb in each sentence. `options` pairs each verb, in text order, with its replacement forms."""
    by_sentence: dict[int, list[VerbOption]] = {}
    for option in options:
        if option[1]:
            by_sentence.setdefault(option[0].sentence_index, []).append(option)
    if not by_sentence:
        raise Skip("no other verb fits" if options else "no verb")

    def draw_edits(rng: Random) -> list[Edit]:
        return [
            Edit(verb.start, verb.end, match_case(text[verb.start : verb.end], rng.choice(forms)))
            for verb, forms in list(map(rng.choice, by_sentence.values()))
        ]

    return draw_edits
