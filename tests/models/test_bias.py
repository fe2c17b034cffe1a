import numpy as np
import pytest

from medaug.core.records import Record, Span
from medaug.evaluate.scoring import score_probabilities
from medaug.models import bias
from medaug.models.bias import apply_bias, tune_bias
from medaug.tasks.task import Task

TAGGED = [Record(str(index), "a b c d e f g h aspirin tablets", spans=(Span(16, 31, "drug"),)) for index in range(5)]


@pytest.mark.parametrize("tagging", ["io", "bio"])
def test_an_underconfident_tagger_gets_a_bias_against_o_and_a_correct_one_none(tagging):
    task = Task("spans", ("O", "drug"), tagging=tagging)
    targets = task.encode_targets(TAGGED)
    one_hot = np.eye(len(task.targets))[targets]
    underconfident = 0.3 * one_hot + 0.7 * np.eye(len(task.targets))[0]
    tuned = tune_bias(task, TAGGED, underconfident)
    assert tuned[0] < 0 == tuned[1] and apply_bias(task, underconfident, tuned).argmax(1).tolist() == targets.tolist()
    assert tune_bias(task, TAGGED, one_hot * 0.97 + 0.01) == [0, 0]


def test_a_labels_bias_applies_to_both_of_its_tags():
    task = Task("spans", ("O", "drug"), tagging="bio")
    assert apply_bias(task, np.array([[0.5, 0.2, 0.3]]), [0, np.log(3)])[0] == pytest.approx([0.25, 0.3, 0.45])


def test_the_metric_decides_the_bias_and_equal_predictions_are_scored_once(monkeypatch):
    task, calls = Task("sentences", ("a", "b")), []
    records = [Record(str(index), "x", label=label) for index, label in enumerate("aaaaaaabbb")]
    probabilities = np.array([[0.99, 0.01]] * 4 + [[0.7, 0.3]] * 5 + [[0.1, 0.9]])
    monkeypatch.setattr(bias, "score_probabilities", lambda *values: calls.append(1) or score_probabilities(*values))
    tuned = {metric: tune_bias(task, records, probabilities, metric)[1] for metric in ("f1_a", "f1_b")}
    assert tuned["f1_a"] == 0 < tuned["f1_b"]
    assert len(calls) == 2 * 4


def test_the_bias_is_stored_with_the_model(create_settings, fit_model):
    rows = [Record(str(n), "no" if n % 2 else "yes", label="fever" if n % 6 == 1 else "rash") for n in range(60)]
    for is_tuned, expected in ((False, "rash"), (True, "fever")):
        model = fit_model(create_settings("linear", tune_bias=is_tuned), examples=rows, dev=rows)
        assert [prediction.label for prediction in model.predict(["no", "yes"])] == [expected, "rash"]
