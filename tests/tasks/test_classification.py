import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from medaug.core.records import Record
from medaug.evaluate.scoring import score_predictions
from medaug.tasks.predictions import Prediction


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1), st.sampled_from([None, "premise"])
)
def test_scores_agree_with_scikit_learn(pairs, context):
    expected_labels, predicted_labels = zip(*pairs, strict=True)
    labels = sorted(set(expected_labels))
    gold = [Record(str(index), "", context, label, str(index % 3)) for index, label in enumerate(expected_labels)]
    predictions = {row.id: Prediction(row.id, label) for row, label in zip(gold, predicted_labels, strict=True)}
    scores = score_predictions(gold, predictions, labels=tuple("abcd")).scores
    precision, recall, f1, _ = precision_recall_fscore_support(
        expected_labels, predicted_labels, labels=labels, average=None, zero_division=0
    )
    expected = {"precision": precision.mean(), "recall": recall.mean(), "balanced_accuracy": recall.mean()}
    expected |= {"f1": f1.mean(), "macro_f1": f1.mean()} | {f"f1_{label}": f1[labels.index(label)] for label in labels}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
