"""Kill a study again and again, and fill its disk. It must still end with the same files.

    python tests/helpers/kills.py DIRECTORY [KILLS]

runs the sample study that way. As root it also fills the disk once, on a small file system of its own.
"""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from support import Workflow

COMPARED = ("data", "generations", "augmented", "predictions", "metrics", "tables")


def read_results(workflow):
    directory = workflow.directory / "results"
    files = (path for name in COMPARED for path in (directory / name).rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def kill_when(workflow, is_due, *targets):
    """SIGKILL Snakemake and all its jobs once `is_due()` is true. False if the study ended first."""
    with workflow.start(*targets) as run:
        while run.poll() is None and not is_due():
            time.sleep(0.01)
        if run.poll() is not None:
            assert run.returncode == 0, (workflow.directory / "last.log").read_text()
            return False
        run.send_signal(signal.SIGSTOP)
        for process in [*psutil.Process(run.pid).children(recursive=True), run]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return True


def fill_disk_once(workflow):
    disk = workflow.directory / "results"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk], check=True)
    assert "No space left" in workflow.run(succeeds=False)
    subprocess.run(["mount", "-o", "remount,size=2g", disk], check=True)
    print("the disk was filled once", flush=True)


def main(directory, kills=20):
    uninterrupted, killed, rng, kill_count = (
        Workflow(Path(directory, "uninterrupted")),
        Workflow(Path(directory, "killed")),
        random.Random(0),
        0,
    )
    start = time.monotonic()
    uninterrupted.run()
    seconds = time.monotonic() - start
    try:
        if os.geteuid() == 0:
            fill_disk_once(killed)
        while kill_count < int(kills):
            end = time.monotonic() + rng.uniform(0.5, 2 + 1.5 * seconds / int(kills))
            if not kill_when(killed, lambda end=end: time.monotonic() > end):
                break
            kill_count += 1
        killed.run()
        expected, actual = read_results(uninterrupted), read_results(killed)
    finally:
        if os.path.ismount(killed.directory / "results"):
            subprocess.run(["umount", killed.directory / "results"], check=True)
    different = sorted(name for name in {*expected, *actual} if expected.get(name) != actual.get(name))
    print(f"after {kill_count} kills, {len(different)} of {len(expected)} files differ {different or ''}")
    sys.exit(bool(different))


if __name__ == "__main__":
    main(*sys.argv[1:])
