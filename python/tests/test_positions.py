import pickle
import re
import runpy
import sys

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import CHECKOUT, joined, patience, patience_json, random_legal

import patience_rl
from patience_rl import PatienceEnv, PatienceVectorEnv
from patience_rl.datasets import Dataset

GAMES = ["metro", "klondike", "klondike-draw3"]


def midway(game, seed=2, **options):
    env = PatienceEnv(game, render_mode="ansi", **options)
    observation, _ = env.reset(seed=seed)
    for _ in range(3):
        observation, *_ = env.step(env.agent_action("heuristic"))
    return env, observation


def futures(envs, steps=12):
    """Returns what each game shows as the heuristic plays on."""
    seen = [envs.step(envs.agent_actions("heuristic"))[0] for _ in range(steps)]
    return [np.stack(seen)[:, game].tobytes() for game in range(envs.num_envs)]


@pytest.mark.parametrize("game", GAMES)
def test_a_render_is_a_position_whose_unknown_cards_follow_the_seed(game, tmp_path):
    env, observation = midway(game)
    (path := tmp_path / "p.txt").write_text(text := env.render())
    assert_array_equal(env.reset(seed=5, options={"position": text})[0], observation)
    assert env.deal() + "\n" == patience(f"deal --game {game} --seed 5 --positions", path)
    for positions in ([text], text, path):
        listed = PatienceEnv(game, positions=positions)
        assert_array_equal(listed.reset(seed=5)[0], observation)
        assert listed.deal() == env.deal()
    copied = pickle.loads(pickle.dumps(listed))
    assert_array_equal(listed.reset()[0], copied.reset()[0])
    assert copied.deal() == listed.deal() != env.deal()
    envs = PatienceVectorEnv(game, 8)
    assert (envs.reset(seed=5, options={"position": text})[0] == observation).all()
    assert len(set(futures(envs))) == 8


def test_a_bad_position_names_its_line():
    text = midway("metro")[0].render()
    with pytest.raises(ValueError, match='position 1 line 1: "Nowhere'):
        PatienceEnv("metro", positions=[text, text.replace("1: ", "1: Nowhere ")]).reset()
    with pytest.raises(ValueError, match="split and positions both"):
        PatienceEnv("metro", positions=[text], split="test")


def test_policies_are_evaluated_and_exported_from_positions(tmp_path):
    def first_legal(observations, masks):
        return masks.argmax(axis=1)

    (path := tmp_path / "p.txt").write_text("\n".join(midway("metro", seed)[0].render() for seed in range(30)))
    ours = patience_rl.evaluate(first_legal, "metro", positions=path, seed=3)
    theirs = patience_json("eval --game metro --agent heuristic --seed 3 --positions", path)
    assert ours["agents"][1] == theirs["agents"][0] and ours["episodes"] == 30
    patience_rl.export(first_legal, "metro", tmp_path / "data", positions=path)
    patience("verify", tmp_path / "data")
    steps = joined(Dataset(tmp_path / "data").batches(4096, keys=["observations", "next_observations"]))
    assert_array_equal(steps["observations"][0], midway("metro", 0)[1])


@pytest.mark.parametrize("game", GAMES)
def test_forks_depend_on_the_view_and_the_seed_alone(game):
    env, observation = midway(game, observation="moves", dtype="float32")
    before = pickle.dumps(env)
    fork, (observations, info) = env.fork(8, seed=1)
    assert (observations == observation).all() and (info["action_mask"] == env.action_masks()).all()
    assert observations in fork.observation_space and set(fork.render()) == {env.render()}
    assert (fork.deal_numbers() == -1).all() and pickle.dumps(env) == before
    of_a_vector, _ = fork.fork(8, seed=1, games=[5, 2])
    seen = futures(fork)
    assert len(set(seen)) == 8 and futures(of_a_vector) == 2 * seen
    assert futures(env.resample(7).fork(8, seed=1)[0]) == seen != futures(env.fork(8, seed=2)[0])


def test_games_are_copied_resampled_and_stepped_by_choice():
    def dealt():
        envs = PatienceVectorEnv("metro", 4, start=0)
        return envs, envs.reset()[0]

    (envs, first), seen = dealt(), futures(dealt()[0])
    assert_array_equal(envs.copy_games([1, 0, 0], [0, 1, 2])[0], first[[1, 0, 0, 3]])
    assert_array_equal(envs.resample_games([2], seed=1)[0], first[[1, 0, 0, 3]])
    assert envs.deal_numbers().tolist() == [-1, -1, -1, 3]
    after = futures(pickle.loads(pickle.dumps(envs)))
    assert [after[0], after[1], after[3]] == [seen[1], seen[0], seen[3]] and after[2] not in seen
    envs.reset()
    assert envs.deal_numbers().tolist() == [4, 5, 6, 7]

    (envs, first), drawn = dealt(), dealt()[0].step([4] * 4)[0]
    assert_array_equal(envs.step([4, 4], games=[3, 1])[0], [first[0], drawn[1], first[2], drawn[3]])
    assert_array_equal(envs.step([4, 4], games=np.array([True, False, True, False]))[0], drawn)
    for games, message in (([4], "want 0 to 3"), ([-1], "want 0 to 3"), ([1, 1], "twice"), ([True], "a bool for each")):
        with pytest.raises(ValueError, match=message):
            envs.step([0] * len(games), games=games)


@pytest.mark.parametrize("env_id", ["patience/Metro-v2", "patience/Klondike-v2", "patience/KlondikeDraw3-v1"])
@pytest.mark.parametrize("observation", ["moves", "planes"])
def test_a_critic_sees_what_the_open_view_would(env_id, observation):
    envs = gym.make_vec(env_id, 6, start=0, critic_observation=True, observation=observation)
    shown = gym.make_vec(env_id, 6, start=0, view="open", observation=observation.replace("moves", "cells"))
    (_, info), (want, shown_info), rng = envs.reset(), shown.reset(), np.random.default_rng(0)
    single = gym.make(env_id, start=0, critic_observation=True, observation=observation).reset()[1]
    assert_array_equal(single["critic_observation"], want[0], strict=True)
    assert envs.critic_observation_space == shown.single_observation_space
    for _ in range(100):
        assert_array_equal(info["critic_observation"], want, strict=True)
        actions = random_legal(shown_info["action_mask"], rng)
        rows = shown_info["action_mask"].cumsum(axis=1)[range(6), actions] - 1
        *_, info = envs.step(actions if observation == "planes" else np.minimum(rows, info["action_mask"].shape[1] - 1))
        want, *_, shown_info = shown.step(actions)


def test_the_example_planner_beats_its_policy(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["planner", "--game=metro", "--policy=random", "--episodes=60", "--samples=8"])
    runpy.run_path(str(CHECKOUT / "python/examples/rollout_planner.py"), run_name="__main__")
    planner, alone, p = re.findall(r"planner +([\d.]+)%.*random +([\d.]+)%.*p = (.*)", capsys.readouterr().out, re.S)[0]
    assert float(planner) > float(alone) and float(p) < 0.01
