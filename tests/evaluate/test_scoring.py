from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from medaug.core.errors import InputError
from medaug.core.records import Record, Span
from medaug.evaluate.counts import compute_scores
from medaug.evaluate.scoring import score_predictions, score_probabilities
from medaug.formats.prediction_files import read_predictions
from medaug.formats.reading import read_normalized_file
from medaug.tasks.predictions import Prediction
from medaug.tasks.task import Task

INPUTS = Path(__file__).parents[1] / "inputs/scoring"


def score_files(name, predictions="predictions"):
    [gold_path] = INPUTS.glob(f"{name}.gold.*")
    gold = read_normalized_file(gold_path, gold=True).records
    return score_predictions(gold, read_predictions(INPUTS / f"{name}.{predictions}.jsonl")).scores


def test_a_decimal_label_equals_its_integer():
    assert score_files("decimal_labels")["f1"] == 1


def test_the_case_of_a_label_chooses_no_metric():
    lower, capital = score_files("pairs_lower"), score_files("pairs_capital")
    assert lower == {name.lower(): score for name, score in capital.items()}
    assert lower["f1"] == pytest.approx(3 / 7)


def test_the_name_of_a_span_class_chooses_no_metric():
    claim, assertion = score_files("named_claim"), score_files("named_assertion")
    assert list(claim.values()) == list(assertion.values())
    assert (claim["f1"], claim["word_f1"]) == (0, 0.5)


@pytest.mark.parametrize("predictions", ["same_order", "other_order"])
def test_the_order_of_nested_spans_changes_no_score(predictions):
    assert set(score_files("nested", predictions).values()) == {1}


def test_a_class_that_is_only_predicted_counts_as_wrong():
    scores = score_files("one_drug", "extra_class")
    assert [scores[name] for name in ("f1", "precision", "recall", "f1_gene")] == pytest.approx([2 / 3, 0.5, 1, 0])


def test_a_span_outside_the_text_is_rejected():
    with pytest.raises(InputError, match=r"\[200, 210\) of 'r1'.* 35 characters"):
        score_files("one_drug", "past_the_end")


def test_whitespace_at_the_edges_of_a_span_is_ignored():
    assert set(score_files("padded_spans").values()) == {1}


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ({}, "no predicted label for 'a'"),
        ({"a": Prediction("a", "rash")}, "share no label"),
        ({"a": Prediction("a", "fever"), "z": Prediction("z", "fever")}, "no gold row.*'z'"),
    ],
)
def test_predictions_must_match_the_gold_rows(predictions, message):
    with pytest.raises(InputError, match=message):
        score_predictions([Record("a", "", label="fever")], predictions)


def test_a_predicted_label_takes_the_gold_spelling():
    assert score_predictions([Record("a", "", label="fever")], {"a": Prediction("a", "Fever")}).scores["f1"] == 1


def test_a_group_weight_equals_repeating_the_group():
    def score_pairs(pairs):
        gold = [Record(str(index), "", label=pair[0]) for index, pair in enumerate(pairs)]
        return score_predictions(gold, {row.id: Prediction(row.id, pairs[int(row.id)][1]) for row in gold})

    matrix = score_pairs(["aa", "ab", "bb"]).tally
    weighted = replace(matrix, counts={name: np.multiply(row, [3, 1, 2]) for name, row in matrix.counts.items()})
    expected = score_pairs(["aa", "aa", "aa", "ab", "bb", "bb"]).scores
    assert compute_scores(weighted) == pytest.approx(expected)


def test_probabilities_are_scored_on_the_requested_metric():
    task, records = Task("spans", ("O", "drug"), tagging="bio"), [Record("1", "a b", spans=(Span(0, 3, "drug"),))]
    two_spans = np.array([[0.0, 1, 0], [0, 1, 0]])
    assert [score_probabilities(task, records, two_spans, metric) for metric in (None, "word_f1")] == [0, 1]
    with pytest.raises(InputError, match="did you mean 'word_f1'"):
        score_probabilities(task, records, two_spans, "wordf1")
