"""Runs an engine that may end its process in a copy of this one, which is far quicker than to load it again."""

import ctypes
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable

from assay.adapters.protocol import Death, Outcome
from assay.errors import Refusal

_PR_SET_PDEATHSIG = 1


def _caught(run: Callable[[], Outcome]) -> Outcome:
    try:
        return run()
    except Refusal as refusal:
        return refusal


def outcome(run: Callable[[], Outcome]) -> Outcome:
    """Raises the run's Refusal, or a Death with what it wrote to standard error."""
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as log:
        if (child := os.fork()) == 0:
            try:
                ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
                os.dup2(log.fileno(), 2)
                pickle.dump(_caught(run), result)
                result.flush()
                os._exit(0)
            except Exception as error:
                print(repr(error), file=sys.stderr, flush=True)
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        result.seek(0)
        log.seek(0)
        if status:
            ending = f"died: {signal.strsignal(-status)}" if status < 0 else f"exited with {status}"
            raise Death(f"{ending}\n{log.read().decode(errors='replace')}")
        given: Outcome = pickle.load(result)
    if isinstance(given, Refusal):
        raise given
    return given
