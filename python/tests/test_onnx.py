import os
import subprocess

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import patience, patience_json, python

from patience_rl import evaluate, export_onnx, program

pytestmark = pytest.mark.extras
torch = pytest.importorskip("torch")
from sb3_contrib import MaskablePPO  # noqa: E402
from stable_baselines3 import PPO  # noqa: E402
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


def test_a_saved_maskable_ppo_plays_the_same_games():
    model = MaskablePPO("MlpPolicy", make_vec_env(KLONDIKE))
    model.save("saved")
    export_onnx("saved", KLONDIKE, "model.onnx")
    assert_same_games(lambda rows, masks: model.predict(rows, action_masks=masks, deterministic=True)[0], KLONDIKE)


def test_ppo_keeps_its_bytes_its_normaliser_and_its_choice_of_any_row():
    envs = VecNormalize(make_vec_env(METRO, 4, dtype="uint8"))
    model = PPO("MlpPolicy", envs, n_steps=16, n_epochs=1).learn(64)
    export_onnx(model, METRO, "model.onnx")
    assert_same_games(
        lambda rows, _: model.predict(envs.normalize_obs(rows), deterministic=True)[0], METRO, dtype="uint8"
    )
    model.learn(64).save("saved")
    with pytest.raises(ValueError, match="VecNormalize"):
        export_onnx("saved.zip", METRO, "other.onnx")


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
        (Lambda(lambda _, mask: mask.float().mean(0) + mask), "must depend on that row alone"),
        (lambda observations, masks: 0, "got a function"),
        (__file__, "not what PPO or MaskablePPO saved"),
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
