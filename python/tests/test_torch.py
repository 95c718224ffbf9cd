import numpy as np
import pyarrow.parquet as pq
import pytest
from support import patience

from patience_rl import PatienceEnv, PatienceVectorEnv, evaluate

pytestmark = pytest.mark.extras
torch = pytest.importorskip("torch")
from patience_rl.torch import CardNet, load_policy, save_policy  # noqa: E402


def games(folder):
    return pq.read_table(folder / "games.parquet", columns=["won", "steps", "cards_placed"])


@pytest.mark.parametrize(
    ("game", "name"), [("metro", "policy"), ("klondike-draw3", "policy"), ("klondike-draw3", "policy:version=1")]
)
def test_a_loaded_policy_gives_the_programs_scores(game, name, tmp_path):
    # At a temperature of 1, a dataset holds the softmax of the program's scores.
    agent = f"{name}{',' if ':' in name else ':'}temperature=1"
    patience(f"export --game {game} --agent {agent} --episodes 4 --out", tmp_path)
    policy, env, choices = load_policy(name, game), PatienceEnv(game, start=0), 0
    for row in pq.read_table(tmp_path / "steps", columns=["step", "action", "action_prob"]).to_pylist():
        if row["step"] == 0:
            env.reset()
        with torch.no_grad():
            logits = policy.logits(env.features(policy.features), env.action_space.n)[0]
        assert logits.log_softmax(0)[row["action"]].item() == pytest.approx(np.log(row["action_prob"]), abs=1e-4)
        choices += row["action_prob"] < 0.9
        env.step(row["action"])
    assert choices > 10


@pytest.mark.parametrize("game", ["metro", "klondike-draw3"])
def test_a_saved_policy_plays_the_same_games(game, tmp_path):
    save_policy(load_policy("policy", game), tmp_path / "copy.safetensors")
    for folder, agent in {"copy": tmp_path / "copy.safetensors", "shipped": "policy"}.items():
        patience(f"eval --game {game} --episodes 100 --agent", agent, "--out", tmp_path / folder)
    assert games(tmp_path / "copy").equals(games(tmp_path / "shipped"))


def test_changed_weights_are_what_the_program_plays(tmp_path):
    policy, path = load_policy("policy", "metro"), tmp_path / "worst.safetensors"
    with torch.no_grad():
        policy.layers[-1].weight.neg_()
    save_policy(policy, path)

    @torch.no_grad()
    def play(observations, masks, features):
        return policy.logits(features, 5).argmax(1).numpy()

    ours, saved, shipped = evaluate(play, "metro", [path, "policy"], episodes=200, features=policy.features)["agents"]
    # The two round their sums differently, which can turn a near tie.
    assert ours["steps"] == pytest.approx(saved["steps"], rel=0.002) and saved["wins"] < shipped["wins"] / 2

    with torch.no_grad():
        policy.embed_bias[0] = torch.nan
    with pytest.raises(ValueError, match="finite"):
        save_policy(policy, path)
    with pytest.raises(TypeError, match="serve"):
        save_policy(CardNet("metro"), path)


@pytest.mark.parametrize("game", ["metro", "klondike", "klondike-draw3:actions=atomic"])
def test_cardnet_gives_masked_logits_and_values(game):
    envs = PatienceVectorEnv(game, 3, observation="planes")
    observations, info = envs.reset(seed=0)
    logits, values = CardNet(game)(observations, info["action_mask"])
    assert values.shape == (3,) and ((logits > -1e8).numpy() == info["action_mask"]).all()
    with pytest.raises(ValueError, match="planes"):
        CardNet(envs)(PatienceVectorEnv(game, 3).reset()[0])
    with pytest.raises(ValueError, match="planes"):
        CardNet("metro:observation=cells")


def test_a_game_that_has_ended_gives_no_nan():
    env, policy = PatienceEnv("metro"), load_policy("policy", "metro")
    env.reset()
    assert env.step(0)[2]
    assert policy.logits(env.features(), 5).log_softmax(1).isfinite().all()
