"""Run the blocks of a fit on a Dask cluster, through joblib."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from eigenfaces.core.workers import Task, running_on
from eigenfaces.errors import EigenfacesError, InvalidInputError, MissingExtraError

_BLOCKS_AT_ONCE = 32  # they and their results are held in memory here
_BLOCK_TIMEOUT = 300  # seconds; a block takes about one, so this long means that no worker is left


@contextmanager
def on_cluster(address: str | None, connect_timeout: float = 10) -> Iterator[None]:
    """Within this, `FaceSpace.fit` works on the cluster whose scheduler is at `address`, if one is given."""
    if address is None:
        yield
        return
    try:
        import dask.config
        import distributed
        from distributed.comm.addressing import get_address_host_port, resolve_address
    except ImportError as error:
        raise MissingExtraError.of("--scheduler", "cluster") from error
    try:
        # Checked here: a Client that fails to parse an address hangs at exit, and a port too large wraps.
        if not 0 < get_address_host_port(resolve_address(address))[1] < 2**16:
            raise ValueError("No such port")
        client: Any = distributed.Client(address, timeout=connect_timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=connect_timeout)
    except distributed.exceptions.WorkerStartTimeoutError as error:
        client.close()
        raise InvalidInputError(
            f"The Dask scheduler at {address} has no workers. Start one with: dask worker {address}"
        ) from error
    except (OSError, ValueError) as error:
        raise InvalidInputError(
            f"Cannot reach a Dask scheduler at {address!r}. Give the address that `dask scheduler` prints, "
            "such as tcp://127.0.0.1:8786, or leave out --scheduler to train on this machine."
        ) from error
    # A block travels inside its task, large as that makes it. Data scattered apart would die with its worker.
    large_tasks = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GB"})
    with client, large_tasks, running_on(partial(_run, client, address)):
        yield


def _run(client: Any, address: str, tasks: Iterable[Task]) -> Iterator[Any]:
    from joblib import Parallel, delayed
    from joblib._dask import DaskDistributedBackend

    class AlwaysOnCluster(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            return _BLOCKS_AT_ONCE  # told of a cluster with one thread, joblib would do the work here

    waiting = iter(tasks)
    while wave := list(islice(waiting, _BLOCKS_AT_ONCE)):
        parallel = Parallel(-1, AlwaysOnCluster(client=client), batch_size=1, timeout=_BLOCK_TIMEOUT)
        try:
            results = parallel(delayed(task)() for task in wave)
        except Exception as error:
            raise EigenfacesError(
                f"The Dask cluster at {address} failed ({error!r}). Check that it is still up, and that "
                "its scheduler and workers have this version of eigenfaces installed."
            ) from error
        yield from results
