import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record, Span


def test_it_predicts_the_majority_or_the_configured_label(create_settings, fit_model):
    assert fit_model(create_settings("constant"), "spans").predict(["a rash"])[0].spans == ()
    assert fit_model(create_settings("constant", label="rash")).predict(["a fever"])[0].label == "rash"
    with pytest.raises(InputError, match="did you mean 'rash'"):
        fit_model(create_settings("constant", label="rush"))


def test_b_and_i_tags_count_as_one_label(create_settings, fit_model):
    record = Record("1", "a b c d e f g", spans=(Span(0, 3, "sign"), Span(4, 7, "sign")))  # 2 B, 2 I and 3 O
    model = fit_model(create_settings("constant"), "bio", examples=[record])
    assert model.predict(["no rash"])[0].spans == (Span(0, 7, "sign"),)
