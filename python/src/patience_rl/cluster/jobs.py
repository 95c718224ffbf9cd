"""Cuts export, eval and solve into shards, and joins their results."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from patience_rl._manifests import missing_files, read_manifest, read_manifests
from patience_rl._program import program, run_program
from patience_rl.cluster.task import JOB_FILE, BadInput, Task

_RESULTS = ("manifest*.json", "evaluation.json", "shards/*/evaluation.json", "shards/*.jsonl", "runs/*/*/result.json")


def claim(out: Path, job: dict[str, object]) -> None:
    """Records the job in its folder, unless that holds another's results."""
    record, text = out / JOB_FILE, json.dumps({"format": "patience-job", "format_version": 1, **job}) + "\n"
    if out.exists() and not out.is_dir():
        raise BadInput(f"--out {out} is a file, want a folder")
    earlier = record.read_text() if record.exists() else None
    if earlier == text:
        return
    if any(any(out.glob(pattern)) for pattern in _RESULTS):
        advice = f", or repeat the call in {record}" if earlier else ""
        raise BadInput(f"--out {out} holds the results of another call; choose another folder{advice}")
    write_whole(record, text)


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.tmp")
    partial.write_text(text)
    partial.replace(path)


def shard_tasks(command: str, flags: Sequence[str], out: Path, shards: int) -> list[Task]:
    tasks = []
    for i in range(shards):
        label, arguments = f"{i:05d}-of-{shards:05d}", (command, *flags, "--shard", f"{i}/{shards}")
        name, place = f"shard {i}/{shards}", out / "shards" / label
        if command == "export":
            tasks.append(Task(name, (*arguments, "--out", str(out), "--resume"), out / f"manifest-{label}.json"))
        elif command == "eval":
            tasks.append(Task(name, (*arguments, "--out", str(place), "--resume"), place / "evaluation.json"))
        else:
            tasks.append(Task(name, (*arguments, "--json"), place.with_suffix(".jsonl"), captures=True))
    return tasks


def is_finished(task: Task) -> bool:
    if task.arguments[0] == "export" and task.result.exists():
        return not missing_files(task.result.parent, read_manifest(task.result))
    return task.result.exists()


def confirm(task: Task) -> None:
    """Has the program refuse a finished shard whose policy, pack or deals have since changed under their old names.

    It compares the other shards with this one when they are joined.
    """
    if task.arguments[0] != "solve":
        _run_here(task.arguments)
        return
    # Verdicts cannot be resumed, so their deals are named afresh, with no search to speak of.
    now = _run_here((*task.arguments, "--max-states", "1"))
    with task.result.open() as earlier, tempfile.TemporaryDirectory() as folder:
        first = earlier.readline()
        if not first or not now:
            return
        # Set out as the next shard, the new line is one that merge can compare.
        lines = [json.loads(first), json.loads(now.partition("\n")[0])]
        lines[1]["episode"] = lines[0]["episode"] + 1
        path = Path(folder, "now")
        path.write_text("\n".join(map(json.dumps, lines)))
        _run_here(("merge", str(path)))


def _run_here(arguments: Sequence[str]) -> str:
    try:
        return run_program(*arguments)
    except (ValueError, RuntimeError) as error:
        raise BadInput(f"the finished tasks are not this call's: {error}") from None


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
