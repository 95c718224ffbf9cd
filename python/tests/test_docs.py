"""Runs each section of the manual that has Python code, with the commands beside that code."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import CHECKOUT, patience

# conda-forge does not have these recipes' libraries.
RUN_BY_HAND = ("MaskablePPO", "TorchRL", "Minari")


def sections():
    for page in ("python.md", "recipes.md"):
        for section in (CHECKOUT / "docs" / page).read_text().split("\n## "):
            title = section.partition("\n")[0]
            if "```python" in section and title not in RUN_BY_HAND:
                needs_extras = re.search(r"from (patience_rl.torch|stable_baselines3)", section)
                yield pytest.param(section, id=title, marks=[pytest.mark.extras] if needs_extras else [])


@pytest.mark.parametrize("section", list(sections()))
def test_the_manuals_code_runs(section, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "sh":
            for line in code.splitlines():
                patience("", *shlex.split(line.removeprefix("patience ")))
        elif "serve(" in code:
            Path("agent.py").write_text(code)
        else:
            exec(code, {})
            assert bool(capsys.readouterr().out) == ("print(" in code)
