import json
from types import SimpleNamespace

import pytest

from medaug.core.errors import InputError
from medaug.models.kinds.transformer import TransformerModel
from medaug.studies.speed import speed
from medaug.studies.speed.jobs import SpeedTableJob, ThroughputJob
from medaug.studies.speed.peers import create_peer_runner, encode_features
from medaug.studies.speed.settings import Benchmark
from medaug.studies.speed.workloads import create_workload
from medaug.study.config import load_config
from medaug.study.plan import Plan


def create_plan(checkpoint="encoder", precision="fp32", **benchmark):
    return Plan(
        {
            "datasets": {"pairs": {"format": "nli4ct"}},
            "models": {
                "encoder": {"kind": "transformer", "checkpoint": checkpoint, "batch_size": 8, "precision": precision}
            },
            "speed": {"train": {"dataset": "pairs", "model": "encoder", "rows": 16, **benchmark}},
        }
    )


@pytest.fixture
def create_sample_workload(sample_datasets, checkpoints):
    def create(dataset, model=None, **benchmark):
        task, splits, _ = sample_datasets[dataset]
        settings = TransformerModel(checkpoint=checkpoints("bert"), batch_size=8, **(model or {}))
        benchmark = Benchmark(**{"dataset": dataset, "model": "encoder", "rows": 16, **benchmark})
        return create_workload(benchmark, settings, task, splits["train"])

    return create


@pytest.fixture
def write_pairs(results, sample_datasets):
    task, splits, _ = sample_datasets["nli4ct"]
    results.write_split("pairs", "train", splits["train"], task)


@pytest.mark.usefixtures("write_pairs")
@pytest.mark.parametrize(("min_seconds", "medaug_passes", "peer_passes"), [(0, 1, 1), (5, 3, 1), (9, 5, 2)])
def test_rates_follow_from_a_fake_clock(results, checkpoints, monkeypatch, min_seconds, medaug_passes, peer_passes):
    clock, calls = SimpleNamespace(seconds=0), {"medaug": [], "peer": []}

    def create_runner(side, seconds_per_row):
        clock.seconds += 1000  # loading

        def run_pass(rows):
            clock.seconds += seconds_per_row * len(rows) if calls[side] else 100  # the first call is the warm-up
            calls[side].append([row.id for row in rows])

        return run_pass

    monkeypatch.setattr(speed, "perf_counter", lambda: clock.seconds)
    monkeypatch.setattr(speed, "create_medaug_runner", lambda workload: create_runner("medaug", 1 / 8))
    monkeypatch.setattr(speed, "create_peer_runner", lambda peer, workload: create_runner("peer", 1 / 2))
    monkeypatch.setattr(speed, "run_in_new_process", lambda measure, *arguments, **_: measure(*arguments))
    plan = create_plan(checkpoints("bert"), seconds=min_seconds, peers=["trainer_tuned"])
    ThroughputJob.from_plan(plan, "train").write_outputs()
    SpeedTableJob.from_plan(plan).write_outputs()

    (row,) = results.read_table("speed")
    assert (row["job"], row["peer"], row["rows"], row["batch_size"]) == ("train", "trainer_tuned", "16", "8")
    assert [float(row[column]) for column in ("medaug_rate", "peer_rate", "ratio")] == [8, 2, 4]
    row_ids = calls["medaug"][1]
    assert len(set(row_ids)) == 16
    assert (calls["medaug"][1:], calls["peer"][1:]) == ([row_ids] * medaug_passes, [row_ids] * peer_passes)
    (settings,) = json.loads(results.read_text("speed", "settings.json"))["jobs"]
    assert (settings["name"], settings["job"]["rows"], settings["model"]["batch_size"]) == ("train", 16, 8)


@pytest.mark.usefixtures("write_pairs")
@pytest.mark.parametrize(("has_bf16", "expected"), [(True, ["bf16", "fp32"]), (False, ["fp32"])])
def test_a_processor_with_bf16_is_also_timed_in_fp32(results, checkpoints, monkeypatch, has_bf16, expected):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx512_bf16": has_bf16})
    monkeypatch.setattr(speed, "run_in_new_process", lambda *_, **__: speed.Timing(1.0, 100))
    plan = create_plan(checkpoints("bert"), "auto", peers=["trainer_tuned"])
    ThroughputJob.from_plan(plan, "train").write_outputs()
    SpeedTableJob.from_plan(plan).write_outputs()
    assert [row["precision"] for row in results.read_table("speed")] == expected
    assert all(f"| {precision} " in results.read_text("speed", "md") for precision in expected)


@pytest.mark.parametrize("peer", ["trainer_default", "trainer_tuned", "trainer_small_passes", "trainer_same_recipe"])
@pytest.mark.parametrize(("dataset", "statements"), [("nli4ct", 8), ("redhot_pio", None)])
@pytest.mark.slow
def test_a_peer_makes_as_many_updates_as_medaug(create_sample_workload, peer, dataset, statements):
    workload = create_sample_workload(dataset, {"epochs": 3, "updates": 50}, statements=statements)
    assert create_peer_runner(peer, workload)(workload.rows).global_step == 2
    assert speed.create_medaug_runner(workload)(workload.rows) == 2


@pytest.mark.parametrize("dataset", ["nli4ct", "redhot_pio"])
def test_both_sides_read_the_same_tokens_and_targets(create_sample_workload, dataset):
    workload = create_sample_workload(dataset, {"read_context": True, "max_length": 64})
    network = speed.Network(workload.settings.checkpoint, workload.settings, workload.task)
    features, _ = encode_features(workload.task, workload.settings, network.tokenizer, workload.rows)
    assert [tuple(row["input_ids"]) for row in features] == [row.ids for row in network.create_windows(workload.rows)]
    labels = [row["labels"] for row in features]
    if dataset == "redhot_pio":
        labels = [label for row in labels for label in row if label != -100]
        assert labels == workload.task.encode_targets(workload.rows).tolist()
    else:
        assert set(labels) == {0, 1}


def test_an_augmented_workload_has_whole_premises_with_distinct_statements(create_sample_workload):
    rows = create_sample_workload("nli4ct", statements=8).rows
    assert len({row.id for row in rows}) == len({(row.context, row.text) for row in rows}) == 16
    assert len({row.context for row in rows}) == 2
    assert sum(row.method == "aeda" for row in rows) == 12


def test_a_prediction_workload_has_every_statement_of_its_premises(create_sample_workload, sample_datasets):
    workload, records = create_sample_workload("nli4ct", predict=True), sample_datasets["nli4ct"].splits["train"]
    premises = {row.context for row in workload.rows}
    assert 0 < len(workload.rows) < len(records)
    assert workload.rows == [row for row in records if row.context in premises]
    assert speed.create_medaug_runner(workload)(workload.rows).shape == (len(workload.rows), 2)


def test_an_empty_workload_is_rejected(sample_datasets, checkpoints):
    task, splits, _ = sample_datasets["nli4ct"]
    benchmark = Benchmark(dataset="pairs", model="encoder", rows=16, statements=4)
    with pytest.raises(InputError, match="no row of the data set 'pairs'.*statements=4"):
        create_workload(benchmark, TransformerModel(checkpoint=checkpoints("bert")), task, splits["train"][:1])


@pytest.mark.parametrize(
    ("benchmark", "message"),
    [
        ({"dataset": "pair"}, "unknown data set 'pair'; did you mean 'pairs'"),
        ({"model": "encode"}, "unknown model 'encode'"),
        ({"rows": 7}, "expected rows >= the model's batch_size, 8; got 7"),
    ],
)
def test_a_benchmark_is_validated_when_its_job_is_planned(benchmark, message):
    plan = create_plan(**benchmark)
    with pytest.raises(InputError, match=f"speed.train: {message}"):
        ThroughputJob.from_plan(plan, "train")


def test_redefining_a_bundled_model_fails_only_the_speed_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ThroughputJob.from_plan(Plan(load_config()), "train_sentences").checkpoints
    plan = Plan(load_config({"models": {"distilbert": {"kind": "linear"}}}))
    with pytest.raises(InputError, match="speed.train_sentences: the model 'distilbert' has kind 'linear'"):
        ThroughputJob.from_plan(plan, "train_sentences")


def test_a_table_without_benchmarks_is_rejected():
    with pytest.raises(InputError, match="speed: expected at least one job"):
        SpeedTableJob.from_plan(Plan({}))


@pytest.mark.slow
@pytest.mark.usefixtures("write_pairs")
def test_a_serialized_job_times_both_sides_in_new_processes(results, checkpoints):
    plan = create_plan(checkpoints("bert"), seconds=0, peers=["trainer_same_recipe"])
    ThroughputJob.model_validate_json(ThroughputJob.from_plan(plan, "train").model_dump_json()).write_outputs()
    SpeedTableJob.from_plan(plan).write_outputs()
    (row,) = results.read_table("speed")
    assert (row["job"], row["peer"], row["rows"]) == ("train", "trainer_same_recipe", "16")
