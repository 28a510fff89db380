"""Independent jobs on every core."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from promptdt_ros.progress import track

Job = TypeVar("Job")
Result = TypeVar("Result")
FEW = 16  # jobs that finish sooner than new processes start


def run_jobs(work: Callable[[Job], Result], jobs: Sequence[Job], label: str) -> list[Result]:
    """`work` on each job, in order. Each job carries its own seed, so the split does not matter."""
    if len(jobs) <= FEW:
        return list(track(map(work, jobs), label, len(jobs)))
    # Forking a process that holds torch's or DDS's threads can deadlock.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(None, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        return list(track(pool.map(work, jobs, chunksize=4), label, len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)
