"""Gymnasium as other libraries use it."""

import json
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_array_equal
from support import CHECKOUT, IDS, patience, python, random_legal

from patience_rl import PatienceEnv, _games

METRO, DRAW3 = "patience/Metro-v1", "patience/KlondikeDraw3-v1"
KLONDIKE_DRAW = 416


@pytest.fixture(scope="module")
def deals_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("deals") / "deals.txt"
    path.write_text(patience("deal --game metro --episodes 200"))
    return path


def first_deals(env, seeds):
    return [env.reset(seed=seed) and env.unwrapped.deal() for seed in seeds]


@pytest.mark.parametrize("env_id", [METRO, DRAW3, "patience/KlondikeDraw3-v2"])
@pytest.mark.parametrize(
    "options",
    [
        {"observation": "planes"},
        {"mask_in_observation": True},
        {"mask_in_observation": ("obs", "mask"), "observation": "planes"},
        {"render_mode": "rgb_array"},
        {"split": "validation", "episodes": 5},
    ],
    ids=str,
)
def test_the_checker_passes_with_each_option(env_id, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*-v1 is out of date")
        check_env(gym.make(env_id, **options).unwrapped, skip_render_check="render_mode" not in options)


def test_forked_workers_play_after_the_parent_has_read_the_spaces(deals_file):
    printed = python(f"""
        import gymnasium
        print(gymnasium.make("patience_rl:{METRO}").action_space.n)
        envs = gymnasium.make_vec("{METRO}", 4, "async", {{"context": "fork"}}, deals={str(deals_file)!r})
        envs.reset(seed=0)
        envs.step([4] * 4)
        print(*envs.call("deal"), sep="\\n")
        envs.close()
    """)
    assert printed.splitlines() == ["5", *first_deals(gym.make(METRO, deals=deals_file), range(4))]


def test_the_seed_picks_among_listed_deals(deals_file):
    env = gym.make(METRO, deals=deals_file)
    picked = first_deals(env, range(8))
    assert len(set(picked)) > 5 and set(picked) < set(deals_file.read_text().splitlines())
    assert first_deals(env, range(8)) == picked


def test_episodes_repeat_a_fixed_set():
    env = gym.make(METRO, split="validation", start=0, episodes=5)
    for _ in range(3):
        assert {env.reset() and env.unwrapped.deal_number() for _ in range(5)} == set(range(5))
        env.reset()  # as an evaluation callback does after its last game


def test_the_native_vector_takes_a_time_limit_and_a_list_of_seeds():
    ours, theirs = (gym.make_vec(DRAW3, 2, mode, max_episode_steps=3) for mode in ("vector_entry_point", "sync"))
    assert_array_equal(ours.reset(seed=[1, 2])[0], theirs.reset(seed=[1, 2])[0])
    for _ in range(3):
        actions = ours.agent_actions("heuristic")
        (*got, info), (*want, their_info) = ours.step(actions), theirs.step(actions)
        for array, their_array in zip([*got, info["action_mask"]], [*want, their_info["action_mask"]], strict=True):
            assert_array_equal(array, their_array)
    assert got[3].all()
    with pytest.raises(ValueError, match="3 seeds"):
        ours.reset(seed=[1, 2, 3])


def test_a_truncated_game_keeps_its_mask():
    def after_three_draws(env, action):
        env.reset()
        return [env.step(action) for _ in range(3)][-1]

    options = {"actions": "atomic", "start": 0}
    *_, truncated, info = after_three_draws(gym.make(DRAW3, **options), KLONDIKE_DRAW)
    wanted = info["action_mask"]
    assert wanted.any() and not truncated
    *_, truncated, info = after_three_draws(gym.make(DRAW3, max_steps=3, **options), KLONDIKE_DRAW)
    assert truncated and (info["action_mask"] == wanted).all()
    envs = gym.make_vec(DRAW3, 1, max_steps=3, autoreset_mode="SameStep", mask_in_observation=True, **options)
    info = after_three_draws(envs, [KLONDIKE_DRAW])[4]
    assert_array_equal(info["final_info"]["action_mask"][0], wanted)
    assert_array_equal(info["final_obs"][0]["action_mask"], wanted)


@pytest.mark.parametrize("option", [True, ("obs", "mask")])
def test_the_mask_can_be_in_the_observation(option):
    cells, mask = ("observation", "action_mask") if option is True else option
    for make in (gym.make, lambda *arguments, **options: gym.make_vec(*arguments, 3, **options)):
        env = make(DRAW3, mask_in_observation=option)
        (observation, _), (plain, info) = env.reset(seed=1), make(DRAW3).reset(seed=1)
        assert observation in env.observation_space and observation.keys() == {cells, mask}
        assert_array_equal(observation[cells], plain, strict=True)
        assert_array_equal(observation[mask], info["action_mask"], strict=True)


def test_planes_say_what_the_cells_say():
    cells, planes = PatienceEnv("klondike-draw3"), PatienceEnv("klondike-draw3", observation="planes")
    plane = {field["name"]: field["offset"] // 52 for field in planes.game_spec["fields"]}
    cells.reset(seed=3), planes.reset(seed=3)
    over = False
    while not over:
        action = cells.agent_action("heuristic")
        (places, _, over, *_), (bits, *_) = cells.step(action), planes.step(action)
        assert bits in planes.observation_space and planes.observation_space.high.max() == 1
        for name, place in {"unseen": 0, "pile": 1, "foundation": 8}.items():
            assert_array_equal(bits[plane[name]], places[:52] == place)


@pytest.mark.parametrize("env_id", IDS)
def test_pictures_follow_the_table_and_show_no_hidden_card(env_id):
    env = gym.make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    assert (before.shape, before.dtype) == ((480, 640, 3), np.uint8)
    env.step(env.unwrapped.agent_action("heuristic"))
    assert (env.render() != before).any()
    assert_array_equal(env.unwrapped.resample(1).render(), env.render())
    envs = gym.make_vec(env_id, 2, render_mode="rgb_array")
    envs.reset(seed=[1, 0])
    assert_array_equal(envs.render()[1], before)


def test_an_unknown_keyword_is_a_type_error_in_pythons_words():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gym.make(METRO, frameskip=1)


def test_a_wrappers_options_are_taken_with_one_warning():
    for env in (gym.make(METRO), gym.make_vec(METRO, 2)):
        with pytest.warns(UserWarning, match="minari_autoseed") as caught:
            env.reset(options={"minari_autoseed": False})
            env.reset(options={"minari_autoseed": False})
        assert len(caught) == 1


def test_is_success_says_who_won():
    envs, successes = gym.make_vec(METRO, 50, start=0, autoreset_mode="SameStep"), 0
    envs.reset()
    for _ in range(100):
        _, rewards, *_, info = envs.step(envs.agent_actions("heuristic"))
        if "final_info" in info:
            assert_array_equal(info["final_info"]["is_success"], rewards == 1)
            successes += rewards.sum()
    assert successes > 10


def test_a_spec_with_a_path_goes_through_json(deals_file):
    env = gym.make(METRO, deals=deals_file, mask_in_observation=("obs", "mask"))
    text = env.spec.to_json()
    assert json.loads(text)["kwargs"]["deals"] == str(deals_file)
    assert first_deals(gym.make(EnvSpec.from_json(text)), [3]) == first_deals(env, [3])


def test_a_path_with_a_comma_is_one_value(tmp_path):
    pack = tmp_path / "lr=0.1,seed=2" / "pack.csv"
    pack.parent.mkdir()
    pack.write_text((CHECKOUT / "env/metro/pack.csv").read_text().replace("Bank", "Tank"))
    assert PatienceEnv("metro", pack=pack).game_spec["game"] != PatienceEnv("metro").game_spec["game"]


@pytest.mark.parametrize("game", ["metro", "klondike-draw3"])
def test_resampled_games_look_the_same_and_go_on_differently(game):
    def future(env):
        rng, seen, over = np.random.default_rng(0), b"", False
        while not over:
            observation, _, over, *_ = env.step(random_legal(env.action_masks(), rng))
            seen += observation.tobytes()
        return seen

    env = PatienceEnv(game)
    env.reset(seed=2)
    env.step(env.agent_action("heuristic"))
    before, twin = pickle.dumps(env), env.resample(1)
    assert twin.legal_moves() == env.legal_moves()
    assert future(env.resample(1)) == future(env.resample(1)) != future(env.resample(2))
    # Its cards differ from the true ones, so equal pickles show that a resample holds nothing of either.
    assert pickle.dumps(twin.resample(5)) == pickle.dumps(env.resample(5))
    assert pickle.dumps(env) == before
    with pytest.raises(ValueError, match="no deal"):
        twin.deal()


def test_a_game_without_rows_has_both_ids(monkeypatch):
    monkeypatch.setattr(_games, "_presets", lambda: [{"name": "mine", "id": "mine-v1", "options": []}])
    assert _games.gymnasium_ids()["patience/Mine-v2"] == {"game": "mine", "dtype": "float32"}
    assert [_games.with_observation("mine-v1", kind) for kind in _games.observation_kinds("mine-v1")] == ["mine-v1"]
