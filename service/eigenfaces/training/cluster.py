"""Run the blocks of a fit on a Dask cluster, through joblib."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from eigenfaces.core.workers import Task, running_on
from eigenfaces.errors import InvalidInputError, MissingExtraError

_BLOCKS_AT_ONCE = 16


@contextmanager
def on_cluster(address: str | None, timeout: float = 10) -> Iterator[None]:
    """Within this, `FaceSpace.fit` works on the cluster whose scheduler is at `address`, if there is one."""
    if address is None:
        yield
        return
    try:
        import distributed
    except ImportError as error:
        raise MissingExtraError.of("--scheduler", "cluster") from error
    import joblib

    def run(tasks: Iterable[Task]) -> Iterator[Any]:
        waiting = iter(tasks)
        while wave := list(islice(waiting, _BLOCKS_AT_ONCE)):
            with joblib.parallel_config(backend="dask", client=client):
                results = joblib.Parallel(batch_size=1)(joblib.delayed(task)() for task in wave)
            yield from results

    try:
        client = distributed.Client(address, timeout=timeout)
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client, running_on(run):
        yield
