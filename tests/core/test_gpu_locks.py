import subprocess
import sys

import pytest

ACQUIRE_LOCK = (
    "import sys, pathlib; from medaug.core.gpu_locks import acquire_device_lock;"
    "print(acquire_device_lock(['a', 'b'], pathlib.Path(sys.argv[1])), flush=True); input()"
)


@pytest.mark.slow
def test_two_jobs_never_share_a_gpu_and_a_killed_job_releases_its_lock(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen([sys.executable, "-c", ACQUIRE_LOCK, tmp_path], **pipes) for _ in range(2)]
    device_indices = [job.stdout.readline() for job in jobs]
    assert sorted(device_indices) == ["0\n", "1\n"]
    third_job = subprocess.Popen([sys.executable, "-c", ACQUIRE_LOCK, tmp_path], **pipes)
    with pytest.raises(subprocess.TimeoutExpired):
        third_job.communicate("\n", timeout=1.5)
    jobs[1].kill()
    assert third_job.communicate()[0] == device_indices[1]
    jobs[0].communicate("\n")
