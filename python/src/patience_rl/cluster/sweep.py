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
        comparison = None
        if rows:
            folders = [run["dir"] for row in rows for run in row["runs"]]
            comparison = json.loads(run_program("compare", "--split=validation", "--json", "--", *folders))
        sweep = {"format": "patience-sweep", "format_version": 1, "rows": rows, "comparison": comparison}
        text = json.dumps(sweep, indent=2) + "\n"
        write_whole(self._out / "sweep.json", text)
        print(text if as_json else _describe(comparison), end="")


def _describe(comparison: Mapping[str, Any] | None) -> str:
    if comparison is None:
        return ""

    def interval(figure: Mapping[str, Any]) -> str:
        return "cannot tell" if figure["ci95"] is None else "{:.2%} to {:.2%}".format(*figure["ci95"])

    settings = [["SETTING", "DIFFERS IN", "SEEDS", "WIN RATE", "95% INTERVAL"]]
    for i, setting in enumerate(comparison["settings"], 1):
        differs = " ".join(f"{name}={json.dumps(value)}" for name, value in setting["differs"].items())
        settings.append(
            [str(i), differs or "-", str(setting["seeds"]), f"{setting['win_rate']:.2%}", interval(setting)]
        )
    pairs = [["A", "B", "A - B", "95% INTERVAL"]]
    pairs += [[str(p["a"] + 1), str(p["b"] + 1), f"{p['difference']:.2%}", interval(p)] for p in comparison["pairs"]]
    heading = f"{comparison['episodes']} validation deals; intervals are over seeds and deals\n"
    return "\n".join([heading, *(_table(rows) for rows in (settings, pairs) if len(rows) > 1)])


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, cells, widths)).rstrip() + "\n" for cells in rows)
