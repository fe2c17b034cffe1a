import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import ROOT

from medaug.jobs.runner import encode_request
from medaug.workflow.fork_server import SOCKET_VARIABLE, start_server

PROBE = """
import os, sys, time
from pathlib import Path
from medaug.core.errors import InputError
from medaug.jobs.base import Job

class ProbeJob(Job):
    action: str

    @classmethod
    def from_plan(cls, plan): ...

    def write_outputs(self):
        print(os.getpid(), os.getppid(), os.environ["PROBE"], Path.cwd().name, flush=True)
        match self.action:
            case "refuse": raise InputError("bad row")
            case "crash": raise KeyError("a bug")
            case "die": os.kill(os.getpid(), 9)
            case "sleep": time.sleep(60)
            case "import":
                print("scipy.constants" in sys.modules)
                import scipy.constants
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("probe")
    (directory / "probe.py").write_text(PROBE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(directory)
        patch.setenv("PYTHONPATH", str(directory))
        patch.setenv(SOCKET_VARIABLE, "")
        process = start_server()
        socket_path = Path(os.environ[SOCKET_VARIABLE])
        assert socket_path.parent.stat().st_mode & 0o077 == 0
        yield process
    process.stdin.close()
    assert process.wait(10) == 0 and not socket_path.parent.exists()


def start_client(action, directory, **environment):
    request = encode_request("probe", __import__("probe").ProbeJob(action=action), [])
    client = subprocess.Popen(
        [sys.executable, ROOT / "scripts/run_job.py"],
        cwd=directory,
        env=os.environ | {"PROBE": "from-client", **environment},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(request, file=client.stdin, flush=True)
    return client


@pytest.mark.parametrize(
    ("action", "status", "ending"),
    [("succeed", 0, ""), ("refuse", 1, "error: bad row"), ("crash", 1, "KeyError: 'a bug'"), ("die", 1, "of memory?")],
)
def test_a_job_forks_with_the_clients_environment_and_reports_its_status(server, tmp_path, action, status, ending):
    client = start_client(action, tmp_path)
    output = client.communicate()[0].strip()
    assert output.split()[1:4] == [str(server.pid), "from-client", tmp_path.name]
    assert client.returncode == status and output.endswith(ending)


@pytest.mark.parametrize("environment", [{"OMP_NUM_THREADS": "2"}, {SOCKET_VARIABLE: "missing"}])
def test_a_job_with_more_threads_or_no_server_runs_in_the_client(server, tmp_path, environment):
    client = start_client("succeed", tmp_path, **environment)
    assert client.communicate()[0].split()[0] == str(client.pid) and client.returncode == 0


def test_a_job_exits_with_its_client(server, tmp_path):
    with start_client("sleep", tmp_path) as client:
        job_pid = int(client.stdout.readline().split()[0])
        client.kill()
    deadline = time.monotonic() + 10
    while psutil.pid_exists(job_pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not psutil.pid_exists(job_pid)


def test_a_library_that_one_job_imports_is_already_imported_for_the_next(server, tmp_path):
    assert [start_client("import", tmp_path).communicate()[0].split()[-1] for _ in range(2)] == ["False", "True"]
