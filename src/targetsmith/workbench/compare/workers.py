"""Who does the jobs: processes of our own, a caller's executor, or a Dask cluster.

Whatever goes wrong in a job, or with the process that does it, is that job's outcome. A pool of
processes breaks as a whole when one of them dies. So ours holds no more jobs than it has workers,
and after a break each of those is done again alone.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    as_completed,
    wait,
)
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Final, final

from targetsmith.support.errors import InputError, Note, diagnostic
from targetsmith.workbench.compare.jobs import Job, perform
from targetsmith.workbench.compare.outcomes import Outcome, failure, thaw

SECONDS_TO_CONNECT: Final = 10

Done = tuple[int, Outcome, bool]
"""A job's index, its outcome, and whether that was known already."""
Workers = Callable[[Sequence[Job]], Generator[Done, None, None]]
_Future = Future[tuple[bytes, bool]]


@contextmanager
def hire(executor: Executor | None, scheduler: str, count: int) -> Iterator[Workers]:
    if executor is not None:
        yield partial(_on_executor, executor)
    elif scheduler:
        with _cluster(scheduler) as cluster:
            yield partial(_on_executor, cluster)
    else:
        with closing(_Processes(count)) as processes:
            yield processes.do


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        note = Note("install it with: pip install 'targetsmith[dask]'")
        raise InputError("a scheduler needs the distributed package", None, [note]) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler at '{address}': {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _submit(executor: Executor, job: Job) -> _Future:
    try:
        return executor.submit(partial(perform, job))
    except Exception as error:
        refused: _Future = Future()
        refused.set_exception(error)
        return refused


def _done(index: int, future: _Future) -> Done:
    try:
        frozen, was_known = future.result()
    except Exception as error:
        what = "its worker died" if isinstance(error, BrokenExecutor) else f"it raised {error!r}"
        return index, failure(diagnostic("error", f"the job was lost: {what}", None)), False
    return index, thaw(frozen), was_known


def _on_executor(executor: Executor, jobs: Sequence[Job]) -> Generator[Done, None, None]:
    indices: dict[_Future, int] = {}
    try:
        for index, job in enumerate(jobs):
            indices[_submit(executor, job)] = index
        for future in as_completed(indices):
            yield _done(indices[future], future)
    finally:
        for future in indices:
            future.cancel()


@final
class _Processes:
    """They end as soon as a pipe closes that only this process writes to, however it ends."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)

    def do(self, jobs: Sequence[Job]) -> Generator[Done, None, None]:
        waiting = deque(range(len(jobs)))
        while waiting:
            suspects: list[int] = []
            running: dict[_Future, int] = {}
            while running or (waiting and not suspects):
                while waiting and not suspects and len(running) < self._count:
                    index = waiting.popleft()
                    running[_submit(self._started(), jobs[index])] = index
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    if isinstance(future.exception(), BrokenExecutor):
                        suspects.append(running.pop(future))
                    else:
                        yield _done(running.pop(future), future)
            for index in suspects:
                self._stop()
                yield _done(index, _submit(self._started(), jobs[index]))
            if suspects:
                self._stop()

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("fork" if hasattr(os, "fork") else None)
            pipe = (self._watched, self._lifeline)
            self._pool = ProcessPoolExecutor(self._count, context, _start_worker, pipe)
        return self._pool

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def close(self) -> None:
        self._lifeline.close()
        self._stop()
        self._watched.close()


def _start_worker(watched: Connection, lifeline: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError):
            watched.recv_bytes()
        os._exit(0)

    lifeline.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
