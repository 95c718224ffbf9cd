import re
import runpy
import sys

import gymnasium as gym
import pytest
from support import CHECKOUT, IDS, patience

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
        line = f"export --game metro:observation=planes --agent {agent} --start {start}000 --episodes 1000 --out"
        patience(line, tmp_path / str(start))
    rates = run_example("offline_cql.py", tmp_path / "0", tmp_path / "1", "--updates=150", "--episodes=500")
    assert rates["cql"] > rates["data"] + 10


@pytest.mark.parametrize("env_id", IDS)
def test_stable_baselines_ppo_runs_unchanged(env_id):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_checker import check_env
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    check_env(gym.make(env_id))
    for env in (env_id, make_vec_env(env_id)):
        model = PPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
        assert model.num_timesteps == 64 and len(model.ep_success_buffer) > 0
