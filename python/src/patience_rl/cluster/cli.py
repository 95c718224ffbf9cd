"""The patience-ray command."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from patience_rl.cluster import jobs
from patience_rl.cluster.schedule import run_all
from patience_rl.cluster.sweep import Sweep
from patience_rl.cluster.task import Site, Task

_EXAMPLES = {
    "export": "--shards 8 --out data/klondike --game klondike --agent heuristic --episodes 100000",
    "eval": "--shards 8 --out evals/metro --game metro --agent advice --agent heuristic --episodes 100000",
    "solve": "--shards 8 --out solved/metro --game metro --episodes 10000",
    "sweep": "--out sweeps/rate --seeds 1 2 3 --vary learning-rate 0.001 0.004 --game metro --steps 1M",
}
# Flags of the program that the driver sets itself, or that shards would fight over.
_RESERVED = {"shard", "workers", "resume", "force", "trace", "differences", "out", "json"}


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "patience-ray",
        description="Runs patience on a Ray cluster. The same call again does only what is missing.",
        epilog=f"Example: patience-ray eval {_EXAMPLES['eval']}",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, example in _EXAMPLES.items():
        target = "train" if name == "sweep" else name
        command = commands.add_parser(
            name,
            help=f"run patience {target} in many tasks",
            description=f"Other flags go to patience {target}.",
            epilog=f"Example:\n  patience-ray {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        add = command.add_argument
        add("--out", required=True, type=Path, metavar="DIR", help="a folder that every node mounts at this path")
        if name == "sweep":
            add("--seeds", nargs="+", required=True, type=_whole_number(0, 2**63 - 1), metavar="SEED")
            add("--vary", nargs="+", action="append", default=[], metavar=("FLAG", "VALUE"), help="try each value")
            add("--algorithm", choices=["ppo", "bc"], default="ppo")
        else:
            add("--shards", required=True, type=_whole_number(1, 20_000), metavar="N", help="tasks, each some minutes")
        add("--address", help="a running cluster's HOST:PORT, or auto; the default starts a Ray on this machine")
        add("--cpus-per-task", type=_whole_number(1, 1024), default=1, metavar="N", help="default: 1")
        add("--gpus-per-task", type=_whole_number(0, 1), default=0, metavar="N", help="default: 0")
        add("--retries", type=_whole_number(0, 1000), default=3, metavar="N", help="for each task; default: 3")
        add("--program", metavar="PATH", help="the patience that tasks run; the default, the package's, cannot train")
        add("--json", action="store_true", help="print JSON instead of a table")
    return parser


def _check_flags(args: argparse.Namespace, flags: Sequence[str]) -> None:
    given = [flag.lstrip("-").partition("=")[0] for flag in flags if flag.startswith("-")]
    reserved = _RESERVED | ({"seed"} if args.command == "sweep" else set())
    for name, *values in getattr(args, "vary", []):
        if not values or name in given:
            raise ValueError(f"--vary {name} needs one or more values, and no other --{name} or --vary {name}")
        given.append(name)
    if clash := reserved.intersection(given):
        raise ValueError(f"--{min(clash)} cannot be passed on to the tasks; see patience-ray {args.command} --help")


def _do_missing(args: argparse.Namespace, tasks: Sequence[Task], out: Path) -> bool:
    """Reports whether every task is now finished."""
    missing = [task for task in tasks if not jobs.is_finished(task)]
    print(f"{len(missing)} of {len(tasks)} tasks to run", file=sys.stderr)
    if not missing:
        return True
    program = os.path.abspath(args.program) if os.sep in (args.program or "") else args.program
    site = Site(out, Path.cwd(), program, args.cpus_per_task, args.gpus_per_task, args.retries, args.address)
    # Ray prints its notices, such as of a worker's death, where the results belong.
    with contextlib.redirect_stdout(sys.stderr):
        failures = run_all(missing, site)
    for name, cause in failures.items():
        print(f"patience-ray: {name}: {cause}", file=sys.stderr)
    if failures:
        print(f"patience-ray: {len(failures)} tasks failed; the same call tries them again", file=sys.stderr)
    return not failures


def _run(args: argparse.Namespace, flags: list[str]) -> int:
    _check_flags(args, flags)
    out = args.out.absolute()
    if args.command == "sweep":
        # Seeds and values are no part of the record, so that a later call can add some.
        command = ["train", args.algorithm, *flags]
        jobs.claim(out, {"command": command})
        sweep = Sweep(command, out, {name: values for name, *values in args.vary}, args.seeds)
        finished = _do_missing(args, sweep.tasks(), out)
        sweep.report(args.json)
        return 0 if finished else 1
    jobs.claim(out, {"command": [args.command, *flags], "shards": args.shards})
    tasks = jobs.shard_tasks(args.command, flags, out, args.shards)
    if earlier := next(filter(jobs.is_finished, tasks), None):
        jobs.confirm(earlier)
    return jobs.merge(args.command, tasks, out, args.json) if _do_missing(args, tasks, out) else 1


def main() -> None:
    try:
        sys.exit(_run(*_parser().parse_known_args()))
    except KeyboardInterrupt:
        print("patience-ray: interrupted; the same call continues", file=sys.stderr)
        sys.exit(130)
    except (ValueError, OSError) as error:
        print(f"patience-ray: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, OSError) else 2)
