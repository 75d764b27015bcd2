"""Have copies of this process work through a list from its end, while this one starts at the front.

A shared byte for each job says that someone has begun it. Two may yet begin the same job, which
only wastes time. A copy that fails or dies gives no results, so its jobs are done here after all,
and errors come in the order that they would without it.
"""

import marshal
import mmap
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn


class Forks:
    """`work` gives a job's result, or None to leave it to this process. It must change no file."""

    def __init__(self, count: int, jobs: int, work: Callable[[int], bytes | None]) -> None:
        self._begun = mmap.mmap(-1, jobs + 1)
        self._children: dict[int, IO[bytes]] = {}
        self._results: dict[int, bytes | None] = {}
        for _ in range(count if hasattr(os, "fork") and threading.active_count() == 1 else 0):
            try:
                file = tempfile.TemporaryFile()
                child = os.fork()
            except OSError:
                break
            if not child:
                self._serve(jobs, work, file)
            self._children[child] = file

    def _serve(self, jobs: int, work: Callable[[int], bytes | None], file: IO[bytes]) -> NoReturn:
        status, parent, results = 1, os.getppid(), {}
        try:
            for job in reversed(range(jobs)):
                if not self._begun[job] and os.getppid() == parent:
                    self._begun[job] = 1
                    results[job] = work(job)
            marshal.dump(results, file)
            file.flush()
            status = 0
        finally:
            os._exit(status)

    def result(self, job: int) -> bytes | None:
        """To be asked for each job in order. None says to do it now."""
        if not self._begun[job]:
            self._begun[job] = 1
            return None
        while self._children:
            child, file = self._children.popitem()
            with file:
                if _wait_for(child) == 0:
                    file.seek(0)
                    self._results.update(marshal.loads(file.read()))
        return self._results.pop(job, None)

    def close(self) -> None:
        for child, file in self._children.items():
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            _wait_for(child)
            file.close()
        self._children.clear()
        self._begun.close()


def _wait_for(child: int) -> int:
    """Where SIGCHLD is ignored, there is no status to be had."""
    try:
        return os.waitpid(child, 0)[1]
    except ChildProcessError:
        return 1
