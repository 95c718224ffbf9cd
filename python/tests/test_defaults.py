"""What a newcomer's first script relies on."""

import os
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import ALL_IDS, patience, random_legal

import patience_rl
from patience_rl import IllegalActionError
from patience_rl.datasets import Dataset

METRO, DRAW3 = "patience/Metro-v1", "patience/KlondikeDraw3-v1"


def first_legal(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize("name", ["Klondike", "KlondikeDraw1", "KlondikeDraw3", "VegasDraw1", "VegasDraw3", "Metro"])
def test_a_v2_action_is_a_row_and_none_is_illegal(name):
    rows, plain = gym.make(f"patience/{name}-v2").unwrapped, gym.make(f"patience/{name}-v1").unwrapped
    rows.action_space.seed(0)
    for seed in range(5):
        (observation, info), over = rows.reset(seed=seed), False
        plain.reset(seed=seed)
        while not over:
            legal, row = np.flatnonzero(plain.action_masks()), rows.action_space.sample()
            assert observation.dtype == np.float32 and observation in rows.observation_space
            assert np.flatnonzero(info["action_mask"]).tolist() == list(range(len(legal)))
            assert list(rows.legal_moves().values()) == list(plain.legal_moves().values())
            assert legal[rows.agent_action("heuristic")] == plain.agent_action("heuristic")
            assert rows.features().actions.tolist() == list(range(len(legal)))
            observation, reward, over, _, info = rows.step(row)
            assert (reward, over) == plain.step(legal[row % len(legal)])[1:3] and not info["illegal_action"]


@pytest.mark.parametrize("observation", ["cells", "planes", "moves"])
def test_a_v2_observation_can_be_rescaled(observation):
    env = gym.wrappers.RescaleObservation(gym.make("patience/KlondikeDraw3-v2", observation=observation), 0, 1)
    plain = gym.make(DRAW3, observation=observation)
    np.testing.assert_allclose(env.reset(seed=1)[0], plain.reset(seed=1)[0] / plain.observation_space.high, atol=1e-6)


def test_every_mask_can_be_negated_and_sampled(tmp_path):
    masks = []
    for env in (
        gym.make(DRAW3, mask_in_observation=True),
        gym.make_vec(DRAW3, 3, mask_in_observation=True),
        gym.make_vec(DRAW3, 3, "sync", mask_in_observation=True),
    ):
        observation, info = env.reset(seed=1)
        masks += [observation["action_mask"], info["action_mask"]]
        assert not np.any(env.step(env.action_space.sample(info["action_mask"]))[4]["illegal_action"])
    patience_rl.export(lambda _, m: masks.append(m) or m.argmax(axis=1), "klondike-draw3", tmp_path, episodes=2)
    masks += next(Dataset(tmp_path).batches(keys=["masks", "next_masks"])).values()
    for mask in masks:
        scores = np.zeros(mask.shape)
        scores[~mask] = -np.inf
        assert_array_equal(np.isfinite(scores), mask)
        assert mask.any(axis=-1).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize("env_id", [METRO, "patience/KlondikeDraw3-v2"])
def test_no_mask_is_empty(env_id, mode):
    envs, rng, ends = gym.make_vec(env_id, 8, autoreset_mode=mode), np.random.default_rng(0), 0
    info = envs.reset(seed=1)[1]
    for _ in range(100):
        *_, terminated, _, info = envs.step(random_legal(info["action_mask"], rng))
        assert info["action_mask"].any(axis=1).all() and info.get("final_info", info)["action_mask"].any(axis=1).all()
        ends += terminated.sum()
    assert ends >= 8


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_a_learner_that_ignores_the_mask_is_told(mode):
    def ignore_the_mask(env_id, **options):
        envs = gym.make_vec(env_id, 4, mode, **options)
        envs.reset(seed=0), envs.action_space.seed(0)
        for _ in range(300):
            envs.step(envs.action_space.sample())

    with pytest.raises(IllegalActionError, match=r"in a row.*-v2"):
        ignore_the_mask(DRAW3)
    ignore_the_mask(DRAW3, illegal_action="lose")


def test_a_rare_illegal_action_only_loses():
    env = gym.make(METRO).unwrapped
    for seed in range(120):
        env.reset(seed=seed)
        while not env.step(0 if seed % 40 else env.agent_action("random"))[2]:
            pass


def test_seeds_take_each_deal_of_a_fixed_set_once():
    def numbers(seeds, **options):
        env = gym.make(METRO, **options).unwrapped
        return [env.reset(seed=seed) and env.deal_number() for seed in seeds]

    deals = patience("deal --game metro --episodes 100").splitlines()
    assert numbers(range(100), episodes=100) == numbers(range(100, 200), deals=deals) == list(range(100))
    assert numbers([1, 2, 13, None], start=50, episodes=10) == [51, 52, 53, 54]
    assert numbers([1, 12], start=90, deals=deals) == [91, 92]
    assert len({numbers([None], deals=deals)[0] for _ in range(10)}) > 1
    with pytest.raises(ValueError, match="Leave start out"):
        numbers([1], start=0)


def test_the_native_vector_and_resets_options_begin_where_they_say():
    deals = patience("deal --game metro --episodes 100").splitlines()
    for options, seed in (({"deals": deals}, None), ({"start": 0}, 7), ({"start": 0, "episodes": 9}, 7)):
        envs, env = gym.make_vec(METRO, 3, **options), gym.make(METRO).unwrapped
        envs.reset(seed=seed), env.reset(seed=seed, options=options)
        assert (envs.deal_numbers().tolist(), env.deal_number()) == ([0, 1, 2], 0)


def test_a_seed_with_a_reset_mask_deals_only_the_chosen_games():
    ours, theirs = (gym.make_vec(METRO, 3, mode) for mode in ("vector_entry_point", "sync"))
    for envs in (ours, theirs):
        envs.reset(seed=[1, 2, 3])
        envs.step([4] * 3)
    chosen = np.array([True, False, True])
    got, want = (envs.reset(seed=[7, 8, 9], options={"reset_mask": chosen})[0] for envs in (ours, theirs))
    assert_array_equal(got, want)
    assert_array_equal(pickle.loads(pickle.dumps(ours)).reset()[0], ours.reset()[0])
    assert_array_equal(*(ours.reset(seed=5, options={"reset_mask": chosen})[0] for _ in range(2)))


@pytest.mark.parametrize("env_id", ALL_IDS[::7])
def test_reset_works_after_close(env_id):
    deals = patience(f"deal --game {gym.spec(env_id).kwargs['game']} --episodes 5").splitlines()
    for env in (gym.make(env_id), gym.make(env_id, deals=deals), gym.make_vec(env_id, 2)):
        first = env.reset(seed=1)[0]
        env.close()
        env.reset()
        env.close()
        assert_array_equal(env.reset(seed=1)[0], first)


def test_paths_mean_what_they_do_in_a_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    patience_rl.export(first_legal, "metro", "~/data", episodes=2)
    with pytest.raises(ValueError, match="not UTF-8"):
        patience_rl.export(first_legal, "metro", os.fsdecode(b"donn\xe9es"), episodes=2)
    assert os.listdir() == ["home"]


def test_features_default_to_the_set_that_training_uses():
    env = gym.make(DRAW3).unwrapped
    env.reset(seed=1)
    assert next(iter(env.feature_sets)) == "klondike-actions-v2"
    assert_array_equal(env.features().inputs, env.features("klondike-actions-v2").inputs)


def test_a_small_club_has_notches_that_a_spade_lacks():
    from patience_rl._picture import _suit_stencil

    def widths(suit):
        return (np.array(_suit_stencil(suit, 18)) > 127).sum(axis=1)[:11]

    assert (np.diff(widths("♠")) >= 0).all() and np.diff(widths("♣")).min() <= -2


@pytest.mark.extras  # the NumPy that wrote it
@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("testdata/*.pickle")), ids=lambda path: path.stem)
def test_a_released_pickle_goes_on(path):
    for env, seen, action, then in pickle.loads(path.read_bytes()):
        assert_array_equal(env.action_masks(), seen)
        assert env.action_space.sample(env.action_masks()) in env.action_space
        observation = env.step(action)[0]
        assert observation in env.observation_space
        np.testing.assert_equal(observation, then)
        env.reset()
