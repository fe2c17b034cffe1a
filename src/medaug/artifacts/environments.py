"""Conda environments for libraries that have no wheel, created with py-rattler in the user's cache directory."""

import asyncio
import logging
import os
import platform
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from medaug.core.directories import get_cache_directory
from medaug.core.errors import InputError
from medaug.core.files import compute_content_digest, read_text

logger = logging.getLogger(__name__)

_COMPLETION_MARKER = ".medaug-complete"  # written last, so that an interrupted installation is detected
_SINGLE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Specification(msgspec.Struct):
    channels: list[str]
    dependencies: list[str]


def _read_specification(path: Path) -> _Specification:
    try:
        return msgspec.yaml.decode(read_text(path), type=_Specification)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: expected lists of conda channels and dependencies: {_join_lines(error)}") from None


def _join_lines(message: object) -> str:
    return " ".join(str(message).split())


async def _install_packages(specification: _Specification, prefix: Path, cache_directory: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    packages = await solve(
        specification.channels,
        specification.dependencies,
        gateway=Gateway(cache_dir=cache_directory / "repodata"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(packages, prefix, cache_directory / "packages", execute_link_scripts=False, show_progress=False)


def get_environment_prefix(specification_path: Path) -> Path:
    """The key has the architecture too, since a cluster's hosts may share a home directory."""
    key = f"{specification_path.stem}-{platform.machine()}-{compute_content_digest(specification_path)[:16]}"
    return get_cache_directory() / "environments" / key


def ensure_interpreter(specification_path: Path) -> Path:
    """Return the Python interpreter of the environment that an envs/*.yaml file declares, creating it if needed."""
    prefix = get_environment_prefix(specification_path)
    interpreter, marker = prefix / "bin" / "python", prefix / _COMPLETION_MARKER
    if marker.exists() and interpreter.exists():
        return interpreter
    from filelock import FileLock

    specification = _read_specification(specification_path)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_name(f"{prefix.name}.lock")):
            if not (marker.exists() and interpreter.exists()):
                logger.info("creating the environment of %s in %s", specification_path.name, prefix)
                # In place, since conda packages embed their prefix and cannot be renamed afterwards.
                marker.unlink(missing_ok=True)
                shutil.rmtree(prefix, ignore_errors=True)
                installation = _install_packages(specification, prefix, get_cache_directory() / "conda")
                with ThreadPoolExecutor(1) as executor:  # the calling thread may have a running event loop
                    executor.submit(asyncio.run, installation).result()
                marker.touch()
    except Exception as error:  # rattler's exceptions have no common base class
        raise InputError(
            f"{specification_path}: cannot create its environment in {prefix.parent}, which needs write access there "
            f"and network access to {', '.join(specification.channels)}: {_join_lines(error)}"
        ) from error
    return interpreter


def run_script(specification_path: Path, script: Path, arguments: Sequence[str], standard_input: bytes) -> None:
    """Run `script` on one thread in the environment, in isolated mode, which ignores PYTHONPATH and PYTHONHOME."""
    command = [str(ensure_interpreter(specification_path)), "-I", str(script), *arguments]
    process = subprocess.run(command, input=standard_input, stderr=subprocess.PIPE, env=os.environ | _SINGLE_THREAD)
    if process.returncode:
        last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "no error output"
        raise InputError(f"{script} exited with status {process.returncode} in {command[0]}: {last_line}")
