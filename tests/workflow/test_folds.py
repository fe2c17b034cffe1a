"""Cross-validation and ensembles, from the config to a table, a model and published predictions."""

import pytest
from support import SAMPLE

from medaug import api
from medaug.core.records import read_record_file
from medaug.formats.prediction_files import read_predictions

pytestmark = pytest.mark.slow

CELL = "tuned/both/x1/seed1"
TARGETS = ("results/reports/t.html", "results/tables/t.md", "results/published/predictions/sample_pio/best.jsonl")


def test_a_cross_validated_ensemble(workflow):
    workflow.config = {
        "datasets": {
            "posts": {"format": "redhot_pio", "folder": str(SAMPLE / "redhot"), "folds": 2},
            "sample_pio": {"predictions": {"best": f"posts/{CELL}"}},
        },
        "models": {"tuned": {"kind": "ensemble", "members": ["tfidf"], "bias": {"O": -1}, "distance_penalty": 0.2}},
        "methods": {"both": {"combine": ["oversample"], "amounts": {"oversample": "n3"}}},
        "tables": {
            "t": {
                "dataset": "posts",
                "seeds": [1],
                "reference": "tfidf",
                "grid": [{"models": ["tuned"], "methods": ["both"]}],
            }
        },
    }
    assert workflow.count_pending_jobs(*TARGETS)["train"] == 4
    output = workflow.run(*TARGETS)
    assert "Cross-validated in 2 folds" in output and "tuned" in output
    results = workflow.directory / "results"
    assert len(read_record_file(results / "augmented/posts.fold2/oversample/n3/seed1.jsonl")) == 3

    pooled = read_predictions(results / f"predictions/posts/{CELL}/validation.jsonl")
    assert set(pooled) == {row.id for row in read_record_file(results / "data/posts/train.jsonl")}
    for fold in ("posts.fold1", "posts.fold2"):
        fold_predictions = read_predictions(results / f"predictions/{fold}/{CELL}/validation.jsonl")
        assert all(pooled[key].spans == answer.spans for key, answer in fold_predictions.items())
        assert set(fold_predictions).isdisjoint(
            row.id for row in read_record_file(results / f"data/{fold}/train.jsonl")
        )

    published, test = (
        read_predictions(workflow.directory / TARGETS[2]),
        read_record_file(results / "data/posts/test.jsonl"),
    )
    answers = api.load_model(results / f"models/posts/{CELL}").predict(test)
    assert [answer.spans for answer in answers] == [published[row.id].spans for row in test]
    assert any(answer.spans for answer in answers) and api.load_model(results / "best/t").predict(test)

    workflow.config["models"]["tuned"]["bias"] = {"O": -2}
    workflow.edit_file("src/medaug/models/distance_penalty.py", "len(units) / 3", "len(units) / 3.0")
    rerun = workflow.count_pending_jobs(*TARGETS)
    assert rerun["assemble"] == 2 and not rerun["train"] and not rerun["predict"]
