"""The control: as many rows as an augmenter would add, but plain repeats."""

from medaug.augment.registry import Corpus, Prepare, augmenter


@augmenter("oversample", label="Kept.", copies=True)
def build_oversample_augmenter(_corpus: Corpus) -> Prepare:
    return lambda _record: lambda _rng: ()
