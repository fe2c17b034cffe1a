"""The default target, with its real models, as `medaug run` builds it in an empty directory."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLE, run_medaug

pytestmark = pytest.mark.slow

# CI names the command of a clean install of the wheel.
COMMAND = Path(os.environ.get("MEDAUG_INSTALLED", Path(sys.executable).with_name("medaug")))


def read_installed_mtimes():
    command = [COMMAND.with_name("python"), "-P", "-c", "import medaug; print(*medaug.__path__)"]
    files = Path(subprocess.check_output(command, text=True).strip()).rglob("*")
    return {path: path.stat().st_mtime_ns for path in files if path.is_file() and path.suffix != ".pyc"}


def run_study(directory, *options):
    result = subprocess.run([COMMAND, "run", *options], cwd=directory, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_sample_study(tmp_path):
    before = read_installed_mtimes()
    output, results = run_study(tmp_path), tmp_path / "results"
    assert read_installed_mtimes() == before
    assert (results / "tables/sample.md").read_text() in output[-4000:]
    with (results / "tables/sample.csv").open() as file:
        rows = {(row["model"], row["method"]): row for row in csv.DictReader(file)}
    floor = float(rows["majority", "none"]["f1"])
    for row in (rows["crf", "oversample"], rows["bert_tiny", "aeda"]):
        assert float(row["f1"]) > floor + 30 and float(row["added"]) == 40
        baseline = float(rows[row["model"], "none"]["f1"])
        assert float(row["difference"]) == pytest.approx(float(row["f1"]) - baseline, abs=0.002)
        assert 0.5 < float(row["high"]) - float(row["low"]) < 60
    assert all(float(rows["crf", method]["added"]) > 0 for method in ("entity", "sample_chat"))
    assert "**" in (results / "tables/sample_claims_examples.md").read_text()
    assert (results / "figures/sample_claims_lengths.svg").stat().st_size > 1000
    assert "Nothing to be done" in run_study(tmp_path, "-n")
    for path in (results / "benchmarks/train").rglob("*.tsv"):
        (usage,) = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        assert float(usage["cpu_time"]) <= 1.1 * float(usage["s"]) + 0.1, "the job used more than its 1 thread"

    model = results / "models/sample_claims/bert_tiny/aeda/n40/seed1"
    plain = json.loads((results / "models/sample_claims/bert_tiny/none/n0/seed1/medaug.json").read_text())
    augmented = json.loads((model / "medaug.json").read_text())
    assert (augmented["examples"], augmented["updates"]) == (plain["examples"] + 40, plain["updates"])
    (tmp_path / "new.csv").write_text("text\nHas anyone here tried metformin?\n")
    assert run_medaug("predict", model, tmp_path / "new.csv", "--output", tmp_path / "out.jsonl").returncode == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["spans"] == [{"start": 0, "end": 32, "label": "question"}]


def test_keyword_trains_its_vectors_from_the_installed_command(tmp_path):
    options = ["--method", "keyword", "--no-filter", "--count", "5", "--output", "new.jsonl"]
    subprocess.run([COMMAND, "augment", SAMPLE / "redhot/st2_train_inc_text.csv", *options], cwd=tmp_path, check=True)
    assert [json.loads(line)["method"] for line in (tmp_path / "new.jsonl").read_text().splitlines()] == ["keyword"] * 5
