import shutil

import numpy as np
import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record, Span
from medaug.models.base import Objective, create_training_inputs
from medaug.models.kinds.ensemble import EnsembleModel, assemble_ensemble, combine_predictions
from medaug.models.kinds.linear import LinearModel
from medaug.models.store import load_model, train_model
from medaug.tasks.predictions import average_probabilities
from medaug.tasks.task import Task

POSTS = [
    Record(str(n), f"A rash came. So did {n} fevers.", "So did", spans=(Span(0, 12, "rash"),) if n % 3 else ())
    for n in range(9)
]
SENTENCES = [Record(str(n), f"{n % 2} came {n}", label="b" if n % 3 else "a") for n in range(9)]
DATASETS = {
    "spans": (Task("spans", ("O", "rash")), POSTS),
    "bio": (Task("spans", ("O", "rash"), tagging="bio"), POSTS),
    "by_sentence": (Task("spans", ("O", "rash"), by_sentence=True), POSTS),
    "sentences": (Task("sentences", ("a", "b")), SENTENCES),
}


def create_ensemble(directory, dataset, **settings):
    """Return an ensemble of two linear models, and each member's predictions."""
    (task, records), runs = DATASETS[dataset], []
    member_directories = [directory / "weak", directory / "strong"]
    for member_directory, c in zip(member_directories, (0.1, 100), strict=True):
        inputs = create_training_inputs(task, records, [], [], [], Objective(), 1)
        train_model(LinearModel(c=c), inputs, member_directory)
        runs.append({prediction.id: prediction for prediction in load_model(member_directory).predict(records)})
    ensemble = EnsembleModel(members=["m"], **settings)
    assemble_ensemble(ensemble, member_directories, records, runs, None, directory / "ensemble")
    return load_model(directory / "ensemble"), runs


@pytest.mark.parametrize("dataset", DATASETS)
def test_the_directory_predicts_what_the_members_predictions_give(tmp_path, dataset):
    model, runs = create_ensemble(tmp_path, dataset, tune_bias=True, distance_penalty=1)
    records = DATASETS[dataset][1]
    combined_predictions = combine_predictions(tmp_path / "ensemble", records, runs)
    for direct, combined in zip(model.predict(records), combined_predictions, strict=True):
        assert (direct.label, direct.spans) == (combined.label, combined.spans)
        assert average_probabilities([direct]) == pytest.approx(average_probabilities([combined]), abs=2e-3)
    assert len(model.predict(["", "β", " "])) == 3
    assert combine_predictions(tmp_path / "ensemble", [], runs) == []


def test_it_is_the_mean_and_a_bias_multiplies_the_odds(tmp_path):
    model, runs = create_ensemble(tmp_path, "sentences", bias={"a": np.log(3)})
    ((a, b),) = average_probabilities([run["0"] for run in runs])
    ((biased_a, biased_b),) = average_probabilities(model.predict(SENTENCES[:1]))
    assert biased_a / biased_b == pytest.approx(3 * a / b, rel=1e-2)


def test_a_bias_for_an_unknown_label_and_a_directory_without_members_are_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'rash'"):
        create_ensemble(tmp_path, "spans", bias={"Rash": 1})
    create_ensemble(tmp_path, "spans")
    for member_directory in (tmp_path / "ensemble").glob("member*"):
        shutil.rmtree(member_directory)
    with pytest.raises(InputError, match="without its member directories"):
        load_model(tmp_path / "ensemble")
