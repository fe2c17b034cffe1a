"""Run the job that standard input describes: in the fork server if there is one, and else in this process.

It imports only the standard library until it has to run the job itself.
"""

import json
import os
import socket
import sys


def connect_to_server() -> socket.socket | None:
    path = os.environ.get("MEDAUG_FORK_SERVER")
    if not path or os.environ.get("OMP_NUM_THREADS") != "1":
        return None
    connection = socket.socket(socket.AF_UNIX)
    return connection if connection.connect_ex(path) == 0 else None


def main() -> int | str:
    payload = sys.stdin.buffer.readline().rstrip(b"\n")
    if connection := connect_to_server():
        header = json.dumps({"directory": os.getcwd(), "environment": dict(os.environ)})  # noqa: PTH109
        socket.send_fds(connection, [b"\0"], [sys.stdout.fileno()])
        connection.sendall(b"%s\n%s\n" % (header.encode(), payload))
        status = connection.recv(1)
        return status[0] if status else "error: the job was killed. Did it run out of memory?"
    from medaug.core.memory import configure_allocator

    configure_allocator()
    from medaug.jobs.runner import run_request

    run_request(payload)
    return 0


if __name__ == "__main__":  # a job that spawns processes imports this file again
    sys.exit(main())
