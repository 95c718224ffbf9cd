import re
import runpy
import sys

import pytest
from support import CHECKOUT, patience

pytestmark = pytest.mark.extras


@pytest.fixture
def run_example(monkeypatch, capsys):
    """Runs an example in this process, which has PyTorch loaded, and returns the win rates that it prints."""
    import torch

    def run(name, *arguments):
        torch.set_num_threads(1)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(CHECKOUT / "python/examples" / name), run_name="__main__")
        printed = capsys.readouterr().out
        return {agent: float(rate) for agent, rate in re.findall(r"^(\w+) +([\d.]+)%", printed, re.MULTILINE)}

    return run


def test_the_example_learns_metro(run_example):
    rates = run_example("masked_ppo.py", "--updates=14", "--episodes=500")
    assert rates["ppo"] > 50 and rates["random"] < 30


def test_the_offline_example_beats_its_data(run_example, tmp_path):
    for start, agent in enumerate(["random", "heuristic:epsilon=0.3"]):
        line = f"export --game metro --agent {agent} --start {start}000 --episodes 1000 --out"
        patience(line, tmp_path / str(start))
    rates = run_example("offline_cql.py", tmp_path / "0", tmp_path / "1", "--updates=150", "--episodes=500")
    assert rates["cql"] > rates["data"] + 10
