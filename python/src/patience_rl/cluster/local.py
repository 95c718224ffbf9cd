"""Keeps a Ray on this machine from reaching beyond it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock


def node_options() -> dict[str, Any]:
    # A node that has a TPU would ask Google's metadata server about it. Results go to files, not to the object store.
    return {"resources": {"TPU": 0}, "include_dashboard": False, "object_store_memory": 100 << 20}


@contextmanager
def loopback_only() -> Iterator[None]:
    """Start Ray, or join one on loopback, inside this. The environment variables stay set, for Ray's processes."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this makes every Ray process use 127.0.0.1, and not look for its route to 8.8.8.8.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray._private import node, ray_constants

    ray_constants.ENABLE_RAY_CLUSTER = False
    # Even with the dashboard and usage reports off, the API server starts and probes three clouds' metadata
    # addresses. No setting stops it, and Ray Core does not need it. The patch fails if Ray renames the method.
    with mock.patch.object(node.Node, "start_api_server"):
        yield
