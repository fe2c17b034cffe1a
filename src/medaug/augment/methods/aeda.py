"""AEDA (Karimi, Rossi and Prati, 2021): punctuation marks before random words."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, count
from operator import add
from random import Random

from medaug.augment.registry import Corpus, Draw, Prepare, Skip, augmenter
from medaug.core.records import Edit, Record, Span
from medaug.text.markers import Marker, find_markers
from medaug.text.segmentation import split_words

MARKS = (". ", ", ", "! ", "? ", "; ", ": ")
MARK_RATIO = 0.3


def _find_word_offsets(text: str) -> list[int]:
    words = text.split()
    if words and " ".join(words) == text:  # the common case, several times faster than a regular expression
        return list(map(add, accumulate(map(len, words[:-1]), initial=0), count()))
    return [start for start, _ in split_words(text)]


@augmenter("aeda", label="Kept. No mark goes inside a tagged span, a marker or a placeholder.")
def build_aeda_augmenter(_corpus: Corpus) -> Prepare:
    def prepare_record(record: Record) -> Draw:
        offsets = _find_word_offsets(record.text)
        max_mark_count = int(MARK_RATIO * len(offsets)) + 1
        protected: tuple[Marker | Span, ...] = find_markers(record.text)
        if record.spans and record.is_tagged:
            protected = (*protected, *record.spans)
        for region in protected:
            del offsets[bisect_right(offsets, region.start) : bisect_left(offsets, region.end)]
        if not offsets:
            raise Skip("no position for a mark")

        def draw_edits(rng: Random) -> list[Edit]:
            chosen = sorted(rng.sample(offsets, 1 + rng.randrange(min(max_mark_count, len(offsets)))))
            return [Edit(offset, offset, MARKS[int(rng.random() * len(MARKS))]) for offset in chosen]

        return draw_edits

    return prepare_record
