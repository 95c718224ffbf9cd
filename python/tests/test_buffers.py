import copy
import pickle
import re
import runpy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from numpy.testing import assert_array_equal
from support import CHECKOUT

from patience_rl import PatienceVectorEnv

N = 600


def make(game="metro", **options):
    options = {"dtype": "float32", "autoreset_mode": "SameStep", "illegal_action": "replace", **options}
    envs = PatienceVectorEnv(game, N, **options)
    envs.reset(seed=1)
    return envs


def actions(envs, step):
    return np.random.default_rng(step).integers(envs.single_action_space.n, size=N)


@pytest.mark.parametrize("observation", ["cells", "planes", "moves"])
@pytest.mark.parametrize("game", ["metro", "klondike-draw3"])
def test_floats_are_the_bytes_scaled_as_the_spec_says(game, observation):
    floats, cells = (make(game, observation=observation, dtype=dtype) for dtype in ("float32", "uint8"))
    fields = floats.game_spec["fields"]
    zero, scale = (
        np.repeat([field.get(key, default) for field in fields], [field["length"] for field in fields])
        for key, default in (("zero", 0), ("scale", 1))
    )
    for step in range(45):
        (got, *_, info), (want, *_, their_info) = (envs.step(actions(envs, step)) for envs in (floats, cells))
        assert_array_equal(got.reshape(N, -1), (want.reshape(N, -1) - zero) * scale)
    assert_array_equal(info["final_obs"].reshape(N, -1), (their_info["final_obs"].reshape(N, -1) - zero) * scale)
    assert their_info["final_obs"].reshape(N, -1).any(1).tolist() == info["_final_obs"].tolist()


def test_no_part_of_what_was_handed_out_changes():
    envs, kept = make(max_episode_steps=7), []
    for step in range(40):
        observations, *_, info = envs.step(actions(envs, step))
        parts = [observations[3:5], memoryview(info["action_mask"]), info.get("final_obs", observations).T[1]]
        parts.append(info.get("final_info", info)["action_mask"][::2])
        if step % 5 < len(parts):
            kept.append((parts[step % 5], np.array(parts[step % 5])))
    for part, as_it_was in kept:
        assert_array_equal(part, as_it_was)


def test_memory_that_was_let_go_is_used_again():
    envs = make()
    addresses = {envs.step(actions(envs, step))[0].ctypes.data for step in range(20)}
    assert len(addresses) == 2


def test_without_copy_the_next_call_overwrites_the_same_numbers():
    fresh, reused = (make(max_episode_steps=7, copy=copies) for copies in (True, False))
    first = None
    for step in range(30):
        got = reused.step(actions(reused, step))
        assert data_equivalence(got, fresh.step(actions(fresh, step)), exact=True)
        first = first or got
    assert data_equivalence(first[:4], got[:4], exact=True)
    assert np.shares_memory(first[4]["action_mask"], got[4]["action_mask"])
    for twin in (copy.deepcopy(reused), pickle.loads(pickle.dumps(reused))):
        assert not np.shares_memory(twin.step(actions(twin, 0))[0], got[0])


def test_steps_are_written_into_the_callers_arrays():
    envs, plain = make(), make()
    rollout = np.zeros((3, *envs.observation_space.shape), np.float32)
    masks, rewards = np.zeros((N, 5), bool), np.ones(N, np.float32)
    envs.write_into(masks=masks, rewards=rewards)
    want = []
    for step, row in enumerate(rollout):
        envs.write_into(observations=row)
        assert np.shares_memory(envs.step(actions(envs, step))[0], row)
        want.append(plain.step(actions(plain, step)))
    assert_array_equal(rollout, [each[0] for each in want])
    assert_array_equal(masks, want[-1][4]["action_mask"])
    assert_array_equal(rewards, want[-1][1])


def test_arrays_that_do_not_fit_are_refused():
    envs, frozen = make(), np.zeros(N, np.float32)
    frozen.flags.writeable = False
    for rewards in (np.zeros(N), np.zeros(N - 1, np.float32), np.zeros(2 * N, np.float32)[::2], frozen):
        with pytest.raises(ValueError, match="rewards is"):
            envs.write_into(rewards=rewards)
    with pytest.raises(TypeError, match="observations, masks"):
        envs.write_into(obs=frozen)


@pytest.mark.parametrize("mode", ["NextStep", "Disabled"])
def test_action_masks_are_those_of_the_last_step(mode):
    envs = make("klondike", autoreset_mode=mode, max_episode_steps=30)
    for step in range(32):
        assert_array_equal(envs.step(actions(envs, step))[4]["action_mask"], envs.action_masks())


def test_the_speeds_are_measured(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["vector_speed.py", "patience/Metro-v2", "--games", "8", "--seconds", "0.001"])
    runpy.run_path(str(CHECKOUT / "python/examples/vector_speed.py"), run_name="__main__")
    assert len(re.findall(r"\d\.\d\dM", capsys.readouterr().out)) == 9
