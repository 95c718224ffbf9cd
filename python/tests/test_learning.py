import re
import subprocess
import sys

import gymnasium as gym
import pytest
from support import CHECKOUT, IDS

pytestmark = pytest.mark.extras


def test_the_example_learns_metro():
    command = [sys.executable, CHECKOUT / "python/examples/masked_ppo.py", "--updates", "8"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rates = {agent: float(rate) for agent, rate in re.findall(r"^(\w+) +([\d.]+)%", printed, re.MULTILINE)}
    assert rates["ppo"] > 55 and rates["random"] < 30


@pytest.mark.parametrize("env_id", IDS)
def test_stable_baselines_ppo_runs_unchanged(env_id):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_checker import check_env

    torch.set_num_threads(1)
    check_env(gym.make(env_id))
    model = PPO("MlpPolicy", gym.make(env_id), n_steps=256, n_epochs=2, seed=0).learn(512)
    assert model.num_timesteps == 512 and len(model.ep_info_buffer) > 0
