"""An irrelevant sentence, before or after the text: the definition of a medical term."""

from random import Random

from medaug.augment.registry import Corpus, Draw, Prepare, augmenter
from medaug.core.records import Edit, Record
from medaug.text.wordnet import load_wordnet

_ROOT_SYNSETS = (
    "ill_health.n.01",
    "symptom.n.01",
    "drug.n.01",
    "medical_procedure.n.01",
    "body_part.n.01",
    "medical_care.n.01",
    "organic_process.n.01",
)


@augmenter("distract", kinds=("pairs",), label="Kept: the added sentence is true, and says nothing of the premise.")
def build_distract_augmenter(_corpus: Corpus) -> Prepare:
    wordnet = load_wordnet("distract")
    terms = {
        term for subject in _ROOT_SYNSETS for term in wordnet.synset(subject).closure(lambda term: term.hyponyms())
    }
    definitions = sorted(
        f"{term.lemma_names()[0].replace('_', ' ')} is {term.definition().partition(';')[0].strip()}."
        for term in terms
        if not term.definition().startswith("(")
    )

    def prepare_record(record: Record) -> Draw:
        end = len(record.text.rstrip())
        terminator = "" if record.text[:end].endswith((".", "?", "!")) else "."

        def draw_edits(rng: Random) -> list[Edit]:
            definition = rng.choice(definitions)
            sentence = definition[0].upper() + definition[1:]
            return [rng.choice([Edit(0, 0, f"{sentence} "), Edit(end, end, f"{terminator} {sentence}")])]

        return draw_edits

    return prepare_record
