import csv
import json

import pytest

pytestmark = pytest.mark.slow

TARGET = "results/augmented/sample_claims/mine/n10/seed1.jsonl"


def test_a_changed_prompt_asks_again_only_for_its_own_rows(workflow, endpoint, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    (workflow.directory / "own.yaml").write_text("- {role: user, content: 'Deny $text'}")
    workflow.config = {
        "llms": {"served": {"model": "m", "base_url": endpoint.url, "key_variable": "MY_KEY"}},
        "methods": {
            "mine": {"augmenter": "chat", "llm": "served", "prompts": ["contradict", "own.yaml"], "samples": 1}
        },
    }
    output = workflow.run(TARGET)
    assert len((workflow.directory / TARGET).read_text().splitlines()) == 10
    stored = [
        path for name in ("results", ".snakemake") for path in (workflow.directory / name).rglob("*") if path.is_file()
    ]
    assert "sk-secret" not in output and not any(b"sk-secret" in path.read_bytes() for path in stored)

    workflow.config["llms"]["served"]["batch_size"] = 2
    workflow.edit_file("own.yaml", "Deny", "Dispute")
    endpoint.requests.clear()
    assert workflow.count_pending_jobs(TARGET) == {"ask_endpoint": 1, "augment": 1}
    workflow.run(TARGET)
    assert {text.split()[0] for text in endpoint.list_prompts()} == {"Dispute"}


def test_submissions_and_published_predictions(workflow):
    workflow.config = {"seeds": [1], "datasets": {"sample_pio": {"predictions": {"paper": "crf/none/n0"}}}}
    targets = ["submissions/sample_pio/crf/none/n0.csv", "published/predictions/sample_pio/paper.jsonl"]
    targets.append("submissions/sample_nli4ct/always_contradiction/none/n0.json")
    workflow.run(*(f"results/{target}" for target in targets))
    redhot, published, nli4ct = (workflow.directory / "results" / target for target in targets)
    with redhot.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["subreddit_id", "post_id", "words", "labels"]
    assert {row["labels"] for row in rows} == {"O", "POP", "INT", "OUT"} and any("\n" in row["words"] for row in rows)
    assert [set(json.loads(line)) for line in published.read_text().splitlines()] == [{"id", "spans"}] * 8
    assert json.loads(nli4ct.read_text())["test-001"] == {"Prediction": "Contradiction"}
