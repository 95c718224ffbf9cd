import re

import pytest
from support import CHECKOUT, patience

PAGE = (CHECKOUT / "docs/python.md").read_text()


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=lambda code: str(len(code)))
def test_the_manuals_code_runs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^patience (.*)", PAGE, re.MULTILINE):
        patience(command)
    exec(code, {})
    assert bool(capsys.readouterr().out) == ("print(" in code)
