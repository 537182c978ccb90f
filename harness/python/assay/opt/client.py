"""Hands a command line to a server that has its engine loaded, and starts that server if there is none.

This runs for every command, so it imports little, and nothing from its own package.
"""

import contextlib
import fcntl
import io
import os
import signal
import socket
import stat
import sys
import zlib

UNABLE = 77
PACKAGE = os.path.dirname(__file__)


def private_folder() -> str:
    folder = f"{os.environ.get('XDG_RUNTIME_DIR') or '/tmp'}/assay-{os.getuid()}"
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must be a folder that only you can reach")
    return folder


def _address(dialect: str) -> str:
    """Another engine, an edit to this package or another setting of the engine gets another server."""
    sources = sorted((each.name, each.stat().st_mtime_ns) for each in os.scandir(PACKAGE) if each.is_file())
    settings = sorted(item for item in os.environ.items() if item[0].startswith(("TF_", "XLA_")))
    return f"{private_folder()}/{dialect}-{zlib.crc32(ascii((sys.prefix, PACKAGE, sources, settings)).encode()):08x}"


def _start_server(dialect: str, address: str) -> None:
    """The socket listens before the server starts, so clients wait in its queue while the engine loads."""
    import subprocess

    with contextlib.suppress(FileNotFoundError):
        os.unlink(address)
    with socket.socket(socket.AF_UNIX) as listener, open(f"{address}.log", "wb") as log:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        command = [sys.executable, "-B", "-E", "-s", "-m", "assay.opt.server", dialect]
        subprocess.Popen(
            command, stdin=listener.fileno(), stdout=log, stderr=log, cwd=f"{PACKAGE}/../..", start_new_session=True
        )


def _connect(dialect: str, address: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    with open(f"{address}.lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.connect_ex(address):
            _start_server(dialect, address)
            connection.connect(address)
    return connection


def _nameless_file(path: str) -> io.FileIO:
    file = io.FileIO(path, "x+")
    os.unlink(path)
    return file


def _ask(dialect: str, arguments: list[str]) -> tuple[int, bytes, bytes]:
    """The exit code, which is negative for a signal, the output and the errors."""
    address = _address(dialect)
    request, output, errors = (_nameless_file(f"{address}.{os.urandom(8).hex()}") for _ in range(3))
    request.write(b"".join(os.fsencode(argument) + b"\0" for argument in arguments))
    request.seek(0)
    reply = b""
    with _connect(dialect, address) as connection, contextlib.suppress(ConnectionError):
        files = [0, output.fileno(), errors.fileno(), request.fileno(), os.open(".", os.O_PATH)]
        socket.send_fds(connection, [b"\0"], files)
        reply = connection.recv(16)
    if not reply:
        raise ConnectionError(f"the server stopped without an answer; see {address}.log")
    output.seek(0)
    errors.seek(0)
    return int(reply), output.read(), errors.read()


def main(dialect: str, arguments: list[str]) -> int:
    try:
        code, output, errors = _ask(dialect, arguments)
    except OSError as error:
        # No verdict on the input, which `not` would turn into a pass.
        print(f"{dialect}-opt: {error}", file=sys.stderr)
        return UNABLE
    if code < 0 and b"isn't known in this MLIRContext" in errors:
        print(f"{dialect}-opt: a pass makes ops of a dialect that the package does not load", file=sys.stderr)
        return UNABLE
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stream, data in ((sys.stderr, errors), (sys.stdout, output)):
        stream.buffer.write(data)
        stream.flush()
    if code < 0:
        os.kill(os.getpid(), -code)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
