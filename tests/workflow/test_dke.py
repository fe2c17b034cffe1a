"""The DKE-Research methods through the workflow, with a served language model and tiny encoders."""

import csv
import json
import re

import pytest
from fake_endpoint import create_completion
from support import write_mesh
from transformers import AutoModelForSequenceClassification, AutoTokenizer

pytestmark = pytest.mark.slow

TABLE = "results/tables/t.md"


def create_response(text, _):
    if text.startswith("Statement:"):
        number = re.search(r"Line: .*?(?<![\w.])(\d+)", text)[1]
        question = f"What is the number in {re.sub(r'[^A-Za-z]+', ' ', text.partition('Line:')[2])}?"
        return create_completion(
            json.dumps({"answer": number, "question": question, "wrong": "991", "also_wrong": "992"})
        )
    instruction, _, statement = text.partition(": ")
    return create_completion(f"{'Indeed,' if instruction == 'Paraphrase' else 'Not so:'} {statement}")


def write_always_entailing_model(checkpoint, directory):
    """An NLI model that finds everything entailed."""
    names = {0: "entailment", 1: "neutral", 2: "contradiction"}
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint, id2label=names)
    model.classifier.bias.data[0] = 50
    model.save_pretrained(directory)
    AutoTokenizer.from_pretrained(checkpoint).save_pretrained(directory)
    return str(directory)


def test_all_three_methods_and_the_mesh_stage_make_a_table(workflow, endpoint, checkpoints, tmp_path):
    endpoint.respond = create_response
    write_mesh(workflow.directory / "data", [("nausea", "signs"), ("fatigue", "signs"), ("adverse-events", "harms")])
    workflow.config = {
        "llms": {"local": {"base_url": endpoint.url}},
        "filter_model": write_always_entailing_model(checkpoints("bert"), tmp_path / "checker"),
        "vector_training": {"dimensions": 8, "epochs": 1, "min_count": 1},
        "datasets": {"sample_nli4ct": {"baselines": []}},
        "models": {
            "m": {"kind": "transformer", "checkpoint": checkpoints("deberta-v2"), "epochs": 1, "max_length": 128}
        },
        "methods": {"all": {"combine": ["perturb_unfiltered", "keyword_unfiltered", "nqa", "mesh"]}},
        "tables": {
            "t": {
                "dataset": "sample_nli4ct",
                "balance": True,
                "grid": [{"models": ["m"], "methods": ["all"], "amounts": ["x2"], "seeds": [1]}],
            }
        },
    }
    filtered = "results/filtered/sample_nli4ct/perturb/contradiction.jsonl"
    output = workflow.run(TABLE, filtered, "results/tables/sample_nli4ct_yield.md")
    assert "made " in output and "by intervention" in output and "Contradiction / Entailment" in output
    results = workflow.directory / "results"
    with (results / "tables/t.csv").open() as file:
        none, combined = csv.DictReader(file)
    assert float(combined["added"]) > 200 and float(none["share_Entailment"]) == 50
    assert all(json.loads(line)["rejected"] for line in (workflow.directory / filtered).read_text().splitlines())
    assert (results / "neighbours/sample_nli4ct.tsv").read_text().startswith("keyword\tword\tsimilarity")
    assert re.search(r"nqa/question.*\| [1-9][\d.]+%", (results / "tables/sample_nli4ct_yield.md").read_text())

    workflow.edit_file("src/medaug/prompts/question.yaml", "You pick", "You choose")
    rerun = {
        "ask_endpoint": 1,
        "filter_generations": 1,
        "augment": 1,
        "train": 1,
        "predict": 1,
        "score": 1,
        "tabulate": 1,
    }
    assert workflow.count_pending_jobs(TABLE) == rerun
