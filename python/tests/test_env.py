import copy
import json
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pyarrow.parquet as pq
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from support import ALL_IDS, CHECKOUT, IDS, patience, patience_json, random_legal

from patience_rl import IllegalActionError, PatienceEnv

DRAW = 4  # Metro's only legal first action


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_gymnasiums_checker_passes_without_a_warning(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*-v1 is out of date")
        check_env(gym.make(env_id).unwrapped)


@pytest.mark.parametrize(
    "game", [*IDS.values(), "klondike:actions=atomic,max-steps=40,reward=cards", "metro:view=open"]
)
def test_same_bytes_as_the_go_program(game, tmp_path):
    patience(f"export --game {game} --agent random --split test --start 3 --episodes 25 --features --out", tmp_path)
    episodes = iter(pq.read_table(tmp_path / "episodes").to_pylist())
    stored_set = json.loads(next(tmp_path.glob("manifest*")).read_text())["features"]
    env = PatienceEnv(game, split="test", start=3, illegal_action="raise")
    for row in pq.read_table(tmp_path / "steps").to_pylist():
        if row["step"] == 0:
            (observation, info), episode = env.reset(), next(episodes)
            assert (env.deal_number(), env.deal()) == (episode["episode"], episode["deal"])
            assert set(info) == {"action_mask", "won", "is_success", "illegal_action"}, (
                "a player reads info, so it names no deal"
            )
        assert observation.tobytes() == row["observation"]
        assert np.flatnonzero(info["action_mask"]).tolist() == row["legal_actions"]
        assert env.legal_moves()[row["action"]] == row["move"]
        features = env.features(stored_set)
        assert features.shared.tolist() == row["shared_features"]
        assert [own.tolist() for own in np.split(features.inputs, features.offsets[1:-1])] == row["action_features"]
        observation, reward, terminated, truncated, info = env.step(row["action"])
        assert (reward, terminated, truncated) == (np.float32(row["reward"]), row["terminated"], row["truncated"])
        if terminated or truncated:
            assert (observation.tobytes(), info["won"]) == (episode["final_observation"], episode["won"])
    assert next(episodes, None) is None


def test_options_are_keyword_arguments():
    env = gym.make("patience/KlondikeDraw3-v1", passes=3, return_=False, actions="atomic", max_steps=9).unwrapped
    wanted = patience_json("spec --game klondike-draw3:passes=3,return=no,actions=atomic,max-steps=9")
    assert env.game_spec["game"] == wanted["game"]
    assert env.feature_sets == {inputs["name"]: inputs["size"] for inputs in wanted["inputs"]}


def test_seeds_pick_far_apart_deals_and_a_start_overrides_them():
    env = PatienceEnv("metro")
    first, again, other = (env.reset(seed=seed) and env.deal_number() for seed in (1, 1, 2))
    assert first == again and abs(first - other) > 10**9
    env.reset()
    assert env.deal_number() == other + 1
    assert env.deal() == patience(f"deal --game metro --split train --episodes 1 --start {other + 1}").strip()
    env.reset(seed=1, options={"split": "test", "start": 5})
    assert env.deal_number() == 5


def test_chosen_deals(tmp_path):
    path = tmp_path / "deals.txt"
    path.write_text(patience("deal --game klondike --split test --episodes 2"))
    deals = path.read_text().splitlines()
    env = PatienceEnv("klondike", deals=path, start=0)
    assert [env.reset() and env.deal() for _ in range(3)] == [*deals, deals[0]]
    env = PatienceEnv("klondike", split="test", start=0)
    for chosen in (deals[1], 1):
        env.reset(options={"deal": chosen})
        assert env.deal() == deals[1]
        env.reset()
        assert env.deal() == deals[0]


def test_illegal_actions():
    def first_step(rule, action):
        env = PatienceEnv("metro", start=0, illegal_action=rule)
        return env.reset()[0], *env.step(action)

    before, after, reward, terminated, _, info = first_step("lose", 0)
    assert (reward, terminated, info["illegal_action"], info["won"]) == (0, True, True, False)
    before, after, _, terminated, _, info = first_step("ignore", 0)
    assert (after == before).all() and info["illegal_action"] and not terminated
    _, after, *_, info = first_step("replace", 0)
    assert (after == first_step("raise", DRAW)[1]).all() and info["illegal_action"]
    with pytest.raises(IllegalActionError, match=r"legal ones are \[4\]"):
        first_step("raise", 0)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_go_on_alike_and_apart(duplicate, tmp_path):
    pack = tmp_path / "pack.csv"
    pack.write_text((CHECKOUT / "env/metro/pack.csv").read_text().replace("Bank", "Tank"))
    env = PatienceEnv("metro", pack=pack)
    pack.unlink()
    duplicate(env).reset()
    env.reset(seed=4)
    env.step(DRAW)
    twin = duplicate(env)

    def play(env):
        rng, seen = np.random.default_rng(0), []
        for _ in range(150):
            seen.append(env.step(random_legal(env.action_masks(), rng)))
            if seen[-1][2]:
                seen.append(env.reset())
        return tuple(seen)

    played = play(env)
    env.close()
    assert data_equivalence(played, play(twin), exact=True)


def test_text_shows_only_what_the_player_knows():
    env = PatienceEnv("klondike", start=0, render_mode="ansi")
    env.reset()
    text, cards = env.render(), env.deal().split()
    assert [card for card in cards if card in text] == [cards[i] for i in (0, 2, 5, 9, 14, 20, 27)]
    assert f"\n3: ?? ?? {cards[5]}\n" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "spider"}, "unknown game"),
        ({"colour": "red"}, "no option"),
        ({"play": "never"}, "forced, optional"),
        ({"illegal_action": "shrug"}, "ignore, lose, raise, replace"),
        ({"split": "dev"}, "train, validation, test"),
        ({"split": "test", "deals": []}, "one of them"),
        ({"deals": []}, "0 deals"),
        ({"dtype": "float64"}, "float32"),
        ({"game": "klondike", "max_steps": 200}, "max_episode_steps"),
        ({"deals": ["1 2 3"]}, "3 cards"),
        ({"deals": "absent.txt"}, "absent.txt"),
        ({"start": -1}, "start is -1"),
        ({"render_mode": "film"}, "ansi"),
        ({"mask_in_observation": "mask"}, "two keys"),
        ({"episodes": 0}, "1 or more"),
        ({"deal_order": "rows"}, "give deals too"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        PatienceEnv(**{"game": "metro", **options}).reset()


def test_bad_calls_raise_and_leave_the_game_playable():
    env = PatienceEnv("metro")
    with pytest.raises(gym.error.ResetNeeded):
        env.step(DRAW)
    env.reset()
    for action in (-1, 5, 2**16 + DRAW, 2**63 + DRAW, 2**80, 4.0, "4", None, [4]):
        with pytest.raises((ValueError, TypeError)):
            env.step(action)
    for call in (lambda: env.agent_action("oracle"), lambda: env.features("x")):
        with pytest.raises(ValueError):
            call()
    assert not env.step(DRAW)[4]["illegal_action"]
    env.reset()
    env.step(0)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(DRAW)
    env.close()
    env.close()
    with pytest.raises(gym.error.ResetNeeded):
        env.step(DRAW)
