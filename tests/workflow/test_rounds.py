"""A repeated cross-validation in rounds, through Snakemake's checkpoints."""

import csv
import json
from collections import Counter

import pytest
from support import Workflow, create_note_rows, write_csv

from medaug import api
from medaug.study.config import load_config
from medaug.study.plan import Plan
from medaug.study.rounds import count_later_runs

pytestmark = pytest.mark.slow

TARGETS = ("results/tables/t.md", "results/reports/t.html")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workflow = Workflow(tmp_path_factory.mktemp("rounds"))
    write_csv(workflow.directory / "notes.csv", create_note_rows())
    write_csv(workflow.directory / "test.csv", create_note_rows(80)[:1] + create_note_rows(80)[61:])
    dataset = {"task": "sentences", "train": "notes.csv", "test": "test.csv", "folds": 2, "repeated": True}
    grid = [{"models": ["tfidf"], "methods": ["class_weights", "aeda"]}]
    workflow.config = {
        "seeds": [1],
        "datasets": {"own": dataset | {"dev_share": 0}},
        "tables": {"t": {"dataset": "own", "rounds": [[2]], "sizes": [15], "grid": grid}},
    }
    first_run_count = workflow.count_pending_jobs(*TARGETS)["train"]
    workflow.run(*TARGETS)
    model_count = len(list(workflow.directory.glob("results/models/*/*/*/*/seed*")))
    assert first_run_count + count_later_runs(Plan(load_config(workflow.config)), "t")["tfidf"] == model_count == 13
    return workflow


def test_half_of_the_arms_go_on_and_the_delivered_model_trains_on_all_rows(built):
    results = built.directory / "results"
    with (results / "tables/t.csv").open() as file:
        assert Counter(row["seeds"] for row in csv.DictReader(file)) == {"2": 2, "1": 1}
    assert json.loads((results / "best/t/medaug.json").read_text())["examples"] >= 60
    assert api.load_model(results / "best/t").predict(["She has a cough."])[0].label == "cough"
    assert "on test" in " ".join(json.loads((results / "reports/t.json").read_text())["summary"])
    assert built.count_pending_jobs(*TARGETS) == {}


def test_a_caption_reruns_no_decision_and_new_data_reruns_all(built, tmp_path):
    study = built.copy_to(tmp_path / "moved")
    study.config["tables"]["t"]["caption"] = "New."
    assert study.count_pending_jobs(*TARGETS) == {"tabulate": 1, "write_report": 1}
    write_csv(study.directory / "notes.csv", create_note_rows(50))
    assert "on 50 validation rows" in study.run(*TARGETS)
    assert json.loads((study.directory / "results/best/t/medaug.json").read_text())["examples"] in (50, 100)
    assert study.count_pending_jobs(*TARGETS) == {}
