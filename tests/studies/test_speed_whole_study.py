"""The jobs of the speed table that time a whole study."""

import numpy as np
import pytest

from medaug.core.errors import InputError
from medaug.models.kinds.transformer import TransformerModel
from medaug.models.transformer.network import Network
from medaug.studies.speed import whole_study
from medaug.studies.speed.jobs import SpeedTableJob, StudySpeedJob
from medaug.studies.speed.settings import StudyBenchmark
from medaug.studies.speed.study_peer import Run, predict_with_peer, train_peer
from medaug.study.plan import Plan

BENCHMARK = {"file": "pairs.csv", "context": "first", "train_rows": 24, "test_rows": 11, "model": "encoder"}


@pytest.fixture
def pairs_file(tmp_path):
    rows = [
        f"trial {index} had {index * 7} arms,{text} in arm {index * 13},{label}"
        for index in range(20)
        for text, label in (("no fever was seen", "no"), ("the rash was common", "yes"))
    ]
    (path := tmp_path / "pairs.csv").write_text("\n".join(["first,text,label", *rows]))
    return path


def create_plan(data_dir, checkpoint="encoder", **benchmark):
    model = {"kind": "transformer", "checkpoint": checkpoint, "batch_size": 8, "updates": 3, "precision": "fp32"}
    studies = {"study_pairs": BENCHMARK | benchmark}
    return Plan({"data_dir": str(data_dir), "models": {"encoder": model}, "speed_studies": studies})


def test_the_splits_have_the_requested_sizes_and_share_no_context(pairs_file):
    train, test = whole_study.sample_splits(StudyBenchmark(**BENCHMARK), pairs_file).values()
    assert (len(train), len(test)) == (24, 11)
    assert {row.context for row in train}.isdisjoint(row.context for row in test)


def test_a_file_with_too_few_rows_is_rejected(pairs_file):
    with pytest.raises(InputError, match="too few rows for train_rows=30 and test_rows=11"):
        whole_study.sample_splits(StudyBenchmark(**BENCHMARK | {"train_rows": 30}), pairs_file)


@pytest.mark.parametrize(
    ("benchmark", "message"),
    [
        ({"file": "missing.csv"}, ".*missing.csv: not found"),
        ({"model": "encode"}, "unknown model 'encode'"),
        ({"methods": ["nqa"]}, "the method 'nqa' trains a second head"),
    ],
)
def test_a_study_is_validated_when_its_job_is_planned(pairs_file, benchmark, message):
    with pytest.raises(InputError, match=f"speed_studies.study_pairs: {message}"):
        StudySpeedJob.from_plan(create_plan(pairs_file.parent, **benchmark), "study_pairs")


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["nli4ct", "redhot_pio"])
def test_the_peer_makes_the_updates_and_predicts_as_medaug_does(sample_datasets, checkpoints, tmp_path, dataset):
    task, splits, _ = sample_datasets[dataset]
    settings = TransformerModel(checkpoint=checkpoints("bert"), max_length=64, attention="full", precision="fp32")
    examples = splits["train"][:20]
    trainer = train_peer("trainer_tuned", task, settings, Run(examples, seed=1, update_count=5), str(tmp_path))
    assert trainer.state.global_step == 5
    network = Network(settings.checkpoint, settings, task)
    network.model.load_state_dict(trainer.model.state_dict())
    actual = predict_with_peer(trainer, task, settings, examples)
    np.testing.assert_allclose(actual, network.predict_probabilities(examples), atol=1e-5)


@pytest.mark.slow
def test_the_peer_receives_the_runs_of_a_real_study(results, pairs_file, checkpoints, monkeypatch):
    received_runs = []

    def record_runs(_score_grid, _peer, _task, _model, runs, test):
        received_runs.extend((len(run.examples), run.seed, run.update_count, len(test)) for run in runs)
        return [0.1, 0.2]

    monkeypatch.setattr(whole_study, "run_in_new_process", record_runs)
    plan = create_plan(pairs_file.parent, checkpoints("bert"), seed_count=1, amounts=["n5"], peers=["trainer_tuned"])
    StudySpeedJob.model_validate_json(StudySpeedJob.from_plan(plan, "study_pairs").model_dump_json()).write_outputs()
    SpeedTableJob.from_plan(plan).write_outputs()

    assert received_runs == [(24, 1, 3, 11), (29, 1, 3, 11)]
    (row,) = results.read_table("speed")
    assert (row["job"], row["runs"], row["updates"], row["peer_score"]) == ("study_pairs", "2", "6", "15.0")
    assert float(row["ratio"]) < 1 < float(row["medaug_seconds"])
    assert "| medaug score " in results.read_text("speed", "md")
