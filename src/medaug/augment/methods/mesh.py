"""Statements from MeSH relations, for a first stage of training: knowledge beyond word swaps."""

import re
from functools import cache
from random import Random

from medaug.artifacts.mesh import MeshGraph
from medaug.augment.registry import Corpus, Draw, Prepare, Skip, Variant, augmenter
from medaug.core.records import Edit, Record

MAX_HEADING_WORDS = 4
_MIN_HEADING_CHARACTERS = 6  # shorter headings are mostly everyday words in another sense: arm, lead, time
_PREMISES = ("The report mentions {}.", "Recorded in this study: {}.", "The protocol refers to {}.")
# The graph does not tell a parent from a one-way `see also`, so a statement claims no more than a relation.
_STATEMENTS = ("It mentions something related to {}.", "One item has to do with {}.", "It touches on {}.")


@augmenter(
    "mesh",
    kinds=("pairs",),
    label="True by construction: entailed for a related heading, and otherwise not.",
    requires=(MeshGraph,),
)
def build_mesh_augmenter(corpus: Corpus) -> Prepare:
    entailment, contradiction = corpus.get_opposite_labels("mesh")
    (graph,) = corpus.get_artifacts(MeshGraph)

    @cache
    def find_headings(text: str) -> set[str]:
        words = re.findall(r"[^\W_]+", text.casefold())
        ngrams = (
            words[start : start + size] for start in range(len(words)) for size in range(1, MAX_HEADING_WORDS + 1)
        )
        return {
            name for name in map("-".join, ngrams) if name in graph.broader and len(name) >= _MIN_HEADING_CHARACTERS
        }

    headings_by_id = {
        record.id: sorted(find_headings(record.text) | find_headings(record.context or "")) for record in corpus.records
    }
    # A false class is another heading's true one, so that the statement alone does not predict the label.
    mentioned = sorted(name for names in headings_by_id.values() for name in names)

    def prepare_record(record: Record) -> Draw:
        if not headings_by_id[record.id]:
            raise Skip("no MeSH heading")

        def draw_variant(rng: Random) -> Variant:
            heading = rng.choice(headings_by_id[record.id])
            broader = rng.choice(graph.broader[heading if rng.random() < 0.5 else rng.choice(mentioned)])
            is_related = broader in {heading, *graph.adjacent[heading], *graph.find_ancestors(heading)}
            statement = rng.choice(_STATEMENTS).format(broader.replace("-", " "))
            premise = rng.choice(_PREMISES).format(heading.replace("-", " "))
            return Variant([Edit(0, len(record.text), statement)], entailment if is_related else contradiction, premise)

        return draw_variant

    return prepare_record
