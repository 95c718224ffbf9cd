"""Tests that start Ray. test_ray.py runs each in a network namespace; anywhere else they refuse to run."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import CHECKOUT, patience, patience_json

import patience_rl
from patience_rl.cluster.local import loopback_only, node_options

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
PATIENCE_SECONDS = 900


def unroutable_attempts():
    """Counts this namespace's packets and connections, UDP ones included, for any address but loopback."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    ipv6 = Path("/proc/net/snmp6")
    counts6 = dict(map(str.split, ipv6.read_text().splitlines())) if ipv6.exists() else {}
    return int(values[names.index("OutNoRoutes")]) + int(counts6.get("Ip6OutNoRoutes", 0))


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("this is not a network namespace with only loopback; run test_ray.py")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    monkeypatch.chdir(tmp_path)
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as short:
        monkeypatch.setenv("RAY_TMPDIR", short)
        yield
    assert unroutable_attempts() == 0, "Ray tried to reach beyond loopback"


def start(line):
    command = [sys.executable, "-m", "patience_rl.cluster", *line.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(driver, status=0):
    try:
        printed, notes = driver.communicate(timeout=PATIENCE_SECONDS)
    finally:
        driver.kill()
    assert driver.returncode == status, notes
    return printed, notes


def drive(line, status=0):
    return finish(start(line), status)


@pytest.fixture
def cluster():
    with loopback_only():
        from ray.cluster_utils import Cluster

        nodes = Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, **node_options())
            yield nodes
        finally:
            nodes.shutdown()


def kill_a_busy_worker(cluster, driver):
    """Kills the second node's worker once its program is some way into a shard."""
    (node,) = cluster.worker_nodes
    import psutil  # Ray carries it, and puts it on the path

    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    while driver.poll() is None:
        for process in raylet.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.name() == "patience" and process.cpu_times().user > 0.05:
                    process.parent().send_signal(signal.SIGKILL)
                    return
        time.sleep(0.02)
    pytest.fail(f"no shard was seen running on the second node: {driver.communicate()}")


def drive_with_a_kill(cluster, line):
    driver = start(f"{line} --address {cluster.address}")
    kill_a_busy_worker(cluster, driver)
    return finish(driver)[0]


def modified(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).iterdir()}


def verify_error(folder):
    ended = subprocess.run([patience_rl.program(), "verify", folder], capture_output=True, text=True)
    assert ended.returncode != 0
    return ended.stderr


def test_two_nodes(cluster):
    line = "eval --game klondike-draw3 --agent random --agent heuristic --episodes 120000 --seed 3"
    assert json.loads(drive_with_a_kill(cluster, f"{line} --shards 5 --out eval --json")) == patience_json(line)

    line = "export --game klondike-draw3 --agent heuristic:epsilon=0.1 --episodes 40000 --seed 3"
    drive_with_a_kill(cluster, f"{line} --shards 5 --out data")
    patience(f"{line} --out single")
    for table in ("steps", "episodes"):
        assert pq.read_table(f"data/{table}").equals(pq.read_table(f"single/{table}"))

    manifest = Path("data/manifest-00002-of-00005.json")
    shutil.copy(manifest, "data/manifest-again.json")
    assert "doubles shard 2/5" in verify_error("data")
    os.remove("data/manifest-again.json")
    manifest.unlink()
    assert "missing is 2/5" in verify_error("data")
    before = modified("data/steps")
    assert "1 of 5 tasks to run" in drive(f"{line} --shards 5 --out data --address {cluster.address}")[1]
    assert [name[:10] for name, at in modified("data/steps").items() if at != before[name]] == ["part-00002"]
    patience("verify data")


def test_local_solve():
    line = "solve --game metro --episodes 50"
    summary = json.loads(drive(f"{line} --shards 3 --out solved --json")[0])
    lines = patience(line, "--json")
    assert Path("solved/verdicts.jsonl").read_text() == lines
    assert summary["winnable"] == lines.count('"winnable"')
    assert "0 of 3 tasks to run" in drive(f"{line} --shards 3 --out solved")[1]
    assert "another call" in drive(f"{line} --start 1 --shards 3 --out solved", 2)[1]


def test_replaced_inputs():
    """A finished shard is not joined with one that read another file of the same name."""
    policies = CHECKOUT / "agents/policy/shipped"
    shutil.copy(policies / "metro.safetensors", "p.safetensors")
    Path("deals").write_text(patience("deal --game metro --episodes 4"))
    lines = ["eval --agent p.safetensors --out eval", "solve --deals deals --out solved"]
    lines = [f"{line} --game metro --episodes 4 --shards 2" for line in lines]
    for line in lines:
        drive(line)
    shutil.copy(policies / "metro-optional.safetensors", "p.safetensors")
    Path("deals").write_text(patience("deal --game metro --start 4 --episodes 4"))
    for line in lines:
        assert "not this call's" in drive(line, 2)[1]


def test_out_of_memory(monkeypatch):
    # With this threshold, Ray takes the machine to be always out of memory, and kills every task.
    monkeypatch.setenv("RAY_memory_usage_threshold", "0.0001")
    monkeypatch.setenv("RAY_min_memory_free_bytes", "-1")
    Path("slow").write_text("#!/bin/sh\nexec sleep 600\n")
    Path("slow").chmod(0o755)
    notes = drive("eval --shards 1 --out eval --game metro --agent random --program ./slow --retries 1", 1)[1]
    assert "low on memory" in notes and "1 tasks failed" in notes


def test_local_sweep():
    flags = "--game metro --steps 40000 --eval-episodes 300 --threads 1"
    program = CHECKOUT / "bin/patience"
    line = f"sweep --out sweep --program {program} --vary learning-rate 0 0.004 {flags} --json --seeds 1 2"
    learning, frozen = json.loads(drive(line)[0])["rows"]
    assert (learning["settings"], frozen["settings"]) == ({"learning-rate": "0.004"}, {"learning-rate": "0"})
    rates = [run["win_rate"] for run in learning["runs"]]
    assert (learning["mean"], learning["sd"]) == (statistics.fmean(rates), statistics.stdev(rates))
    alone = f"train ppo {flags} --learning-rate 0.004 --seed 2 --out alone --json"
    assert json.loads(subprocess.check_output([program, *alone.split()]))["last"]["win_rate"] == rates[1]

    comparison = json.loads(Path("sweep/sweep.json").read_text())["comparison"]
    wanted = patience_json("compare --split validation", *(run["dir"] for run in learning["runs"] + frozen["runs"]))
    assert comparison == wanted and [setting["seeds"] for setting in wanted["settings"]] == [2, 2]
    table, notes = drive(line.replace("--json", ""))
    assert "0 of 4 tasks to run" in notes and "learning_rate=0.004" in table
    assert all(f"{setting['win_rate']:.2%}" in table for setting in wanted["settings"])


def test_failures(cluster):
    line = f"eval --shards 2 --out eval --agent random --address {cluster.address}"
    assert "unknown game" in drive(f"{line} --game spider", 2)[1]
    assert "--trace" in drive(f"{line} --game metro --trace t.jsonl", 2)[1]

    failing = Path("failing")
    failing.write_text('#!/bin/sh\necho try >>tries\necho "disk on fire" >&2\nexit 1\n')
    failing.chmod(0o755)
    assert "disk on fire" in drive(f"{line} --game metro --program ./failing --retries 2", 1)[1]
    assert len(Path("tries").read_text().split()) == 2 * 3
