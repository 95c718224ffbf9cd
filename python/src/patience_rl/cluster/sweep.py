"""Trains each combination of settings with each seed, and has ``patience compare`` judge them."""

import itertools
import json
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from patience_rl._program import run_program
from patience_rl.cluster.jobs import write_whole
from patience_rl.cluster.task import Task


class Sweep:
    def __init__(
        self, command: Sequence[str], out: Path, varied: Mapping[str, Sequence[str]], seeds: Sequence[int]
    ) -> None:
        self._command, self._out, self._seeds = command, out, list(dict.fromkeys(seeds))
        self._names = sorted(varied)
        combinations = itertools.product(*(dict.fromkeys(varied[name]) for name in self._names))
        self._settings = [dict(zip(self._names, values, strict=True)) for values in combinations]

    def tasks(self) -> list[Task]:
        return [self._task(settings, seed) for settings in self._settings for seed in self._seeds]

    def _task(self, settings: Mapping[str, str], seed: int) -> Task:
        label = "+".join(f"{quote(name, safe='')}={quote(value, safe=',')}" for name, value in settings.items())
        name = f"{label or 'default'}/seed-{seed}"
        folder = self._out / "runs" / name
        flags = [f"--{flag}={value}" for flag, value in {**settings, "seed": seed, "out": folder}.items()]
        return Task(name, (*self._command, *flags, "--resume", "--json"), folder / "result.json", captures=True)

    def _row(self, settings: Mapping[str, str]) -> dict[str, Any] | None:
        runs = []
        for seed in self._seeds:
            if (result := self._task(settings, seed).result).exists():
                # The last policy's figure: the best one's was picked on these very deals.
                runs.append({"seed": seed, "dir": str(result.parent), **json.loads(result.read_text())["last"]})
        if not (rates := [run["win_rate"] for run in runs]):
            return None
        spread = statistics.stdev(rates) if len(rates) > 1 else None
        figures = {"mean": statistics.fmean(rates), "sd": spread, "min": min(rates), "max": max(rates)}
        return {"settings": settings, **figures, "runs": runs}

    def report(self, as_json: bool) -> None:
        """Prints the comparison of the finished runs on validation deals, and saves it in sweep.json."""
        rows = sorted(filter(None, map(self._row, self._settings)), key=lambda row: -row["mean"])
        folders = [run["dir"] for row in rows for run in row["runs"]]
        comparison = json.loads(_compare(folders, "--json")) if rows else None
        sweep = {"format": "patience-sweep", "format_version": 1, "rows": rows, "comparison": comparison}
        text = json.dumps(sweep, indent=2) + "\n"
        write_whole(self._out / "sweep.json", text)
        if as_json or rows:
            print(text if as_json else _compare(folders), end="")


def _compare(folders: Sequence[str], *flags: str) -> str:
    return run_program("compare", "--split=validation", *flags, "--", *folders)
