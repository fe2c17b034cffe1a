import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs
from pydantic import ValidationError

from medaug.core.errors import InputError
from medaug.core.records import Record
from medaug.core.settings import Settings
from medaug.models.base import (
    MODEL_KINDS,
    ModelKind,
    ModelSettings,
    Objective,
    create_training_inputs,
    parse_model_settings,
)


class StudySettings(Settings):
    models: dict[str, ModelSettings]


def test_a_field_parses_by_kind_and_serializes_the_subclass():
    study = StudySettings(models={"tfidf": {"kind": "linear", "c": 2, "threads": 4}})
    assert study.dump_effective() == {"models": {"tfidf": {"kind": "linear", "tune_bias": False, "c": 2.0}}}
    assert StudySettings(**study.model_dump()) == study == StudySettings(models=study.models)
    with pytest.raises(ValidationError, match=r"models\.tfidf\.c\n"):
        StudySettings(models={"tfidf": {"kind": "linear", "c": 0}})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kind": "lineal"}, "did you mean 'linear'"),
        ({"c": 1}, "'kind' is one of constant, crf"),
        ({"kind": "linear", "epochs": 1}, "unknown key 'epochs'"),
        ({"kind": "transformer", "checkpoint": "a", "updates": 0}, "settings.updates: .* greater than 0"),
    ],
)
def test_invalid_settings_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        parse_model_settings(values)


def test_a_new_kind_needs_only_its_class(monkeypatch, fit_model):
    MODEL_KINDS.list_names()
    monkeypatch.setattr(MODEL_KINDS, "_entries", dict(MODEL_KINDS._entries))

    class LengthClassifier:
        def predict_probabilities(self, examples):
            return np.eye(2)[[int(len(example.text) < 5) for example in examples]]

    @MODEL_KINDS.register
    class LengthModel(ModelKind):
        name = "length"

        def fit_model(self, inputs, directory):
            pass

        def load_model(self, task, directory):
            return LengthClassifier()

    model = fit_model(parse_model_settings({"kind": "length"}))
    assert [prediction.label for prediction in model.predict(["fever", "rash"])] == ["fever", "rash"]


@pytest.mark.parametrize(("overrides", "expected"), [({}, True), ({"keep": "last"}, False)])
def test_a_transformer_selects_on_dev_if_it_keeps_the_best_evaluation(overrides, expected):
    requirements = parse_model_settings({"kind": "transformer", "checkpoint": "a"} | overrides).get_requirements()
    assert (requirements.selects_on_dev, requirements.checkpoints) == (expected, ("a",))


def test_three_rows_with_two_variants_each_train_as_nine(datasets):
    task, records = datasets["sentences"]
    train = records[3:6]
    variants = [structs.replace(row, id=f"{row.id}:{index}", source_id=row.id) for row in train for index in range(2)]
    question = Record("q", "How many?", label="1", choices=("1", "2"))
    inputs = create_training_inputs(task, train, records, [*variants, question], [], Objective(), 1)
    assert len(inputs.examples) == len({row.id for row in inputs.examples}) == 9
    assert (inputs.original_examples, inputs.questions) == (train, [question])


@pytest.mark.slow
def test_listing_the_kinds_imports_no_heavy_library():
    code = "import sys, medaug.models.base as base; base.MODEL_KINDS.list_names(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "sklearn", "scipy"} & set(modules)
