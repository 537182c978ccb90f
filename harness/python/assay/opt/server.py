"""Loads an engine once, and forks for each command, so that no command can crash or change another.

Standard input is the listening socket. A client sends its files and gets back an exit code; if it leaves before that,
its command is killed.
"""

import contextlib
import fcntl
import importlib
import os
import resource
import select
import signal
import socket
import struct
import sys
from dataclasses import dataclass
from typing import NoReturn

from assay.opt import driver
from assay.opt.client import UNABLE

_IDLE_SECONDS = float(os.environ.get("ASSAY_OPT_IDLE_SECONDS", 120))
# Each command gets those of its own client, not of the one that happened to start the server.
_LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_CORE, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE)


@dataclass
class _Job:
    connection: socket.socket
    pid: int
    ended: int
    """A pipe whose other end closes when the process ends."""


def _work(connection: socket.socket, tool: str, engine: driver.Engine) -> NoReturn:
    code = UNABLE
    try:
        *streams, request, folder = socket.recv_fds(connection, 1, 5)[1]
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.fchdir(folder)
        (client,) = struct.unpack("i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4))
        for limit in _LIMITS:
            with contextlib.suppress(ValueError):  # It is above the server's hard limit, which then stays.
                resource.setrlimit(limit, resource.prlimit(client, limit))
        with open(request, "rb") as file:
            arguments = [os.fsdecode(argument) for argument in file.read().split(b"\0")[:-1]]
        code = driver.main(tool, engine, arguments)
    except Exception as error:
        print(f"{tool}: the stand-in itself failed: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(code)


def _finish(job: _Job) -> None:
    os.kill(job.pid, signal.SIGKILL)  # No effect on one that has ended, whose pid stays taken until the wait.
    code = os.waitstatus_to_exitcode(os.waitpid(job.pid, 0)[1])
    os.close(job.ended)
    with job.connection, contextlib.suppress(ConnectionError):
        job.connection.sendall(b"%d" % code)


def _retire(listener: socket.socket) -> bool:
    """Removes the socket, unless a client has just come. Clients connect under the same lock."""
    address = listener.getsockname()
    with contextlib.suppress(FileNotFoundError), open(f"{address}.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if select.select([listener], [], [], 0)[0]:
            return False
        os.unlink(address)
        os.unlink(f"{address}.log")
    return True


def serve(listener: socket.socket, tool: str, engine: driver.Engine) -> None:
    jobs: list[_Job] = []
    while True:
        events = select.poll()
        events.register(listener, select.POLLIN)
        for job in jobs:
            events.register(job.connection, select.POLLRDHUP)
            events.register(job.ended, select.POLLIN)
        ready = dict(events.poll(None if jobs else _IDLE_SECONDS * 1000))
        if not ready and _retire(listener):
            return
        for job in [job for job in jobs if job.ended in ready or job.connection.fileno() in ready]:
            jobs.remove(job)
            _finish(job)
        if listener.fileno() in ready:
            connection = listener.accept()[0]
            ended, running = os.pipe()
            pid = os.fork()
            if pid == 0:
                for job in jobs:
                    job.connection.close()
                _work(connection, tool, engine)
            os.close(running)
            jobs.append(_Job(connection, pid, ended))


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Threads do not survive a fork.
    for limit in _LIMITS:
        resource.setrlimit(limit, (resource.getrlimit(limit)[1],) * 2)
    serve(socket.socket(fileno=0), f"{sys.argv[1]}-opt", importlib.import_module(f"assay.opt.{sys.argv[1]}").Engine())
    os._exit(0)
