"""DKE-Research's vocabulary replacement: the top TF-IDF word is replaced by its nearest neighbour."""

from itertools import chain
from random import Random

from medaug.artifacts.keywords.swaps import KeywordSwaps
from medaug.artifacts.screening import group_accepted_generations
from medaug.augment.registry import Corpus, Draw, Prepare, Skip, augmenter
from medaug.augment.rewrites import compute_edits
from medaug.core.records import Edit, Record


@augmenter(
    "keyword",
    label="Kept. The filter rejects a word that means something else.",
    requires=(KeywordSwaps,),
    filtered=True,
)
def build_keyword_augmenter(corpus: Corpus) -> Prepare:
    accepted = group_accepted_generations(chain.from_iterable(corpus.get_artifacts(KeywordSwaps)), corpus.records)

    def prepare_record(record: Record) -> Draw:
        nearest_first = filter(None, (compute_edits(record, generation.text) for generation in accepted[record.id]))

        def draw_variant(_rng: Random) -> list[Edit]:
            if not (edits := next(nearest_first, None)):
                raise Skip("no usable neighbour")
            return edits

        return draw_variant

    return prepare_record
