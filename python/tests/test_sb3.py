import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from support import ALL_IDS, random_legal

pytestmark = pytest.mark.extras

METRO = "patience/Metro-v2"


@pytest.fixture(autouse=True)
def one_thread():
    import torch

    torch.set_num_threads(1)


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_the_checker_passes(env_id):
    from stable_baselines3.common.env_checker import check_env

    check_env(gym.make(env_id))
    check_env(gym.make(env_id, mask_in_observation=True))


@pytest.mark.parametrize("options", [{}, {"mask_in_observation": True}, {"max_episode_steps": 30}], ids=str)
def test_the_native_vector_equals_their_own_of_single_envs(options):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv
    from support import patience

    from patience_rl.sb3 import make_vec_env

    deals, rng, ends = patience("deal --game metro --episodes 30").splitlines(), np.random.default_rng(0), 0
    ours = make_vec_env(METRO, 3, deals=deals, **options)
    theirs = DummyVecEnv(
        [lambda i=i: Monitor(gym.make(METRO, deals=deals[i::3], start=0, **options)) for i in range(3)]
    )
    assert_equal(ours.reset(), theirs.reset())
    for _ in range(200):
        assert_array_equal(get_action_masks(ours), get_action_masks(theirs), strict=True)
        actions = random_legal(get_action_masks(ours), rng)
        (*got, infos), (*want, their_infos) = ours.step(actions), theirs.step(actions)
        assert_equal(got, want)
        for i in np.flatnonzero(got[2]):
            ends += 1
            for key in ("terminal_observation", "TimeLimit.truncated", "is_success"):
                assert_equal(infos[i][key], their_infos[i][key])
            assert [infos[i]["episode"][key] for key in "rl"] == [their_infos[i]["episode"][key] for key in "rl"]
    assert ends > 6


def test_a_stock_learner_learns_metro_and_can_be_saved(tmp_path):
    from stable_baselines3 import PPO
    from stable_baselines3.common.evaluation import evaluate_policy

    from patience_rl.sb3 import make_vec_env

    settings = {"n_steps": 64, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-3, "seed": 0}
    PPO("MlpPolicy", make_vec_env(METRO, 128), **settings).learn(100_000).save(tmp_path / "model")
    judged = make_vec_env(METRO, 100, split="validation", start=0)
    assert evaluate_policy(PPO.load(tmp_path / "model", judged), judged, 500)[0] > 0.5  # random play wins 26%


@pytest.mark.parametrize("observation", ["cells", "planes", "moves"])
def test_normalised_observations_are_stored_as_they_are(observation):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize

    from patience_rl.sb3 import make_vec_env

    envs = VecNormalize(make_vec_env(METRO, 4, observation=observation))
    stored = MaskablePPO("MlpPolicy", envs, n_steps=16, n_epochs=1).learn(64).rollout_buffer.observations
    assert stored.min() < 0 and (stored % 1 != 0).any()


def test_a_seed_chooses_the_deals():
    from patience_rl.sb3 import make_vec_env

    def deals(seed):
        envs = make_vec_env(METRO, 2, seed=seed, render_mode="rgb_array")
        envs.reset()
        assert envs.render().shape == (960, 640, 3)
        return envs.env_method("deal_numbers")

    assert deals(1) == deals(1) != deals(2)
