import pytest

from medaug.core.errors import InputError
from medaug.study.cell import DatasetVariant
from medaug.study.config import load_config
from medaug.study.plan import Plan


@pytest.fixture(autouse=True)
def study_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_model_that_states_its_kind_inherits_nothing_from_the_bundled_one(tmp_path):
    (tmp_path / "config.yaml").write_text("models: {bert: {kind: transformer, checkpoint: mine}}")
    model = Plan(load_config({"models": {"bert": {"epochs": 7}}})).get_model("bert")
    assert (model.checkpoint, model.epochs, model.tune_bias, model.batch_size) == ("mine", 7, False, 16)


def test_an_entry_without_its_defining_key_changes_the_bundled_one():
    model = Plan(load_config({"models": {"bert": {"epochs": 7}}})).get_model("bert")
    assert (model.checkpoint, model.epochs, model.tune_bias) == ("google-bert/bert-base-cased", 7, True)


@pytest.mark.parametrize("name", ["distilbert", "roberta", "crf", "deberta_small"])
def test_any_bundled_model_may_be_replaced_by_another_kind(name):
    assert Plan(load_config({"models": {name: {"kind": "linear"}}})).get_model(name).kind == "linear"


def test_a_data_set_that_states_its_task_replaces_the_bundled_one_and_its_tables():
    plan = Plan(load_config({"datasets": {"pio": {"task": "sentences", "train": "a.csv"}}}))
    dataset = plan.get_dataset(DatasetVariant("pio"))
    assert (dataset.format, dataset.equal_updates, plan.get_metric(DatasetVariant("pio"))) == ("files", True, "f1")
    assert "pio_augmentation" not in plan.study.tables


def test_an_endpoint_does_not_inherit_the_key_of_a_bundled_one():
    plan = Plan(load_config({"llms": {"openai": {"model": "m", "base_url": "http://127.0.0.1:9/v1"}}}))
    assert plan.study.llms["openai"].key_variable is None


def test_the_first_table_sets_the_metric_that_training_maximises():
    tables = {name: {"dataset": "own", "metric": name, "grid": [{"models": ["crf"]}]} for name in ("recall", "f1")}
    plan = Plan(load_config({"datasets": {"own": {"task": "sentences", "train": "a.csv"}}, "tables": tables}))
    assert plan.get_metric(DatasetVariant("own")) == "recall"


@pytest.mark.parametrize(("text", "message"), [("seeds: [1\n", "line 2"), ("- 1\n", "expected a mapping")])
def test_a_malformed_config_is_named(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=f"config.yaml: .*{message}"):
        load_config()
