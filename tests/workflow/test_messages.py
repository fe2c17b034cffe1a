import json
from pathlib import Path

import pytest

from medaug.workflow.console import Console, find_error_cause, format_duration
from medaug.workflow.forecast import Forecast, estimate_wall_seconds
from medaug.workflow.messages import describe_forecast, describe_results, list_causes
from medaug.workflow.snakemake_compat import RerunReason


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "1 s"), (75, "75 s"), (150, "2.5 min"), (750, "12 min"), (9000, "2.5 h")]
)
def test_durations_are_rounded(seconds, text):
    assert format_duration(seconds) == text


def test_the_wall_time_lies_between_the_parallel_and_the_serial_time():
    assert estimate_wall_seconds(100, 10, 1) == 100
    assert estimate_wall_seconds(100, 100, 8) == 100
    assert 25 < estimate_wall_seconds(100, 10, 4) < 32.5


def test_a_cluster_gets_no_wall_time():
    local = Forecast({}, 12, 600, 2, 300, ["downloads"])
    assert (
        describe_forecast(local)
        == "Running 0 jobs, then 12 more training runs, on 2 cores: about 5 min, plus downloads."
    )
    assert "on the cluster: about 10 min of CPU time" in describe_forecast(
        local._replace(core_count=None, wall_seconds=None)
    )


def test_a_changed_fingerprint_names_what_changed():
    old = {"code": "a", "model": {"epochs": 3, "checkpoint": "x" * 30}, "external_files": [1], "seed": 1}
    new = {"code": "b", "model": {"epochs": 4, "checkpoint": "y" * 30}, "external_files": [2], "seed": 1}
    assert list_causes(RerunReason("params", (json.dumps(old),), (json.dumps(new),))) == [
        "code changed", "a data file changed", "model.checkpoint changed", "model.epochs changed from 3 to 4",
    ]  # fmt: skip
    assert list_causes(RerunReason("params", ("plain",), ("text",))) == ["settings changed"]


def test_a_report_replaces_the_table_with_its_summary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, report = Path("results/tables/study.md"), Path("results/reports/study.html")
    for path, text in {
        table: "| f1 |\n",
        report: "",
        report.with_suffix(".json"): '{"summary": ["Use aeda."]}',
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert describe_results([table]) == f"| f1 |\n\nFiles:\n  {table}"
    text = describe_results([table, report])
    assert text.startswith("Use aeda.\n\nFiles:\n") and "| f1 |" not in text and str(table) in text
    assert len(describe_results([Path(f"{index}.csv") for index in range(100)]).splitlines()) == 12


@pytest.mark.parametrize(
    ("log_text", "cause"),
    [
        ("reading\nerror: a.csv, line 3: no label\n", "a.csv, line 3: no label"),
        ('Traceback (most recent call last):\n  File "a.py", line 1\n    b()\nKeyError: 1\nlater\n', "KeyError: 1"),
        ("usage: ...\npython -m snakemake: error: unrecognized arguments: --x\n", "unrecognized arguments: --x"),
        ("update 3 of 9\n", None),
    ],
)
def test_the_cause_is_found_in_a_log(log_text, cause):
    assert find_error_cause(log_text) == cause


def test_progress_is_weighted_by_cost_and_takes_few_lines(tmp_path, capsys, monkeypatch):
    clock = iter(range(0, 10**6, 20))
    monkeypatch.setattr("medaug.workflow.console.time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    console, costs = Console(tmp_path / "log"), [500, *[1] * 500]
    console.handle_event({"type": "forecast", "work_seconds": sum(costs), "wall_seconds": None})
    for job_id, seconds in enumerate(costs):
        console.handle_event({"type": "job_started", "job_id": job_id, "seconds": seconds})
        console.handle_event({"type": "job_finished", "job_id": job_id})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["50%", "60%", "80%"]


def test_one_cause_is_shown_once(tmp_path, capsys):
    console = Console(tmp_path / "log")
    for index in range(50):
        console.handle_event({"type": "job_failed", "cause": "bad row", "log": f"{index}.log"})
    assert capsys.readouterr().err == "error: bad row\n  The job's log is 0.log\n"
