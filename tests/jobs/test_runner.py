import os
from pathlib import Path

import pytest
from support import create_note_rows, write_csv

from medaug.jobs.ledger import find_foreign_files
from medaug.jobs.read import ReadJob
from medaug.jobs.runner import encode_request, run_request
from medaug.study.config import load_config
from medaug.study.plan import Plan

DATA, OUTPUT_DIRECTORY = Path("notes.csv"), Path("results/data/own")


@pytest.fixture
def run_planned_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(DATA, create_note_rows())
    job = ReadJob.from_plan(Plan(load_config({"datasets": {"own": {"task": "sentences", "train": str(DATA)}}})), "own")
    request = encode_request("read/own", job, [str(OUTPUT_DIRECTORY)])
    return lambda: run_request(request.encode())


def test_data_that_is_saved_after_planning_fails_the_job(run_planned_job, capsys):
    write_csv(DATA, create_note_rows(70))
    with pytest.raises(SystemExit):
        run_planned_job()
    assert "notes.csv changed after this run was planned" in capsys.readouterr().err
    assert not OUTPUT_DIRECTORY.exists()


def test_data_that_is_saved_and_restored_during_the_job_fails_it(run_planned_job, monkeypatch, capsys):
    monkeypatch.setattr(ReadJob, "write_outputs", lambda _: os.utime(DATA, (1, 1)))
    with pytest.raises(SystemExit):
        run_planned_job()
    assert "notes.csv changed while it was being read" in capsys.readouterr().err


def test_touched_data_is_read_and_the_outputs_are_recorded(run_planned_job):
    os.utime(DATA, (1, 1))
    run_planned_job()
    (OUTPUT_DIRECTORY / "mine.txt").write_text("mine")
    assert find_foreign_files("read/own", [OUTPUT_DIRECTORY]) == [OUTPUT_DIRECTORY / "mine.txt"]
    assert Path("results/benchmarks/read/own.tsv").read_text().startswith("s\tmax_rss\tcpu_time\n")
