"""Hands tasks to Ray. Ray is imported only once there is work, and after its environment is set."""

import importlib.util
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from patience_rl.cluster.local import loopback_only, node_options
from patience_rl.cluster.task import Site, Task, run_task

# Enough to fill a large cluster, and few enough to keep waiting cheap.
_MAX_SUBMITTED = 10_000


def _connect(address: str | None) -> None:
    if importlib.util.find_spec("ray") is None:
        raise ValueError("Ray is missing: install patience-rl[ray], or ray-core from conda-forge")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0")
    is_local = not address or address.startswith(("127.", "localhost:"))
    with loopback_only() if is_local else nullcontext():
        import ray

        ray.init(address or "local", logging_level=logging.ERROR, **({} if address else node_options()))


def run_all(tasks: Sequence[Task], site: Site) -> dict[str, str]:
    """Runs the tasks, and returns the error of each that failed every try. A wrong call stops them all."""
    _connect(site.address)
    import ray

    # Ray's own handler would exit with status 15.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        has = ray.cluster_resources()
        cpus, gpus = has["CPU"], has.get("GPU", 0)
        if not site.address and (site.cpus > cpus or site.gpus > gpus):
            raise ValueError(f"a task asks for more than this machine's {cpus:g} CPUs and {gpus:g} GPUs")
        return _gather(tasks, site)
    finally:
        ray.shutdown()


def _gather(tasks: Sequence[Task], site: Site) -> dict[str, str]:
    import ray

    # The retries are counted here, as Ray would try a task that runs out of memory again for ever.
    remote = ray.remote(run_task).options(num_cpus=site.cpus, num_gpus=site.gpus, max_retries=0)
    waiting = [(task, site.retries) for task in reversed(tasks)]
    running: dict[ray.ObjectRef[None], tuple[Task, int]] = {}
    failures: dict[str, str] = {}
    while waiting or running:
        while waiting and len(running) < _MAX_SUBMITTED:
            task, retries = waiting.pop()
            running[remote.remote(task, site)] = (task, retries)
        (ready,), _ = ray.wait(list(running))
        task, retries = running.pop(ready)
        try:
            ray.get(ready)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, ValueError):
                raise ValueError(f"{task.name}: {cause}") from None
            if retries > 0:
                waiting.append((task, retries - 1))
                continue
            failures[task.name] = str(cause)
        outcome, done = "failed" if task.name in failures else "finished", len(tasks) - len(waiting) - len(running)
        print(f"{task.name} {outcome} ({done} of {len(tasks)})", file=sys.stderr)
    return failures
