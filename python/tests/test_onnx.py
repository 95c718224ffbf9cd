import os
import subprocess

import gymnasium as gym
import numpy as np
import pyarrow.parquet as pq
import pytest
from support import patience, patience_json, python

from patience_rl import evaluate, export_onnx, program

pytestmark = pytest.mark.extras
torch = pytest.importorskip("torch")
from sb3_contrib import MaskablePPO  # noqa: E402
from stable_baselines3 import A2C, DQN, PPO  # noqa: E402
from stable_baselines3.common.vec_env import VecNormalize  # noqa: E402

from patience_rl.sb3 import make_vec_env  # noqa: E402
from patience_rl.torch import CardNet  # noqa: E402

KLONDIKE, METRO = "patience/KlondikeDraw3-v2", "patience/Metro-v2"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def assert_same_games(policy, game, **options):
    evaluate(policy, game, ["model.onnx"], episodes=60, out="games", **options)
    games = pq.read_table("games/games.parquet").sort_by("episode").to_pylist()
    in_python, from_file = (
        [(game["steps"], game["cards_placed"]) for game in games if game["agent"] == agent]
        for agent in ("python", "model.onnx")
    )
    assert len(set(in_python)) > 10
    assert in_python == from_file


def test_a_module_plays_the_same_games_from_its_file():
    net = CardNet("klondike-draw3", width=8, layers=1)
    export_onnx(net, "klondike-draw3", "model.onnx")
    assert net.training
    assert_same_games(lambda planes, masks: net(planes, masks)[0].argmax(1), KLONDIKE, observation="planes")
    with open("model.onnx", "rb") as file:
        assert b".py" not in file.read()

    # With no runtime in the cache, the library must find that of the extra.
    bare = {key: value for key, value in os.environ.items() if key != "PATIENCE_ONNXRUNTIME"}
    ask = "import patience_rl; e = patience_rl.PatienceEnv('klondike-draw3'); e.reset(); e.agent_action('model.onnx')"
    python(ask, env=bare | {"XDG_CACHE_HOME": os.getcwd()})

    patience("export --game klondike-draw3 --agent model.onnx:temperature=1 --episodes 99 --workers 1 --out data")
    patience("verify data --agent model.onnx:temperature=1 --workers 3")
    refused = subprocess.run([program(), "eval", "--game=metro", "--agent=model.onnx"], capture_output=True, text=True)
    assert refused.returncode == 2
    assert "klondike-planes-v1" in refused.stderr


LEARNERS = {
    "PPO": lambda *given: PPO(*given, n_steps=16, n_epochs=1, learning_rate=0.01),
    "MaskablePPO": lambda *given: MaskablePPO(*given, n_steps=16, n_epochs=1, learning_rate=0.01),
    "A2C": A2C,
    "DQN": lambda *given: DQN(*given, buffer_size=500, learning_starts=50),
}


def as_policy(model):
    def policy(observations, masks):
        normaliser = model.get_vec_normalize_env()
        seen = observations if normaliser is None else normaliser.normalize_obs(observations)
        more = {"action_masks": masks} if isinstance(model, MaskablePPO) else {}
        return model.predict(seen, deterministic=True, **more)[0]

    return policy


# Each export takes seconds, so these are the pairs of the choices, and not all that there are.
@pytest.mark.parametrize(
    ("name", "keys", "normalised"),
    [
        ("PPO", True, True),
        ("MaskablePPO", ("obs", "mask"), False),
        ("A2C", False, False),
        ("DQN", True, False),
        ("DQN", False, True),
    ],
)
def test_a_stock_learner_plays_the_same_games(name, keys, normalised):
    envs = make_vec_env(KLONDIKE, 4, seed=1, mask_in_observation=keys)
    model = LEARNERS[name]("MultiInputPolicy" if keys else "MlpPolicy", VecNormalize(envs) if normalised else envs)
    model.learn(128).save("saved")
    if normalised:
        with pytest.raises(ValueError, match="VecNormalize"):
            export_onnx("saved.zip", KLONDIKE, "model.onnx")
    export_onnx(model if normalised else "saved", KLONDIKE, "model.onnx")
    assert_same_games(as_policy(model), KLONDIKE, mask_in_observation=keys)


def test_a_learner_without_masks_on_the_games_own_actions_must_say_how_it_is_played():
    options = {"observation": "cells", "illegal_action": "replace"}
    model = PPO("MlpPolicy", make_vec_env(KLONDIKE, **options))
    with pytest.raises(ValueError, match="masked=False if"):
        export_onnx(model, KLONDIKE, "model.onnx")
    export_onnx(model, KLONDIKE, "model.onnx", masked=False)
    assert_same_games(as_policy(model), KLONDIKE, **options)


def test_a_learner_under_a_wrapper_is_refused():
    rescaled = gym.wrappers.RescaleObservation(gym.make(METRO), np.float32(-1), np.float32(1))
    with pytest.raises(ValueError, match=r"space is float32 of shape .27,. from -1 to 1.*RescaleObservation"):
        export_onnx(PPO("MlpPolicy", rescaled), METRO, "model.onnx")


@pytest.mark.parametrize(("game", "masked"), [("metro:observation=moves", True), (METRO, False)])
def test_a_module_reads_what_the_games_name_means_and_is_masked_as_told(game, masked):
    net = torch.nn.Linear(27, 5)

    def policy(observations, masks):
        logits = net(torch.tensor(observations).float())
        return (logits.where(torch.tensor(masks), -torch.inf) if masked else logits).argmax(1).numpy()

    export_onnx(net, game, "model.onnx", masked=masked)
    assert_same_games(policy, game)
    with pytest.raises(ValueError, match='dtype="float32"'):
        export_onnx(net, "metro", "model.onnx", masked=masked)


def test_ppo_keeps_its_bytes_its_normaliser_and_its_choice_of_any_row():
    model = LEARNERS["PPO"]("MlpPolicy", VecNormalize(make_vec_env(METRO, 4, dtype="uint8"))).learn(64)
    export_onnx(model, METRO, "model.onnx")
    assert_same_games(as_policy(model), METRO, dtype="uint8")


class Lambda(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, observation, mask):
        return self.function(observation, mask)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (torch.nn.Linear(7, 5), r"(?s)does not fit.*observation=moves.*observation=planes.*7x5"),
        (Lambda(lambda _, mask: mask.float().argmax(1)), "returned .'torch.int64'., want float32 logits"),
        (Lambda(lambda _, mask: mask * np.nan), "NaN"),
        (Lambda(lambda seen, mask: (seen[:, 15:20] * seen[:, 15:20].roll(1, 0)).where(mask, -99)), "that row alone"),
        (torch.nn.Linear(27, 5).bfloat16(), r"bfloat16.*model.float\(\)"),
        (torch.nn.Linear(27, 5), "masked=True if"),
        (lambda observations, masks: 0, "got a function"),
        (__file__, "not what Stable-Baselines3 saved"),
    ],
)
def test_a_bad_model_is_refused_and_loses_no_file(model, message, tmp_path):
    (tmp_path / "model.onnx").write_text("earlier")
    with pytest.raises((ValueError, TypeError), match=message):
        export_onnx(model, METRO, "model.onnx")
    assert os.listdir() == ["model.onnx"]
    assert (tmp_path / "model.onnx").read_text() == "earlier"


def test_the_program_takes_the_runtime_of_the_extra():
    (check,) = (check for check in patience_json("doctor")["checks"] if check["check"] == "onnx")
    assert check["status"] == "ok"
    assert "onnxruntime/capi" in check["detail"]
