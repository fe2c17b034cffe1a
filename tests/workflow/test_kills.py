"""The short form of tests/helpers/kills.py."""

import time

import pytest
from fake_endpoint import create_completion
from kills import kill_when, read_results
from support import Workflow, create_note_rows, write_csv

pytestmark = pytest.mark.slow

CELL = "own/m/mine/x1/seed1"
TARGET = f"results/metrics/{CELL}/test.json"


def test_the_same_command_finishes_a_killed_study_with_the_same_bytes(tmp_path, endpoint, checkpoints):
    def create_response(text, _):
        time.sleep(0.02)
        return create_completion(f"Not so: {text[::-1]}")

    endpoint.respond = create_response
    uninterrupted = Workflow(tmp_path / "uninterrupted")
    write_csv(uninterrupted.directory / "notes.csv", create_note_rows())
    model = {"kind": "transformer", "checkpoint": checkpoints("bert"), "batch_size": 2, "snapshot_seconds": 0}
    uninterrupted.config = {
        "datasets": {"own": {"task": "sentences", "train": "notes.csv"}},
        "llms": {"local": {"base_url": endpoint.url, "batch_size": 1}},
        "methods": {"mine": {"augmenter": "chat", "prompts": ["contradict"], "samples": 1}},
        "models": {"m": model},
    }
    killed = uninterrupted.copy_to(tmp_path / "killed")
    uninterrupted.run(TARGET)
    request_count, results = len(endpoint.requests), killed.directory / "results"
    endpoint.requests.clear()

    assert kill_when(killed, lambda: any(results.glob("data/own/train.jsonl")), TARGET)
    assert kill_when(killed, lambda: len(endpoint.requests) > request_count // 2, TARGET)
    assert kill_when(killed, lambda: any(results.glob(f"cache/models/{CELL}/*/scratch/training.pt")), TARGET)
    assert "resuming after update" in killed.run(TARGET)
    assert read_results(killed) == read_results(uninterrupted)
    assert len(endpoint.requests) <= request_count + 1  # the request that was in flight

    assert "so the model is taken from results/cache" in killed.run(f"results/models/{CELL}", "--forcerun", "read")
