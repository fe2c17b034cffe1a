import pytest

from medaug.core.errors import InputError
from medaug.core.records import Record, Span
from medaug.evaluate.scoring import score_predictions
from medaug.formats.reading import read_file
from medaug.tasks.base import get_scorer
from medaug.tasks.predictions import Prediction

E, C = "Entailment", "Contradiction"
REDHOT_META = {"subreddit_id": "t5"}


def score_labels(gold, labels, scorer=None):
    predictions = {row.id: Prediction(row.id, label) for row, label in zip(gold, labels, strict=True)}
    return score_predictions(gold, predictions, scorer)


def score_spans(text, gold_spans, predicted_spans):
    gold = [Record("1", text, spans=gold_spans, meta=REDHOT_META)]
    return score_predictions(gold, {"1": Prediction("1", spans=predicted_spans)}).scores


def create_perturbed(record_id, label, effect, original):
    return Record(record_id, "", label=label, meta={"effect": effect, "original": original})


def test_nli4ct_scores_equal_a_worked_example():
    gold = [Record(record_id, "", label=label) for record_id, label in zip("abcd", (E, C, C, C), strict=True)]
    gold += [create_perturbed(record_id, C, "altering", "a") for record_id in "efg"]
    gold += [create_perturbed("h", C, "preserving", "b"), create_perturbed("i", E, "preserving", "a")]
    assert score_labels(gold, [E, E, C, C, C, C, E, E, E]).scores == pytest.approx(
        {
            "f1": 2 / 3,
            "precision": 1 / 2,
            "recall": 1,
            "macro_f1": 11 / 15,
            "balanced_accuracy": 5 / 6,
            "f1_Contradiction": 4 / 5,
            "f1_Entailment": 2 / 3,
            "faithfulness": 2 / 3,
            "consistency": 1 / 2,
            "self_consistency": 1,
            "mean": 11 / 18,
        }
    )


def test_nli4ct_falls_back_to_balanced_accuracy_without_perturbed_rows():
    metrics = score_labels([Record("a", "", label=E), Record("b", "", label=C)], [C, C], get_scorer("nli4ct"))
    assert (metrics.get_score(), metrics.get_score("f1")) == (0.5, 0)


def test_nli4ct_rejects_a_third_label():
    with pytest.raises(InputError, match="'b' has an unknown label 'Neutral'"):
        score_labels([Record("a", "", label=E), create_perturbed("b", C, "altering", "a")], [E, "Neutral"])


def test_always_contradiction_on_the_real_validation_set(real_data):
    gold = read_file(real_data / "nli4ct/gold_practice_test.json", gold=True).records
    scores = score_labels(gold, [C] * len(gold)).scores
    assert [scores["f1"], scores["faithfulness"], scores["consistency"]] == pytest.approx([0, 1, 0.608], abs=5e-4)


@pytest.mark.parametrize(("label", "f1"), [("claim", (2 / 3 + 6 / 7) / 2), ("outcome", 2 / 3)])
def test_redhot_is_scored_by_word_and_only_claims_count_o(label, f1):
    scores = score_spans("itchy rash, all day long", (Span(0, 10, label),), (Span(7, 8, label),))
    assert (scores["f1"], scores[f"f1_{label}"]) == pytest.approx((f1, 2 / 3))


def test_the_claims_leaderboard_scores_by_sentence():
    text = "Tea cures gout. Thanks to all. Salt hurts me."
    scores = score_spans(text, (Span(0, 15, "claim"), Span(31, 45, "claim")), (Span(0, 9, "claim"),))
    assert scores["sentence_f1"] == pytest.approx(0.75)
    assert scores["harmonic_f1"] == pytest.approx(2 * (5 / 7) * (2 / 3) / (5 / 7 + 2 / 3))
