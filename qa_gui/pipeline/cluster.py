"""Running a batch's jobs on a Dask cluster that the user names."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import replace

from qa_gui.errors import InputError
from qa_gui.pipeline.batch import Job, Outcome, failure, run_job
from qa_gui.progress import Progress

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2


def run_on_cluster(jobs: list[Job], scheduler: str, progress: Progress) -> Iterator[Outcome]:
    """Outcomes in the order that they finish. Dask gives the job of a worker that dies to another."""
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install DecoyLens with its `cluster` extra.") from error

    progress("Connecting to the scheduler", 0, 0)
    try:
        resolve_address(scheduler)  # A client that is given a malformed address is slow to close.
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}).") from error
    with client:
        # A worker runs one job on each of its threads, so a job starts no more unless it is told to.
        sent = [replace(job, settings=replace(job.settings, jobs=job.settings.jobs or 1)) for job in jobs]
        waiting = {client.submit(run_job, job, key=f"decoylens-{client.id}-{n}"): job for n, job in enumerate(sent)}
        while waiting:
            stage = "Scoring pools on the cluster" if client.nthreads() else "Waiting for a worker to join"
            progress(stage, len(jobs) - len(waiting), len(jobs))
            time.sleep(_POLL_SECONDS)
            for future in [future for future in waiting if future.done()]:
                job = waiting.pop(future)
                try:
                    outcome = future.result()
                except (Exception, CancelledError) as error:  # Such as a pool that kills each worker that takes it.
                    outcome = failure(job, error)
                yield outcome
