"""Equal updates, the first stage, early stopping and snapshots."""

import logging
import re
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from medaug.core.errors import InputError
from medaug.core.files import compute_content_digest
from medaug.core.records import Record, Span
from medaug.models.base import Objective, create_training_inputs
from medaug.models.store import load_model, read_manifest, train_model
from medaug.models.transformer import fitting
from medaug.models.transformer.training import Trainer
from medaug.tasks.task import Task

TRAINED_SHARD = "model-00002-of-00002.safetensors"
TASK = Task("pairs", ("fever", "rash"))
PAIRS = [Record(f"{word}{n}", f"{n} {word}", "no", word) for word in TASK.labels for n in range(8)]
QUESTIONS = [Record(f"q{n}", f"{n}?", "no", "yes", source_id="rash0", choices=("a", "no", "yes")) for n in range(4)]
UNEVEN_DATASETS = {  # long texts need several windows, and shared contexts make packs of several sizes
    "sentences": (Task("sentences", TASK.labels), [structs.replace(row, text=row.text * 2) for row in PAIRS[3:]]),
    "pairs": (TASK, [structs.replace(row, context="no " * (n * n % 7)) for n, row in enumerate(PAIRS)]),
    "spans": (
        Task("spans", ("O", "rash"), tagging="bio"),
        [Record(str(n), "rash " + "no " * 9 * n, spans=(Span(0, 4, "rash"),)) for n in range(8)],
    ),
}


def create_variants(records, count=2):
    return [
        structs.replace(row, id=f"{row.id}:{index}", text=row.text + " yes" * (index + 1), source_id=row.id)
        for row in records
        for index in range(count)
    ]


def create_pair_inputs(added_rows=(), first_stage_rows=()):
    return create_training_inputs(TASK, PAIRS, PAIRS, added_rows, first_stage_rows, Objective(), 1)


@pytest.fixture
def trace_training(tmp_path, monkeypatch, caplog):
    """Train, and return the learning rate of each update and the evaluation points."""
    run_update, rates = Trainer.run_update, []

    def record_rate(trainer, batch):
        rates.append(trainer.optimizer.param_groups[0]["lr"])
        return run_update(trainer, batch)

    def trace(settings, inputs):
        rates.clear()
        caplog.clear()
        with caplog.at_level(logging.INFO, "medaug"):
            train_model(settings, inputs, tmp_path)
        assert read_manifest(tmp_path).updates == len(rates) and f"made {len(rates)} updates" in caplog.text
        return list(rates), [int(point) for point in re.findall(r"update (\d+) of", caplog.text)]

    monkeypatch.setattr(Trainer, "run_update", record_rate)
    return trace


@pytest.mark.parametrize("dataset", UNEVEN_DATASETS)
def test_every_method_has_the_updates_rates_and_evaluations_of_none(create_settings, trace_training, dataset):
    task, records = UNEVEN_DATASETS[dataset]
    settings, variants = create_settings("bert", epochs=2, batch_size=5, max_length=32), create_variants(records)
    arms = [([], []), (variants, []), ([], variants)]
    if dataset == "pairs":
        arms += [(QUESTIONS, []), ([*variants, *QUESTIONS], variants[:3])]
    inputs = [create_training_inputs(task, records, records[:2], *arm, Objective(), 1) for arm in arms]
    baseline, *traces = (trace_training(settings, arm) for arm in inputs)
    assert traces == [baseline] * len(traces)
    assert trace_training(settings, replace(inputs[0], equal_updates=False)) == baseline
    assert len(trace_training(settings, replace(inputs[1], equal_updates=False))[0]) > 2 * len(baseline[0])


@pytest.mark.parametrize(
    ("overrides", "expected_points"),
    [
        ({}, [2, 4, 6]),
        ({"updates": 7}, [2, 4, 6, 7]),
        ({"updates": 1}, [1]),
        ({"min_updates": 5}, [2, 4, 6]),
        ({"min_updates": 9}, [2, 4, 6, 8, 9]),
        ({"equal_updates": False}, [2, 6, 12, 18]),  # the first stage's 2, then 3 epochs of 6
        ({"equal_updates": False, "updates": 7}, [6, 7]),
    ],
)
def test_the_settings_decide_the_evaluation_points(create_settings, trace_training, overrides, expected_points):
    overrides = dict(overrides)
    inputs = create_pair_inputs(create_variants(PAIRS), PAIRS)
    inputs = replace(inputs, equal_updates=overrides.pop("equal_updates", True))
    assert trace_training(create_settings("bert", **overrides), inputs)[1] == expected_points


@pytest.mark.parametrize(
    ("equal_updates", "overrides"), [(False, {"epochs": 1}), (True, {"updates": 80, "keep": "last"})]
)
def test_what_the_first_stage_learns_is_kept(create_settings, fit_model, equal_updates, overrides):
    unrelated = [Record(word, "a", "no", word) for word in TASK.labels]
    model = fit_model(
        create_settings("bert", **overrides),
        "pairs",
        examples=unrelated,
        first_stage=PAIRS * 20,
        equal_updates=equal_updates,
    )
    assert [prediction.label for prediction in model.predict(PAIRS)] == [row.label for row in PAIRS]


@pytest.mark.parametrize(
    ("overrides", "first_stage_rows", "evaluation_count", "kept_index"),
    [
        ({}, [], 6, 1),
        ({"patience": 2}, [], 4, 1),
        ({"patience": 2}, PAIRS * 3, 5, 1),  # three evaluations fall within the first stage
    ],
)
def test_the_kept_evaluation_and_the_early_stop(
    tmp_path, create_settings, monkeypatch, overrides, first_stage_rows, evaluation_count, kept_index
):
    evaluations, scores = [], iter([0.5, 0.9, 0.4, 0.3, 0.2, 0.1])

    def return_next_score(task, records, probabilities, metric):
        assert (task, records, metric) == (TASK, PAIRS, "f1_rash")
        evaluations.append(probabilities)
        return next(scores)

    monkeypatch.setattr(fitting, "score_probabilities", return_next_score)
    inputs = replace(create_pair_inputs([], first_stage_rows), metric="f1_rash")
    train_model(create_settings("bert", epochs=6, precision="fp32", **overrides), inputs, tmp_path)
    saved = load_model(tmp_path).predict_probabilities(PAIRS)
    matches = [np.allclose(saved, probabilities, atol=1e-6) for probabilities in evaluations]
    assert matches == [index == kept_index for index in range(evaluation_count)]
    assert read_manifest(tmp_path).updates == 2 * evaluation_count


def test_keeping_the_last_weights_scores_no_dev_row_and_never_stops_early(tmp_path, create_settings, monkeypatch):
    monkeypatch.delattr(fitting, "score_probabilities")
    train_model(create_settings("bert", epochs=6, keep="last", patience=1), create_pair_inputs([], []), tmp_path)
    assert read_manifest(tmp_path).updates == 12


@pytest.mark.parametrize(
    ("equal_updates", "killed_at", "expected_updates"),
    [(True, 1, 6), (True, 2, 6), (True, 5, 6), (False, 1, 14), (False, 3, 14), (False, 6, 14), (False, 10, 14)],
)
def test_a_killed_run_resumes_to_the_same_bytes(
    tmp_path, create_settings, monkeypatch, caplog, equal_updates, killed_at, expected_updates
):
    settings = create_settings("bert", dropout=killed_at % 2, snapshot_seconds=0)
    inputs = replace(create_pair_inputs(QUESTIONS, PAIRS), equal_updates=equal_updates)
    train_model(settings, inputs, tmp_path / "uninterrupted")
    run_update, calls = Trainer.run_update, []

    def interrupt_once(trainer, batch):
        calls.append(batch)
        if len(calls) == killed_at + 1:
            raise KeyboardInterrupt
        return run_update(trainer, batch)

    monkeypatch.setattr(Trainer, "run_update", interrupt_once)
    inputs = replace(inputs, scratch=tmp_path / "scratch")
    with pytest.raises(KeyboardInterrupt):
        train_model(settings, inputs, tmp_path / "killed")
    with caplog.at_level(logging.INFO, "medaug"):
        train_model(settings, inputs, tmp_path / "killed")
    assert compute_content_digest(tmp_path / "killed") == compute_content_digest(tmp_path / "uninterrupted")
    assert "resuming after update" in caplog.text
    assert read_manifest(tmp_path / "killed").updates == len(calls) - 1 == expected_updates


def test_the_seed_decides_the_weights(tmp_path, create_settings, fit_model):
    digests = []
    for seed in (1, 1, 2):
        fit_model(create_settings("bert", epochs=1, dropout=True), seed=seed)
        digests.append(compute_content_digest(tmp_path / "model" / TRAINED_SHARD))
    assert digests[0] == digests[1] != digests[2]


def test_a_nan_loss_fails_and_leaves_no_model(tmp_path, create_settings, fit_model):
    with pytest.raises(InputError, match="loss became nan"):
        fit_model(create_settings("bert", learning_rate=1e30, warmup=0))
    with pytest.raises(InputError, match="not a finished"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("dataset", ["pairs", "spans"])
def test_the_lower_states_are_cached_once_and_change_no_result(
    tmp_path, create_settings, fit_model, datasets, monkeypatch, dataset
):
    records, settings = datasets[dataset][1], create_settings("deberta-v2", epochs=3, precision="fp32", keep="last")
    variants = create_variants(records, 1)

    def compute_probabilities(added_rows, seed):
        overrides = {"examples": records + added_rows, "added_count": len(added_rows), "first_stage": added_rows[:1]}
        model = fit_model(settings, dataset, seed=seed, cache=tmp_path / "cache", **overrides)
        return model.predict_probabilities(records)

    compute_probabilities([], seed=2)
    with_cache = compute_probabilities(variants, seed=1)
    assert len(list((tmp_path / "cache").rglob("*.pt"))) == 1
    monkeypatch.setattr("medaug.models.transformer.state_cache.MAX_CACHE_BYTES", 0)
    assert with_cache == pytest.approx(compute_probabilities(variants, seed=1), abs=1e-4)
