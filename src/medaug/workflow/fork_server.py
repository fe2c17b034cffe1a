"""A process that imports torch and the like once, and forks for each job. scripts/run_job.py is its client.

The server starts no thread pool and no CUDA context, which a forked child could not use.
"""

import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

SOCKET_VARIABLE = "MEDAUG_FORK_SERVER"
# Thread pools read these at import, so the server only serves jobs of one thread.
_THREAD_VARIABLES = ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")
_BACKLOG = 1024
# Jobs import parts of these on demand, and the server then does too. Importing them starts no thread.
_SHARED_PACKAGES = frozenset({
    "huggingface_hub", "lemminflect", "matplotlib", "nltk", "numpy", "pandas", "safetensors", "scipy", "sklearn",
    "sklearn_crfsuite", "tokenizers", "torch", "transformers",
})  # fmt: skip
_MODULE_LIST_PATTERN = "*.modules"


def start_server() -> subprocess.Popen[bytes] | None:
    """The server exits when its standard input closes, that is, with this process."""
    if sys.platform != "linux":  # system libraries on macOS do not survive a fork
        return None
    path = Path(tempfile.mkdtemp(prefix="medaug-"), "socket")  # only this user can enter the directory
    environment = os.environ | {f"{name}_NUM_THREADS": "1" for name in _THREAD_VARIABLES}
    environment["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # else torch.cuda.is_available() initialises CUDA
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(path))
        except OSError:  # the path is too long, or the file system has no sockets
            shutil.rmtree(path.parent)
            return None
        listener.listen(_BACKLOG)
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
        # In a process group of its own, it survives a kill of Snakemake's group for long enough to remove its socket.
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=environment, process_group=0
        )
    os.environ[SOCKET_VARIABLE] = str(path)
    return server


def _exit_with_client(connection: socket.socket) -> NoReturn:
    with suppress(OSError):
        connection.recv(1)
    os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _report_new_modules(inherited_modules: set[str], server_directory: Path) -> None:
    names = [name for name in sys.modules.copy() if name not in inherited_modules]
    if shared_names := [name for name in names if name.partition(".")[0] in _SHARED_PACKAGES]:
        with suppress(OSError):
            partial_path = server_directory / str(os.getpid())
            partial_path.write_text("\n".join(shared_names), encoding="utf-8")
            partial_path.rename(server_directory / _MODULE_LIST_PATTERN.replace("*", partial_path.name))


def _collect_reported_modules(server_directory: Path) -> list[str]:
    names = []
    for path in sorted(server_directory.glob(_MODULE_LIST_PATTERN)):
        names += path.read_text(encoding="utf-8").split()
        path.unlink()
    return names


def _import_modules(names: Iterable[str]) -> None:
    """Frozen objects are left alone by a child's cycle collector, which would copy every page that holds one."""
    gc.disable()
    for name in names:
        with suppress(Exception):  # a child that needs it imports it again, and reports the error in the job's log
            importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _run_child(connection: socket.socket, output: int, header: dict, payload: bytes, directory: Path) -> NoReturn:
    from medaug.jobs.runner import run_request

    status, inherited_modules = 1, set(sys.modules)
    try:
        os.setsid()  # so that the job's own subprocesses can be killed with it
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        threading.Thread(target=_exit_with_client, args=[connection], daemon=True).start()
        os.chdir(header["directory"])
        os.environ.update(header["environment"])
        tempfile.tempdir = None
        run_request(payload)
        status = 0
        _report_new_modules(inherited_modules, directory)
    except SystemExit:  # handle_user_errors has printed the cause
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            connection.sendall(bytes([status]))
        os._exit(status)


def _serve_connection(connection: socket.socket, listener: socket.socket) -> None:
    _, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
    try:
        with connection.makefile("rb") as stream:
            header, payload = json.loads(stream.readline()), stream.readline()
        directory = Path(listener.getsockname()).parent
        _import_modules(["medaug.jobs.runner", *json.loads(payload)["preloads"], *_collect_reported_modules(directory)])
        if os.fork() == 0:
            listener.close()
            _run_child(connection, descriptors[0], header, payload, directory)
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def serve_forever(listener: socket.socket) -> None:
    from medaug.core.memory import configure_allocator

    configure_allocator()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the children
    try:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection, suppress(OSError, ValueError):  # the client was killed
                _serve_connection(connection, listener)
    finally:
        shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
    os._exit(0)  # finalising torch takes a second


if __name__ == "__main__":
    serve_forever(socket.socket(fileno=int(sys.argv[1])))
