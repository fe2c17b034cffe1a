import asyncio
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from medaug.artifacts import environments
from medaug.artifacts.environments import ensure_interpreter, get_environment_prefix, run_script
from medaug.core.errors import InputError


@pytest.fixture
def specification(tmp_path, monkeypatch):
    monkeypatch.setattr(environments, "get_cache_directory", lambda: tmp_path / "cache")
    path = tmp_path / "tool.yaml"
    path.write_text("channels: [conda-forge]\ndependencies: [python=3.14]\n")
    return path


@pytest.fixture
def installations(monkeypatch):
    """Replaces rattler with an installer that links this interpreter, and lists the prefixes that it installed."""
    prefixes = []

    async def install_packages(_specification, prefix, _cache_directory):
        prefixes.append(prefix)
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin/python").symlink_to(sys.executable)
        await asyncio.sleep(0.05)

    monkeypatch.setattr(environments, "_install_packages", install_packages)
    return prefixes


def test_concurrent_callers_install_once(specification, installations):
    with ThreadPoolExecutor(4) as executor:
        interpreters = set(executor.map(ensure_interpreter, [specification] * 4))
    assert interpreters == {installations[0] / "bin/python"} and len(installations) == 1


def test_the_key_is_the_files_content(specification, installations, tmp_path):
    (tmp_path / "moved").mkdir()
    moved = specification.copy_into(tmp_path / "moved")
    assert ensure_interpreter(moved) == ensure_interpreter(specification)
    moved.write_text("channels: [conda-forge]\ndependencies: [python=3.15]\n")
    assert ensure_interpreter(moved) != ensure_interpreter(specification) and len(installations) == 2


def test_an_interrupted_or_deleted_environment_is_installed_again(specification, installations, tmp_path):
    prefix = get_environment_prefix(specification)
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/python").write_text("truncated")
    assert ensure_interpreter(specification).is_symlink()
    shutil.rmtree(tmp_path / "cache")
    assert ensure_interpreter(specification).exists() and len(installations) == 2


def test_it_works_inside_a_running_event_loop(specification, installations):
    async def call_in_loop():
        return ensure_interpreter(specification)

    assert asyncio.run(call_in_loop()).exists()


def test_a_failure_is_one_line_that_names_the_file_and_the_cause(specification, tmp_path):
    (tmp_path / "channel/noarch").mkdir(parents=True)
    (tmp_path / "channel/noarch/repodata.json").write_text('{"packages": {}, "packages.conda": {}}')
    specification.write_text(f"channels: ['{(tmp_path / 'channel').as_uri()}']\ndependencies: [gensim=4.4]\n")
    with pytest.raises(InputError, match=r"\A.*tool.yaml: cannot create its environment .*gensim.*\Z"):
        ensure_interpreter(specification)


def test_pip_dependencies_are_refused(specification):
    specification.write_text("channels: [conda-forge]\ndependencies: [{pip: [numpy]}]\n")
    with pytest.raises(InputError, match="tool.yaml: expected lists of conda channels and dependencies"):
        ensure_interpreter(specification)


def test_a_script_does_not_see_the_hosts_pythonpath(specification, installations, tmp_path, monkeypatch):
    (tmp_path / "host_module.py").touch()
    (tmp_path / "script.py").write_text("import host_module")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match="script.py exited with status 1 .* No module named 'host_module'"):
        run_script(specification, tmp_path / "script.py", [], b"")
