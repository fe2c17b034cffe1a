"""DKE-Research's semantic perturbation: paraphrases of entailed statements, and contradictions of them."""

from itertools import chain
from random import Random

from medaug.artifacts.generations import Generations
from medaug.artifacts.screening import group_accepted_generations
from medaug.augment.registry import Corpus, Draw, Prepare, Skip, Variant, augmenter
from medaug.augment.rewrites import compute_edits
from medaug.core.records import Record


@augmenter(
    "perturb",
    label="A paraphrase keeps it. A contradiction, made only of an entailed pair, is labelled as one.",
    requires=(Generations,),
    prompts=("paraphrase", "contradiction"),
    filtered=True,
    entailed_only=True,
)
def build_perturb_augmenter(corpus: Corpus) -> Prepare:
    generations = list(chain.from_iterable(corpus.get_artifacts(Generations)))
    accepted, inference = group_accepted_generations(generations, corpus.records), corpus.inference
    has_contradictions = any(generation.makes == "contradiction" for generation in generations)

    def prepare_record(record: Record) -> Draw:
        labels = {"paraphrase": record.label}
        if inference and inference.contradiction and record.label == inference.entailment:
            labels["contradiction"] = inference.contradiction
        variants_by_kind: dict[str, list[Variant]] = {}
        for generation in sorted(accepted[record.id], key=lambda row: (row.makes, row.text)):
            if generation.makes in labels and (edits := compute_edits(record, generation.text)):
                variants_by_kind.setdefault(generation.makes, []).append(Variant(edits, labels[generation.makes]))
        needs_contradiction = has_contradictions and "contradiction" in labels
        pending_kinds: list[list[Variant]] = []

        def draw_variant(rng: Random) -> Variant:
            """Alternate between the kinds. More paraphrases are accepted, which would skew the labels to entailment."""
            if not pending_kinds:
                if needs_contradiction and not variants_by_kind.get("contradiction"):
                    raise Skip("no usable contradiction")
                pending_kinds.extend(filter(None, variants_by_kind.values()))
                rng.shuffle(pending_kinds)
            if not pending_kinds:
                raise Skip("no usable generation")
            variants = pending_kinds.pop()
            return variants.pop(rng.randrange(len(variants)))

        return draw_variant

    return prepare_record
