"""`check`. Its cases run in processes of their own, which reach a callable backend through a socket."""

import contextlib
import os
import re
import shlex
import socketserver
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from assay import _native
from assay.adapters import protocol
from assay.api.callables import REFUSALS, Backend, Run, message_of, name_of, results_of
from assay.api.results import Report, verdict_of
from assay.api.values import dtype_of
from assay.errors import Refusal
from assay.ir.elements import Array, element_of, string


def _outcome(run: Run, text: str, saved: Sequence[Array]) -> protocol.Outcome:
    dtypes = [dtype_of(each.element_type) for each in _native.Program.parse(text, "<text>").input_types("")]
    elements = [string if dtype is None else element_of(dtype) for dtype in dtypes]
    try:
        return results_of(run, text, list(map(protocol.as_element, saved, elements)))
    except REFUSALS as error:
        raise Refusal(message_of(error)) from None
    except Exception as error:
        return RuntimeError(message_of(error))


@contextlib.contextmanager
def _served(run: Run) -> Iterator[str]:
    """What `--backend` takes to reach the callable, which is called by one thread at a time."""
    lock = threading.Lock()

    def alone(text: str, inputs: Sequence[Array]) -> protocol.Outcome:
        with lock:
            return _outcome(run, text, inputs)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with contextlib.suppress(ConnectionError), self.request.makefile("rw") as stream:
                protocol.serve("", alone, self.request.makefile(), stream)

    with tempfile.TemporaryDirectory() as folder:
        address = os.path.join(folder, "socket")
        with socketserver.ThreadingUnixStreamServer(address, Handler) as server:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            relay = [sys.executable, "-I", "-S", str(Path(__file__).with_name("relay.py")), address]
            try:
                yield re.sub(r"\W", "_", name_of(run), flags=re.ASCII) + "=" + shlex.join(relay)
            finally:
                server.shutdown()


def check(
    *paths: str | os.PathLike[str],
    backend: Backend | None = None,
    baseline: str | os.PathLike[str] | None = None,
    filter: str | None = None,
    tools: Mapping[str, str] | None = None,
    flags: Sequence[str] = (),
) -> Report:
    """Runs and judges the cases under the paths. `flags` are any others of `assay check`."""
    with _served(backend) if callable(backend) else contextlib.nullcontext(backend) as command:
        named = {"backend": command, "baseline": baseline, "filter": filter}
        words = [f"--{name}={os.fspath(value)}" for name, value in named.items() if value is not None]
        words += [f"--tool={name}={tool}" for name, tool in (tools or {}).items()]
        report = _native.check([os.fspath(path) for path in paths], [*words, *flags])
    return Report(report.is_green, [verdict_of(case) for case in report.cases], report.text, report.json)
