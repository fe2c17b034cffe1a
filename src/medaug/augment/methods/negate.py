"""Contradictions by rule: a negation, an opposite, another number, or two cohorts or trials swapped."""

from random import Random

from medaug.augment.registry import Corpus, Draw, Prepare, Skip, Variant, augmenter
from medaug.augment.reversals import find_reversals
from medaug.core.records import Record


@augmenter("negate", kinds=("pairs",), label="An entailed statement becomes a contradiction.", entailed_only=True)
def build_negate_augmenter(corpus: Corpus) -> Prepare:
    _, contradiction = corpus.get_opposite_labels("negate")

    def prepare_record(record: Record) -> Draw:
        def draw_variant(rng: Random) -> Variant:
            if not (reversals := find_reversals(record.text, rng)):
                raise Skip("nothing that can safely be reversed")
            return Variant(rng.choice(reversals), contradiction)

        return draw_variant

    return prepare_record
