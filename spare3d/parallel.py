"""Running one routine over many jobs: in this process, on local cores, or on a Dask cluster."""

import logging
import operator
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial
from typing import Any

from spare3d.errors import Spare3dError, missing_extra

log = logging.getLogger(__name__)
CONNECT_SECONDS = 15
FEW_QUESTIONS = 300  # take less time to build than workers take to start
KILLED = "a worker was killed, perhaps for lack of memory; run the same command again"


def core_count(jobs: int | None) -> int:
    """`jobs`, or else the cores that this process may use."""
    if jobs is None:
        from joblib import cpu_count

        return int(cpu_count())
    if jobs < 1:
        raise Spare3dError(f"jobs must be at least 1, not {jobs}")
    return jobs


def workers_for(questions: int, jobs: int | None) -> int | None:
    """`jobs`, or one if the choice is ours and the work is that of building few questions."""
    return 1 if jobs is None and questions <= FEW_QUESTIONS else jobs


def run_all[Result](
    routine: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    jobs: int | None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`routine(*each)` for each of `arguments`, in order."""
    workers = min(core_count(jobs), len(arguments))
    if scheduler and arguments:
        yield from _on_dask([partial(routine, *each) for each in arguments], scheduler)
    elif workers > 1:
        yield from _on_cores(routine, arguments, workers)
    else:
        yield from (routine(*each) for each in arguments)


def _on_cores[Result](
    routine: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], workers: int
) -> Iterator[Result]:
    from joblib import Parallel, delayed, parallel_config

    tied = {"initializer": _end_with, "initargs": (os.getpid(),)}
    with parallel_config("loky", inner_max_num_threads=1, **tied):
        pool = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        try:
            yield from pool(delayed(routine)(*each) for each in arguments)
        except BrokenExecutor:
            raise Spare3dError(KILLED) from None


def _end_with(parent: int) -> None:
    """Left alone, a worker whose parent is killed finishes its job and then waits for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_dask[Result](calls: Sequence[Callable[[], Result]], address: str) -> Iterator[Result]:
    """By Dask's own client: joblib would do the work here whenever it found just one worker."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Spare3dError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            log.info("waiting for workers to join %s", address)
        # All at once, so that workers who join later find work.
        futures = deque(client.map(operator.call, calls, key="spare3d", pure=False))
        try:
            while futures:
                yield futures.popleft().result()
        except KilledWorker:
            raise Spare3dError(KILLED) from None
        except CancelledError:
            message = f"the Dask scheduler at {address} was lost; run the same command again"
            raise Spare3dError(message) from None
