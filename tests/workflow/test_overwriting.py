"""A run replaces only what medaug wrote."""

import shutil

import pytest
from support import create_note_rows, run_medaug, write_csv

pytestmark = pytest.mark.slow

CONFIG = """
seeds: [1]
targets: [results/tables/study.md, results/best/study]
datasets: {own: {task: sentences, train: notes.csv}}
tables: {study: {dataset: own, grid: [{models: [majority]}]}}
"""


def test_the_users_files_survive_until_overwrite_is_given(tmp_path):
    write_csv(tmp_path / "notes.csv", create_note_rows())
    (tmp_path / "config.yaml").write_text(CONFIG)
    table, weights = (
        write_csv(tmp_path / "results" / name, [["mine"]]) for name in ("tables/study.csv", "best/study/w")
    )
    refused = run_medaug("run", cwd=tmp_path)
    assert refused.returncode == 1 and "(and 1 more): this run would replace it" in refused.stdout + refused.stderr
    assert table.read_text() == weights.read_text() == "mine\n"
    assert run_medaug("run", "--overwrite", cwd=tmp_path).returncode == 0 and table.read_text().startswith("model,")

    shutil.rmtree(tmp_path / "results/logs")
    write_csv(tmp_path / "notes.csv", create_note_rows(70))
    weights.write_text("added later")
    refused = run_medaug("run", cwd=tmp_path)
    assert "results/best/study/w: this run would replace it" in refused.stdout + refused.stderr and weights.exists()
    weights.unlink()
    assert run_medaug("run", cwd=tmp_path).returncode == 0
