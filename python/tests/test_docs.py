"""Runs each section of the manual that has Python code, with the commands beside that code."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import CHECKOUT, patience


def sections():
    for page in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))):
        for section in page.read_text().split("\n## "):
            title = section.partition("\n")[0]
            if "```python" in section and page.name != "protocol.md":
                needs_extras = re.search(r"(from|import) (patience_rl.torch|patience_rl.sb3|torch|minari|gem)", section)
                yield pytest.param(section, id=title, marks=[pytest.mark.extras] if needs_extras else [])


@pytest.mark.parametrize("section", list(sections()))
def test_the_manuals_code_runs(section, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "sh":
            for line in code.splitlines():
                patience("", *shlex.split(line.removeprefix("patience ")))
        elif "serve(" in code:
            Path("agent.py").write_text(code)
        else:
            exec(code.replace("learn(1_000_000)", "learn(1)"), {})
            assert bool(capsys.readouterr().out) == ("print(" in code)
