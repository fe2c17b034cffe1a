"""DKE-Research's numerical questions, which train a second head."""

from itertools import chain
from random import Random

from medaug.artifacts.generations import Generations
from medaug.artifacts.screening import group_accepted_generations
from medaug.augment.registry import Corpus, Draw, Prepare, Skip, Variant, augmenter
from medaug.core.records import Edit, Record


@augmenter(
    "nqa",
    kinds=("pairs",),
    label="A row is a question with three choices, and its label is the right one.",
    requires=(Generations,),
    prompts=("question",),
    filtered=True,
    entailed_only=True,
    questions=True,
)
def build_nqa_augmenter(corpus: Corpus) -> Prepare:
    accepted = group_accepted_generations(chain.from_iterable(corpus.get_artifacts(Generations)), corpus.records)

    def prepare_record(record: Record) -> Draw:
        # With two equal choices there is no answer to learn, filtered or not.
        questions = sorted(
            (row.text, row.choices) for row in accepted[record.id] if 1 < len(row.choices) == len(set(row.choices))
        )
        if not questions:
            raise Skip("no usable question")

        def draw_variant(rng: Random) -> Variant:
            text, choices = rng.choice(questions)
            return Variant([Edit(0, len(record.text), text)], choices[0], choices=tuple(sorted(choices)))

        return draw_variant

    return prepare_record
