import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from numpy.testing import assert_array_equal
from support import ALL_IDS, patience, random_legal

from patience_rl import IllegalActionError, PatienceEnv, PatienceVectorEnv

N = 4


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("game", ["metro", "metro:observation=moves", "klondike-draw3:actions=atomic,max-steps=12"])
def test_equals_gymnasiums_own_vector_of_single_envs(game, mode):
    deals = patience(f"deal --game {game} --split test --episodes {5 * N}").splitlines()
    ours = PatienceVectorEnv(game, N, deals=deals, autoreset_mode=mode)
    theirs = SyncVectorEnv(
        [lambda i=i: PatienceEnv(game, deals=deals[i::N], start=0) for i in range(N)], autoreset_mode=mode
    )
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_array_equal(ours.reset()[0], theirs.reset()[0])
    rng, ends = np.random.default_rng(0), 0
    for _ in range(300):
        actions = random_legal(ours.action_masks(), rng)
        actions[rng.random(N) < 0.02] = 0
        (*got, info), (*want, their_info) = ours.step(actions), theirs.step(actions)
        for array, their_array in zip(got, want, strict=True):
            assert_array_equal(array, their_array)
        assert info.keys() == their_info.keys()
        assert_array_equal(info["action_mask"], their_info["action_mask"], strict=True)
        ended = got[2] | got[3]
        ends += ended.sum()
        if mode is AutoresetMode.SAME_STEP and ended.any():
            assert_array_equal(info["_final_obs"], their_info["_final_obs"])
            assert_array_equal(info["final_obs"][ended], np.stack(their_info["final_obs"][ended]))
            info, their_info = info["final_info"], their_info["final_info"]
        for key in ("won", "illegal_action"):
            assert_array_equal(info[key], their_info[key])
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_array_equal(*(envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)))
    assert ends > 15


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_make_vec_is_native_and_takes_wrappers(env_id):
    envs = gym.make_vec(env_id, N)
    assert isinstance(envs, PatienceVectorEnv)
    wrapped = RecordEpisodeStatistics(envs)
    observations, _ = wrapped.reset(seed=0)
    assert observations in envs.observation_space
    while not wrapped.length_queue:
        wrapped.step(envs.agent_actions("random"))
    assert min(wrapped.length_queue) > 0
    listed = DictInfoToList(envs)
    assert_array_equal(listed.reset()[1][1]["action_mask"], envs.action_masks()[1])


def test_workers_and_pickling_change_nothing_and_arrays_are_not_reused():
    def play(envs, steps):
        return tuple(envs.step(envs.agent_actions("random", seed=1)) for _ in range(steps))

    one, many = (PatienceVectorEnv("klondike-draw3", 600, workers=workers) for workers in (1, 2))
    for envs in (one, many):
        envs.reset(seed=2)
    first = play(one, 15)
    frozen = pickle.dumps(first)
    assert data_equivalence(first, play(many, 15), exact=True)
    restored = pickle.loads(pickle.dumps(many))
    assert data_equivalence(play(one, 15), play(restored, 15), exact=True)
    assert data_equivalence(first, pickle.loads(frozen), exact=True)


def test_features_of_a_batch_are_those_of_its_games():
    envs = PatienceVectorEnv("klondike-draw3", N, start=0)
    envs.reset()
    got = envs.features()
    inputs, shared = np.split(got.inputs, got.offsets[1:-1]), np.split(got.shared, got.shared_offsets[1:-1])
    for i in range(N):
        env = PatienceEnv("klondike-draw3", start=i)
        env.reset()
        want, own = env.features(), np.flatnonzero(got.games == i)
        assert_array_equal(got.actions[own], want.actions)
        np.testing.assert_equal([inputs[k] for k in own], np.split(want.inputs, want.offsets[1:-1]))
        assert_array_equal(shared[i], want.shared)


def test_bad_calls_raise_and_change_nothing():
    for count in (0, -1, 10**9):
        with pytest.raises(ValueError, match="games"):
            PatienceVectorEnv("metro", count)
    with pytest.raises(ValueError, match="NextStep"):
        PatienceVectorEnv("metro", autoreset_mode="sometimes")
    envs = PatienceVectorEnv("metro", N, illegal_action="raise")
    envs.reset()
    before = pickle.dumps(envs)
    for actions in (4, [4] * 3, [[4]] * N, [4.0] * N, [4, 4, 4, 5], [4, 4, 4, -1], None):
        with pytest.raises((ValueError, TypeError)):
            envs.step(actions)
    with pytest.raises(IllegalActionError, match="game 3"):
        envs.step([4, 4, 4, 0])
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options={"reset_mask": [True]})
    assert pickle.dumps(envs) == before
    envs.step(np.full(2 * N, 4, np.uint8)[::2])


def test_editing_what_was_returned_changes_nothing():
    envs = PatienceVectorEnv("metro", N, mask_in_observation=True)
    observations, info = envs.reset()
    for masks in (info["action_mask"], observations["action_mask"], envs.action_masks()):
        masks[:] = True
    assert envs.action_masks().tolist() == [[0, 0, 0, 0, 1]] * N


def test_a_fork_of_an_atomic_game_has_only_the_steps_that_are_left():
    env = PatienceEnv("klondike-draw3:actions=atomic,max-steps=20")
    env.reset(seed=1)
    for _ in range(15):
        env.step(env.agent_action("random"))
    fork, _ = env.fork(3, seed=0)
    assert [fork.step(fork.agent_actions("random"))[3].all() for _ in range(5)] == [False] * 4 + [True]
