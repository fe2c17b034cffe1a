import json

import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record, Span
from medaug.models import store
from medaug.models.base import Objective


@pytest.mark.parametrize("dataset", ["sentences", "pairs", "spans", "bio", "by_sentence"])
@pytest.mark.parametrize(
    "name",
    ["linear", "crf", "bert", *(pytest.param(name, marks=pytest.mark.slow) for name in ("deberta-v2", "electra"))],
)
def test_a_model_learns_is_saved_and_loads_again(create_settings, fit_model, assert_learned, name, dataset):
    overrides = {} if name in ("linear", "crf") else {"epochs": 20}
    assert_learned(fit_model(create_settings(name, **overrides), dataset), dataset)


@pytest.mark.parametrize("name", ["linear", "bert"])
def test_class_weights_cancel_an_imbalance(create_settings, fit_model, name):
    rows = [Record(str(index), "no", label="rash" if index % 8 else "fever") for index in range(32)]
    settings = create_settings(name, **({} if name == "linear" else {"epochs": 30, "batch_size": 32, "keep": "last"}))
    probabilities = []
    for is_weighted in (False, True):
        model = fit_model(settings, examples=rows, dev=rows[:2], objective=Objective(class_weights=is_weighted))
        probabilities += model.predict(rows[:1])[0].probabilities["fever"]
    assert probabilities == pytest.approx([0.125, 0.5], abs=0.08)


@pytest.mark.parametrize("name", ["constant", "linear", "crf", "bert"])
@pytest.mark.parametrize("dataset", ["sentences", "bio"])
def test_a_model_directory_holds_no_training_text(tmp_path, create_settings, fit_model, datasets, name, dataset):
    private_words = ["Zbigniewa", "Okonkwo", "73920418"]
    text = "{} {}, MRN {}, has a rash".format(*private_words)
    record = (
        Record("1", text, label="rash") if dataset == "sentences" else Record("1", text, spans=(Span(0, 17, "sign"),))
    )
    fit_model(create_settings(name), dataset, examples=[*datasets[dataset][1], *[record] * 8])
    content = b"".join(path.read_bytes() for path in (tmp_path / "model").rglob("*")).lower()
    for word in private_words:
        assert not any(word.lower().encode(encoding) in content for encoding in ("utf-8", "utf-16-le", "utf-32-le"))


def test_a_newer_format_is_refused(tmp_path, create_settings, fit_model):
    fit_model(create_settings("constant"))
    path = tmp_path / "model/medaug.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": store.FORMAT + 1, "task": "new"}))
    with pytest.raises(InputError, match="format 3, from a newer medaug"):
        store.load_model(path.parent)


def test_a_pair_model_refuses_a_row_without_context(create_settings, fit_model):
    with pytest.raises(InputError, match="the row '1' has no context"):
        fit_model(create_settings("constant"), "pairs").predict(["rash"])
