"""Cuts export, eval and solve into shards, and joins their results."""

import hashlib
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from patience_rl._manifests import missing_files, read_manifest, read_manifests
from patience_rl._program import program, run_program
from patience_rl.cluster.task import JOB_FILE, Task

_RESULTS = ("manifest*.json", "evaluation.json", "shards/*/evaluation.json", "shards/*.jsonl", "runs/*/*/result.json")


def claim(out: Path, call: dict[str, object]) -> None:
    """Records the call in its folder, unless that holds another's results. It may hold a secret, so only its hash."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"--out {out} is a file, want a folder")
    record = out / JOB_FILE
    earlier = json.loads(record.read_text()) if record.exists() else {}
    # Version 1 holds the call itself.
    earlier_hash = earlier.get("call") or _hash({key: earlier.get(key) for key in call})
    if earlier_hash != _hash(call) and any(any(out.glob(pattern)) for pattern in _RESULTS):
        raise ValueError(f"--out {out} holds the results of another call; repeat that call, or choose another folder")
    write_whole(record, json.dumps({"format": "patience-job", "format_version": 2, "call": _hash(call)}) + "\n")


def _hash(call: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(call).encode()).hexdigest()


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.tmp")
    partial.write_text(text)
    partial.replace(path)


def shard_tasks(command: str, flags: Sequence[str], out: Path, shards: int) -> list[Task]:
    tasks = []
    for i in range(shards):
        label = f"{i:05d}-of-{shards:05d}"
        own = out / "shards" / label
        place, result = {
            "export": (out, out / f"manifest-{label}.json"),
            "eval": (own, own / "evaluation.json"),
            "solve": (own.with_suffix(".jsonl"), own.with_suffix(".jsonl")),
        }[command]
        arguments = (command, *flags, "--shard", f"{i}/{shards}", "--out", str(place), "--resume")
        tasks.append(Task(f"shard {i}/{shards}", arguments, result))
    return tasks


def is_finished(task: Task) -> bool:
    if task.arguments[0] == "export" and task.result.exists():
        return not missing_files(task.result.parent, read_manifest(task.result))
    return task.result.exists()


def confirm(task: Task) -> None:
    """Has the program refuse a finished shard whose policy, pack or deals have since changed under their old names.

    It compares the other shards with this one when they are joined.
    """
    try:
        run_program(*task.arguments)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"the finished tasks are not this call's: {error}") from None


def merge(command: str, tasks: Sequence[Task], out: Path, as_json: bool) -> int:
    """Prints the whole job's result, and returns an exit status."""
    if command == "export":
        manifests = read_manifests(out)
        totals = {key: sum(manifest[key] for manifest in manifests) for key in ("episodes", "steps", "wins")}
        text = f"{out}: {totals['episodes']} episodes, {totals['wins']} wins, {totals['steps']} steps"
        print(json.dumps({"dir": str(out), "shards": len(tasks), **totals}, indent=2) if as_json else text)
        return 0
    # Short names keep the command line within the system's limit.
    shards = [task.result.parent.name if command == "eval" else task.result.name for task in tasks]
    whole = out if command == "eval" else out / "verdicts.jsonl"
    arguments = [str(program()), "merge", "--out", str(whole), "--force", *(["--json"] if as_json else []), *shards]
    return subprocess.run(arguments, cwd=out / "shards", check=False).returncode
