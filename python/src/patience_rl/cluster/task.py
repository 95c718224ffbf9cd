"""One run of the program, on whichever machine Ray picks."""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from patience_rl._program import program as bundled_program

JOB_FILE = "job.json"
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Task:
    name: str
    arguments: tuple[str, ...]
    #: The file that appears when the task is finished.
    result: Path
    #: Whether that file is the program's standard output, not one that it writes itself.
    captures: bool = False


@dataclass(frozen=True)
class Site:
    """What all tasks of a job share."""

    out: Path
    cwd: Path
    #: None is the program in the worker's own patience_rl.
    program: str | None
    cpus: int
    gpus: int
    retries: int
    #: None starts a Ray on this machine.
    address: str | None


def run_task(task: Task, site: Site) -> None:
    """A ValueError means that the call is wrong, so that a retry would not help."""
    if not (site.out / JOB_FILE).exists():
        raise ValueError(f"{os.uname().nodename} does not see {site.out}: every node must mount --out at that path")
    program = site.program or str(bundled_program())
    scratch = site.out / ".tasks" / task.name.replace("/", "_")
    scratch.parent.mkdir(exist_ok=True)
    with open(f"{scratch}.lock", "w") as lock:
        # The program inherits the lock, so a retry waits until an earlier try has saved its work and ended.
        fcntl.flock(lock, fcntl.LOCK_EX)
        with scratch.open("wb") as output:
            try:
                ended = subprocess.run(
                    [program, *task.arguments, "--workers", str(site.cpus)],
                    cwd=site.cwd if site.cwd.is_dir() else site.out,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    pass_fds=[lock.fileno()],
                    preexec_fn=_stop_with_parent(),
                    check=False,
                )
            except (FileNotFoundError, PermissionError) as error:
                raise ValueError(f"{os.uname().nodename} cannot run {program}: {error.strerror}") from None
            os.fsync(output.fileno())
        if ended.returncode != 0:
            message = ended.stderr.decode(errors="replace").strip()[-2000:] or f"exit status {ended.returncode}"
            raise (ValueError if ended.returncode == 2 else RuntimeError)(message)
        if task.captures:
            task.result.parent.mkdir(parents=True, exist_ok=True)
            scratch.replace(task.result)


def _stop_with_parent() -> Callable[[], object] | None:
    """Has Linux stop the program as Ctrl-C would, if its worker is killed."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
