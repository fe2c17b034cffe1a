import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from medaug.core.records import Record, Span
from medaug.models.base import Objective


def test_hashed_features_predict_what_a_vocabulary_does(create_settings, fit_model, datasets):
    records, texts = datasets["sentences"][1], ["b c RASH", "fever, unseen", "e f"]
    vectorizer = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True)
    features = vectorizer.fit_transform([row.text for row in records])
    regression = LogisticRegression(alpha=0.25).fit(features, [row.label for row in records])
    model = fit_model(create_settings("linear", c=4), examples=records)
    actual = model.predict_probabilities([Record(text, text) for text in texts])
    assert actual == pytest.approx(regression.predict_proba(vectorizer.transform(texts)), abs=1e-12)


def test_class_weights_balance_labels_and_not_tags(create_settings, fit_model):
    record = Record("1", "no " * 12, spans=(Span(0, 11, "sign"),))  # 1 B, 3 I and 8 O
    model = fit_model(create_settings("linear"), "bio", examples=[record], objective=Objective(class_weights=True))
    assert model.predict_probabilities([Record("1", "no")])[0] == pytest.approx([0.5, 0.125, 0.375], abs=0.01)
