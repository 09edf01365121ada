"""Runs jobs here, in local processes or on Dask, and keeps each result as soon as it is done."""

import operator
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import loky
import psutil

from absakit import InputError, storage
from absakit.data import output_folder
from absakit.inference import connect
from absakit.progress import task

Job = Callable[[], Any]
"""It carries all its inputs, so workers need no shared disk. Its result must fit in JSON."""


@dataclass
class Workers:
    folder: Path
    jobs: int = 1
    scheduler: str | None = None
    here: bool = True
    """Whether one job at a time may run in this process."""

    def apart(self) -> Self:
        """Like workers in processes of their own, which end with their `with` block."""
        return replace(self, here=False)

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._executor: Executor | None = None
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def results(self, description: str, jobs: Mapping[str, Job]) -> dict[str, Any]:
        """Each job's result by its key, or the exception that it raised."""
        results: dict[str, Any] = {}
        for key in jobs:
            with suppress(InputError):
                results[key] = storage.read_json(self.folder / f"{key}.json")
        waiting = {key: job for key, job in jobs.items() if key not in results}
        if waiting:
            with task(description, len(waiting)) as advance:
                for key, outcome in self._outcomes(waiting):
                    try:
                        results[key] = outcome()
                    except Exception as error:
                        results[key] = error
                    else:
                        storage.write_json(self.folder / f"{key}.json", results[key])
                    advance(1)
        return results

    def _outcomes(self, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Job]]:
        if self.here and self.jobs == 1 and not self.scheduler:
            yield from jobs.items()
            return
        executor = self._executor = self._executor or self._start()
        futures = {executor.submit(operator.call, job): key for key, job in jobs.items()}
        yield from ((futures[future], future.result) for future in as_completed(futures))

    def _start(self) -> Executor:
        if not self.scheduler:
            # loky replaces a worker whose memory has grown, as it does with a larger job.
            # No job is lost by that, so its warning is of no use.
            self._stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "A worker was restarted")
            pool: Executor = loky.ProcessPoolExecutor(
                self.jobs, initializer=_end_with, initargs=(os.getpid(),)
            )
            self._stack.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
            return pool
        client = connect(self.scheduler)
        executor: Executor = self._stack.enter_context(client).get_executor(pure=False)
        return executor


def _end_with(parent: int) -> None:
    """A parent that is killed outright can't stop its workers, so each watches for that."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def workers_in(folder: Path, kind: str, jobs: int, scheduler: str | None) -> Iterator[Workers]:
    """Holds the folder of a `compare` or a `tune`, and keeps each result in it."""
    results = {"compare": "cells", "tune": "trials"}[kind]
    with (
        output_folder(folder, kind, unmarked=f"{results}/{'[0-9a-f]' * 64}.json"),
        Workers(folder / results, jobs, scheduler) as workers,
    ):
        yield workers
