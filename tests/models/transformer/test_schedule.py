from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medaug.core.errors import InputError
from medaug.models.base import Objective, TrainingInputs
from medaug.models.kinds.transformer import TransformerModel
from medaug.models.transformer.schedule import create_update_schedule
from medaug.models.transformer.windows import Window
from medaug.tasks.task import Task

CONTEXT_IDS = st.lists(st.integers(0, 5), max_size=40)


def create_inputs(seed):
    return TrainingInputs(Task("pairs", ()), [], [], Objective(), seed)


def create_windows(context_ids, first_unit=0):
    return [Window((1,), (context,), (2,), 1, [0], [unit]) for unit, context in enumerate(context_ids, first_unit)]


def list_units(batches):
    return [window.units[0] for batch in batches for pack in batch for window in pack]


@given(CONTEXT_IDS.filter(bool), CONTEXT_IDS, CONTEXT_IDS, st.booleans(), st.none() | st.integers(1, 30), st.integers())
def test_added_rows_change_the_batches_and_not_their_number(original, added, first_stage, shared, updates, seed):
    settings = TransformerModel(checkpoint="unused", batch_size=4, updates=updates)
    original_windows, all_windows = create_windows(original), create_windows(original + added)
    baseline = create_update_schedule(settings, create_inputs(seed), shared, original_windows, original_windows)
    schedule = create_update_schedule(
        settings, create_inputs(seed), shared, original_windows, all_windows, create_windows(first_stage, 100)
    )
    assert schedule.evaluation_points == baseline.evaluation_points
    assert len(schedule.batches) == len(baseline.batches) == (updates or baseline.evaluation_points[2])

    assert schedule.first_stage_count <= len(schedule.batches) / 2
    first_stage_units = list_units(schedule.batches[: schedule.first_stage_count])
    assert len(set(first_stage_units)) == len(first_stage_units) and all(unit >= 100 for unit in first_stage_units)
    counts = Counter(list_units(schedule.batches[schedule.first_stage_count :]))
    assert max(counts) < 100 and max(counts.values()) - min(counts[unit] for unit in range(len(all_windows))) <= 1


def test_rows_without_tokens_are_refused():
    with pytest.raises(InputError, match="no token to train on"):
        create_update_schedule(TransformerModel(checkpoint="unused", updates=5), create_inputs(1), False, [], [])
