"""A method with its artifact, a format, a model kind and a task kind are each one new source file.

The files are the examples of docs/architecture.md.
"""

import csv
import re

import pytest
from support import ROOT, create_note_rows

pytestmark = pytest.mark.slow

EXAMPLES = dict(re.findall(r"```python\n# (src/\S+)\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL))


def test_four_new_files_serve_a_study(workflow):
    assert [name.split("/")[2] for name in EXAMPLES] == ["augment", "formats", "models", "tasks"]
    for name, source in EXAMPLES.items():
        (workflow.directory / name).write_text(source)
    grades = {"fever": 1, "cough": 2, "rash": 4}
    (workflow.directory / "notes.graded").write_text(
        "".join(f"{grades[row[2]]} {row[1]}\n" for row in create_note_rows()[1:])
    )
    workflow.config = {
        "seeds": [1],
        "datasets": {"own": {"task": "ordinal", "train": "notes.graded"}},
        "models": {"prior": {"kind": "prior", "smoothing": 2}},
        "tables": {
            "t": {"dataset": "own", "grid": [{"models": ["prior", "tfidf"], "methods": ["drop_frequent"]}]},
        },
    }
    workflow.run("results/tables/t.md", "results/reports/t.html")
    with (workflow.directory / "results/tables/t.csv").open() as file:
        rows = {(row["model"], row["method"]): row for row in csv.DictReader(file)}
    assert float(rows["prior", "none"]["within_one"]) == pytest.approx(100 * 11 / 12, abs=0.01)
    assert float(rows["tfidf", "drop_frequent"]["added"]) == 43
    assert (workflow.directory / "results/frequent_words/own.json").exists()
