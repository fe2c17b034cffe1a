"""The batch of every update, and the updates after which the dev split is scored."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice, takewhile

from medaug.core.errors import InputError
from medaug.models.base import TrainingInputs
from medaug.models.kinds.transformer import TransformerModel
from medaug.models.transformer.batches import Pack, create_epoch_batches
from medaug.models.transformer.windows import Window

type Batch = Sequence[Pack]

_MAX_FIRST_STAGE_FRACTION = 0.5  # of all updates, so that a large first stage cannot displace the training split


@dataclass(frozen=True)
class UpdateSchedule:
    batches: list[Batch]  # one for each update
    evaluation_points: list[int]  # update counts in ascending order; the last is len(batches)
    first_stage_count: int  # the number of leading batches that belong to the first stage


def create_update_schedule(
    settings: TransformerModel,
    inputs: TrainingInputs,
    shared: bool,
    original_windows: Sequence[Window],
    all_windows: Sequence[Window],
    first_stage_windows: Sequence[Window] = (),
) -> UpdateSchedule:
    """Cycle through shuffled epochs of `all_windows`, after at most one epoch of `first_stage_windows`."""

    def iterate_epochs(windows: Sequence[Window]) -> Iterator[list[list[Pack]]]:
        if not windows:
            raise InputError("the training rows hold no token to train on")
        rng = random.Random(inputs.seed)
        while True:
            yield create_epoch_batches(windows, shared, settings.batch_size, rng)

    # Windows and shared packs make an epoch's length depend on the shuffle, so replay the baseline's batching.
    epoch_ends = accumulate(map(len, iterate_epochs(original_windows if inputs.equal_updates else all_windows)))
    planned_ends = list(islice(epoch_ends, settings.epochs))
    update_count = settings.resolve_update_count(planned_ends[-1])
    evaluation_points = [*takewhile(lambda end: end < update_count, chain(planned_ends, epoch_ends)), update_count]

    first_stage_epoch = next(iterate_epochs(first_stage_windows)) if first_stage_windows else []
    first_stage_batches = first_stage_epoch[: int(update_count * _MAX_FIRST_STAGE_FRACTION)]
    batches = chain(first_stage_batches, chain.from_iterable(iterate_epochs(all_windows)))
    return UpdateSchedule(list(islice(batches, update_count)), evaluation_points, len(first_stage_batches))
