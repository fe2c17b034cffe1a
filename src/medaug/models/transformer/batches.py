"""Group windows into packs and batches."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from medaug.core.chunks import chunk_by_size
from medaug.models.transformer.windows import Window

type Pack = Sequence[Window]  # windows whose context is encoded once for all of them

_BATCHES_PER_POOL = 20


class Segment(NamedTuple):
    """Consecutive tokens whose hidden states do not depend on the rest of the forward pass."""

    context: tuple[int, ...]
    text: tuple[int, ...]  # empty for a shared context itself
    length: int


def list_segments(pack: Pack, shared: bool) -> list[Segment]:
    """Return the pack's segments in the order of the layout's flat token array."""
    if not shared:
        return [Segment(window.context, window.text, len(window)) for window in pack]
    context, prefix_length = pack[0].context, len(pack[0].prefix)
    texts = [Segment(context, window.text, prefix_length + len(window.text)) for window in pack]
    return [Segment(context, (), prefix_length + len(context)), *texts]


def count_pack_tokens(pack: Pack) -> int:
    return sum(map(len, pack)) - (len(pack) - 1) * len(pack[0].context)


def create_packs(windows: Iterable[Window], shared: bool, max_windows: int) -> list[Pack]:
    if not shared:
        return [[window] for window in windows]
    by_context: dict[tuple[int, ...], list[Window]] = {}
    for window in windows:
        by_context.setdefault(window.context, []).append(window)
    return [
        group[start : start + max_windows]
        for group in by_context.values()
        for start in range(0, len(group), max_windows)
    ]


def create_epoch_batches(
    windows: Sequence[Window], shared: bool, batch_size: int, rng: random.Random
) -> list[list[Pack]]:
    """Packs are sorted by length within random pools, so batches need little padding yet differ between epochs."""
    packs = create_packs(rng.sample(windows, len(windows)), shared, batch_size)
    rng.shuffle(packs)
    batches = [
        batch
        for pool in chunk_by_size(packs, len, batch_size * _BATCHES_PER_POOL)
        for batch in chunk_by_size(sorted(pool, key=lambda pack: len(pack[0])), len, batch_size)
    ]
    rng.shuffle(batches)
    return batches
