"""What `medaug run` prints, and how it stops."""

import os
import pty
import re
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml
from support import create_note_rows, run_medaug, write_csv

from medaug.workflow.launcher import requests_raw_output

COMMAND = [Path(sys.executable).with_name("medaug"), "run"]
PLUGIN = """
import os, sys, time
from pathlib import Path
from medaug.augment.registry import augmenter

@augmenter(copies=True)
def probe(corpus):
    if "snakemake" not in sys.modules:  # in the job, and not in the check before the run
        if os.environ.get("PROBE") == "crash":
            raise KeyError("a bug")
        if os.environ.get("PROBE") == "sleep":
            Path("job.pid").write_text(str(os.getpid()))
            time.sleep(60)
    return lambda record: lambda rng: ()
"""


def write_study(directory, **dataset_settings):
    write_csv(directory / "notes.csv", create_note_rows())
    config = {
        "targets": ["results/tables/study.md"],
        "seeds": [1],
        "datasets": {"own": {"task": "sentences", "train": "notes.csv", **dataset_settings}},
        "tables": {
            "study": {"dataset": "own", "grid": [{"models": ["majority"], "methods": ["probe"], "amounts": ["n5"]}]}
        },
        "plugins": ["probe.py"],
    }
    (directory / "probe.py").write_text(PLUGIN)
    (directory / "config.yaml").write_text(yaml.safe_dump(config))


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("option", ["-h", "-p", "-np", "-q", "--quiet=all", "--list-rules", "--report", "--dag", "-S"])
def test_an_option_for_snakemakes_output_passes_through(option):
    assert requests_raw_output(["results/tables/study.md", option])


@pytest.mark.parametrize("option", ["-n", "-nF", "-k", "-c2", "-call", "--cores", "--profile", "--latency-wait", "-R"])
def test_other_options_get_the_summary(option):
    assert not requests_raw_output(["results/tables/study.md", option])


@pytest.mark.slow
def test_a_run_prints_its_estimate_and_its_answer_and_a_dry_run_its_reasons(tmp_path):
    write_study(tmp_path)
    result = run_medaug("run", "--cores", "2", cwd=tmp_path)
    lines, table = result.stdout.splitlines(), (tmp_path / "results/tables/study.md").read_text()
    assert (result.returncode, result.stderr) == (0, "") and len(lines) < 40 and table in result.stdout
    assert re.fullmatch(r"Running \d+ jobs on 2 cores: about \d+ s\.", lines[0])
    assert "rule tabulate:" in (tmp_path / lines[-1].removeprefix("The full log is ")).read_text()

    repeated = run_medaug("run", cwd=tmp_path).stdout
    assert repeated.startswith("Nothing to be done") and table in repeated

    write_study(tmp_path, test_share=0.3)
    planned = run_medaug("run", "-n", cwd=tmp_path).stdout
    assert re.search(r"^  read +1 +1 s +source.test_share changed from 0.2 to 0.3$", planned, re.MULTILINE)
    assert re.search(r"^  train +2 +1 s +an input will change$", planned, re.MULTILINE)


@pytest.mark.slow
def test_a_terminal_gets_one_bar(tmp_path):
    write_study(tmp_path)
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    output = b""
    with subprocess.Popen(COMMAND, cwd=tmp_path, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux raises EIO once the terminal is closed
            while chunk := os.read(reader, 1 << 16):
                output += chunk
    os.close(reader)
    lines_with_bar = [line for line in output.decode().split("\n") if "% |" in line]
    assert process.returncode == 0 and len(lines_with_bar) == 1 and lines_with_bar[0].count("so far") > 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 1, "KeyError: 'a bug'\n  The job's log is results/logs/augment/own/probe/n5/seed1.log"),
        (["nothing"], 1, "No rule to produce nothing."),
        (["--config", "seeds=x"], 1, "in the config, seeds: "),
        (["--bogus"], 2, "unrecognized arguments: --bogus"),
    ],
)
def test_a_failure_shows_its_cause(tmp_path, arguments, status, cause):
    write_study(tmp_path)
    result = run_medaug("run", *arguments, cwd=tmp_path, env={"PROBE": "crash"})
    assert result.returncode == status and result.stderr.startswith(f"error: {cause}")
    assert len(result.stderr.splitlines()) <= 3


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_stops_every_process_and_the_same_command_goes_on(tmp_path, signal_number):
    write_study(tmp_path)
    environment = os.environ | {"PROBE": "sleep"}
    with subprocess.Popen(COMMAND, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as process:
        wait_until((tmp_path / "job.pid").exists)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal_number)
        errors = process.communicate(timeout=20)[1]
    wait_until(lambda: all(map(has_exited, descendants)), timeout=20)
    if signal_number != signal.SIGKILL:
        assert process.returncode == 128 + signal_number and errors.startswith("Stopped.")
    assert run_medaug("run", cwd=tmp_path).returncode == 0
