import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_equal
from support import ALL_IDS, patience, random_legal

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


def without_times(infos):
    for info in infos:
        info.get("episode", {}).pop("t", None)
    return infos


class Pair:
    """Makes each call on our vector and on theirs, and wants the same answers."""

    def __init__(self, ours, theirs):
        self.both, self.rng, self.ends = (ours, theirs), np.random.default_rng(0), 0

    def call(self, name, *arguments, **keywords):
        got, want = (getattr(envs, name)(*arguments, **keywords) for envs in self.both)
        if name == "step":
            got, want = ((*each[:3], without_times(each[3])) for each in (got, want))
        assert_equal(got, want)
        assert_equal(*(envs.reset_infos for envs in self.both))
        return got

    def play(self, steps=60):
        for _ in range(steps):
            masks = np.stack(self.call("env_method", "action_masks"))
            self.ends += self.call("step", random_legal(masks, self.rng))[2].sum()


def seeded_pair(env_id=METRO, **options):
    from stable_baselines3.common import env_util

    from patience_rl.sb3 import make_vec_env

    theirs = env_util.make_vec_env(lambda: gym.make(env_id, **options), 3, seed=5)
    return Pair(make_vec_env(env_id, 3, seed=5, **options), theirs)


OPTIONS = [
    {},
    {"mask_in_observation": True},
    {"max_episode_steps": 30},
    {"critic_observation": True, "mask_in_observation": True},
    {"env_id": "patience/Klondike-v1", "reward": "cards", "critic_observation": True, "max_episode_steps": 25},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_every_call_equals_that_of_their_own_vector_of_single_envs(options):
    pair = seeded_pair(**options)
    pair.call("reset")
    pair.play()
    for name in ("legal_moves", "deal", "deal_number", "features"):
        pair.call("env_method", name, indices=[2, 0])
    pair.call("env_method", "agent_action", "heuristic", indices=-1)
    pair.call("env_method", "reset", indices=1)
    pair.play(10)
    pair.call("env_method", "reset", seed=3, options={"split": "validation"})
    pair.call("seed", 8)
    pair.call("set_options", {"split": "train"})
    pair.call("reset")
    pair.play(20)
    assert pair.both[0]._singles is None
    pair.call("env_method", "reset", options={"start": 40}, indices=[1])
    pair.play()
    pair.call("set_options", [{"start": 10}, {}, {"deal": 7}])
    pair.call("seed", 9)
    pair.call("reset")
    pair.play(20)
    assert pair.ends >= 6


def test_attributes_and_pictures_are_as_in_their_own_vector():
    from stable_baselines3.common.monitor import Monitor

    pair = seeded_pair(render_mode="rgb_array")
    for name in ("observation_space", "action_space", "render_mode", "game_spec"):
        pair.call("get_attr", name)
    pair.call("set_attr", "level", 2, indices=[0, 2])
    pair.call("get_attr", "level", indices=2)
    assert [pair.call("has_attr", name) for name in ("level", "action_masks", "legal_moves")] == [False, True, True]
    assert pair.call("env_is_wrapped", Monitor) == [True] * 3
    pair.call("env_is_wrapped", gym.wrappers.ClipReward, 1)
    pair.call("reset")
    pair.play(5)
    pair.call("get_images")
    for envs in pair.both:
        with pytest.raises(AttributeError):
            envs.env_method("no_such_method")


def test_each_game_has_its_own_options_from_the_first_reset():
    pair, positions = seeded_pair(), patience("positions --game metro --episodes 3").strip().split("\n\n")
    pair.call("set_options", [{"position": text} for text in positions])
    pair.call("reset")
    pair.play(5)
    assert pair.both[0].env_method("deal_numbers") == pair.both[1].env_method("deal_number")


def test_the_games_share_out_a_list_even_once_they_are_apart():
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    from patience_rl.sb3 import make_vec_env

    deals = patience("deal --game metro --episodes 30").splitlines()
    theirs = DummyVecEnv([lambda i=i: Monitor(gym.make(METRO, deals=deals[i::3], start=0)) for i in range(3)])
    pair = Pair(make_vec_env(METRO, 3, deals=deals), theirs)
    pair.call("reset")
    pair.play()
    pair.call("env_method", "set_wrapper_attr", "level", 2)
    pair.play()
    assert pair.call("get_attr", "level") == [2] * 3
    with pytest.raises(ValueError, match="after the next step"):
        make_vec_env(METRO, 3, copy=False)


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
    envs = make_vec_env(METRO, 2, seed=1)
    envs.reset()
    envs.env_method("reset", options={"split": "train"})
    assert not set(envs.env_method("deal_numbers")) & set(deals(1))
