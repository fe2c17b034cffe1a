"""From a user's file to an answer and a model, with the commands alone."""

import csv
import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import create_note_rows, run_medaug, write_csv

from medaug import api

pytestmark = pytest.mark.slow

HOSTILE = "<script>document.title='run'</script> | $(touch ran) & 100%"
PLUGIN = """
from medaug.api import Edit, augmenter

@augmenter(kinds=("sentences",))
def shout(corpus):
    return lambda record: lambda rng: [Edit(0, 3, record.text[:3].upper())]
"""


def initialize_study(directory, *options):
    result = run_medaug("init", directory / "my study", *options)
    assert result.returncode == 0, result.stderr
    return result.stdout, yaml.safe_load((directory / "my study/config.yaml").read_text())


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """What init wrote, with a model that trains in no time, one seed, and an augmenter of the user's own."""
    directory = tmp_path_factory.mktemp("own")
    rows = [
        [key, f"{text} {HOSTILE}", label.replace("rash", "=<b>rash")] for key, text, label in create_note_rows()[1:]
    ]
    data = write_csv(directory / "notes.csv", [["Export"], [], ["ID", "Note", "Finding"], *rows], delimiter=";")
    _, config = initialize_study(directory, "--data", data, "--text", "note", "--label", "finding")
    config |= {"seeds": [1], "plugins": ["mine.py"], "models": {"encoder": {"kind": "linear"}}}
    config["datasets"]["own"] |= {"baselines": ["majority"], "folds": 2}
    config["tables"]["study"] = {
        "dataset": "own",
        "grid": [{"models": ["encoder"], "methods": ["shout"], "amounts": ["n3"]}],
    }
    (directory / "my study/config.yaml").write_text(yaml.safe_dump(config))
    (directory / "my study/mine.py").write_text(PLUGIN)
    result = run_medaug("run", cwd=directory / "my study")
    assert result.returncode == 0, result.stderr
    assert "Use encoder without augmentation" in result.stdout and "results/reports/study.html" in result.stdout
    assert len((result.stdout + result.stderr).splitlines()) < 40
    return directory / "my study"


def test_the_best_model_labels_a_new_file(study, tmp_path):
    new = write_csv(tmp_path / "new.csv", [["id", "note"], ["007", f"=1+1 She has a cough on day 3. {HOSTILE}"]])
    assert run_medaug("predict", study / "results/best/study", new, "--output", tmp_path / "out.csv").returncode == 0
    with (tmp_path / "out.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["id"], row["label"], row["text"][:5]) == ("007", "cough", "'=1+1")
    assert api.load_model(study / "results/best/study").predict([row["text"]])[0].label == "cough"


def test_a_plugin_serves_the_workflow_and_the_command_and_its_code_counts(study, tmp_path):
    assert "SHE " in (study / "results/augmented/own.repeat1.fold1/shout/n3/seed1.jsonl").read_text()
    options = ["--plugin", study / "mine.py", "--method", "shout", "--count", 2, "--output", tmp_path / "new.jsonl"]
    assert "wrote 2 of 2" in run_medaug("augment", write_csv(tmp_path / "a.csv", create_note_rows()), *options).stderr
    moved = shutil.copytree(study, tmp_path / "moved")
    assert "Nothing to be done" in run_medaug("run", "-n", cwd=moved).stdout
    (moved / "mine.py").write_text(PLUGIN.replace("upper", "lower"))
    assert re.search(r"^\W*train +2 ", run_medaug("run", "-n", cwd=moved).stdout, re.MULTILINE)


def test_the_report_in_a_browser_opens_with_the_answer_and_shows_text_as_text(study, tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    options = [*quiet.split(), "--disable-sync", f"--user-data-dir={tmp_path}", *["--no-sandbox"] * (os.geteuid() == 0)]
    url = (study / "results/reports/study.html").as_uri()
    page = subprocess.run(
        ["chromium", "--headless", *options, "--dump-dom", url], capture_output=True, text=True
    ).stdout
    assert "<h1>Undecided: telling a gain" in page and "<title>study · medaug</title>" in page
    assert page.count('<img src="data:image/svg+xml') == 2 and "Confusion matrices" in page
    assert "=&lt;b&gt;rash" in page and not re.search(r"<script|<b>|https?://", page, re.IGNORECASE)
    assert not (study / "ran").exists()


def test_snakemakes_own_report_holds_the_table_and_the_page(study, tmp_path):
    result = run_medaug("run", "--report", tmp_path / "report.html", cwd=study)
    assert result.returncode == 0, result.stderr
    assert all(name in (tmp_path / "report.html").read_text() for name in ("study.csv", "study.html"))


def test_the_report_and_the_model_hold_no_training_text(study):
    shared = [study / "results/reports/study.html", *(study / "results/best/study").iterdir()]
    assert not any(re.search(rb"(?i)she (has|shows)|touch", path.read_bytes()) for path in shared)
    assert "<ins>SHE</ins>" in (study / "results/reports/study.examples.html").read_text()
