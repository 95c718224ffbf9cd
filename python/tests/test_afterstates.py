import json
import runpy
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import CHECKOUT, patience, patience_json

from patience_rl import AfterstateVector, PatienceVectorEnv, evaluate, export, export_onnx

GAMES = ["klondike", "klondike-draw3", "vegas-draw3", "metro:play=optional"]


def arbitrary(inputs):
    """A value that tells most afterstates apart, in whole numbers so that no batch changes it."""
    return (inputs.astype(np.int64) ** 2).sum((1, 2)) % 1009 / 1009


def play_out(envs, value):
    """Returns the reward of each game's first deal."""
    lines, totals, ended = envs.reset(), np.zeros(envs.num_envs), np.zeros(envs.num_envs, bool)
    while not ended.all():
        best = lines.best(lines.rewards + value(lines.inputs) * ~lines.final)
        promised, final = lines.rewards[best], lines.final[best]
        lines, rewards, terminated, _ = envs.step(best)
        assert np.allclose(rewards, promised) and terminated[final].all()
        totals += rewards * ~ended
        ended |= terminated
    return totals


def shipped_network(name, groups):
    """The shipped network as the manual describes it, in plain NumPy."""
    data = (CHECKOUT / f"agents/value/shipped/{name}.safetensors").read_bytes()
    size = int.from_bytes(data[:8], "little")
    tensors = {
        key: np.frombuffer(data[8 + size :][slice(*entry["data_offsets"])], np.float32).reshape(entry["shape"])
        for key, entry in json.loads(data[8 : 8 + size]).items()
        if key != "__metadata__"
    }
    rounded = {key: np.floor(x * (512.0 if key == "rows" else 2048.0) + 0.5) for key, x in tensors.items()}
    tables = np.pad(rounded["rows"], ((0, 0), (1, 0), (0, 0))).astype(np.int16)
    first_rows = [group["first_row"] + 1 for group in groups]

    def value(inputs):
        in_group = np.searchsorted(first_rows, inputs[:, :, 0], "right")[:, None] == 1 + np.arange(len(groups))[:, None]
        sums = [in_group @ np.maximum(table[inputs].sum(2), 0).astype(float) for table in tables]
        x = np.stack(sums, 1).reshape(len(inputs), -1) / 2048
        x = np.maximum(x @ rounded["layers.0.weight"] + rounded["layers.0.bias"], 0) / 2048
        return 1 / (1 + np.exp(-(x @ rounded["layers.1.weight"] + rounded["layers.1.bias"])[:, 0] / 2048))

    return value


def test_the_shipped_network_plays_through_the_interface_as_value_does(tmp_path):
    envs = AfterstateVector("metro", 100, split="test", start=0, positions_listed=2000)
    value = shipped_network("metro", envs.input_set["groups"])
    evaluate(value, "metro", ["value"], afterstates=True, episodes=100, trace=tmp_path / "trace")
    games = [json.loads(line) for line in (tmp_path / "trace").read_text().splitlines()]
    ours, theirs = ([game for game in games if game["agent"] == name] for name in ("python", "value"))
    # A value crosses as float32, so two that are all but 1 may tie.
    assert sum(a["moves"] == b["moves"] for a, b in zip(ours, theirs, strict=True)) >= 90
    assert [game["won"] for game in theirs] == [game["won"] for game in ours] == list(play_out(envs, value) == 1)


@pytest.mark.parametrize("game", GAMES)
def test_a_function_plays_alike_in_the_vector_in_an_export_and_when_served(game, tmp_path):
    envs = AfterstateVector(game, 70, split="test", start=0, positions_listed=2000, max_lines=2000, workers=2)
    export(arbitrary, game, tmp_path / "data", afterstates=True, split="test", episodes=70, batch_size=32)
    episodes = pq.read_table(tmp_path / "data/episodes").to_pydict()
    assert np.allclose(play_out(envs, arbitrary), episodes["total_reward"], atol=1e-5)
    (tmp_path / "agent.py").write_text(
        "import numpy as np, patience_rl\n"
        f"patience_rl.serve(lambda x: (x.astype(np.int64) ** 2).sum((1, 2)) % 1009 / 1009, {game!r}, afterstates=True)"
    )
    served = patience_json(f"eval --game {game} --episodes 70", "--agent", f"exec:{sys.executable} {tmp_path}/agent.py")
    assert served["agents"][0]["steps"] == sum(episodes["steps"])


@pytest.mark.parametrize("game", GAMES)
def test_unseen_cards_change_no_inputs_outcomes_or_forks(game, tmp_path):
    (tmp_path / "seen.txt").write_text(patience(f"positions --game {game} --episodes 20 --seen"))
    seen, games = [], []
    for seed in (1, 2):
        envs = AfterstateVector(game, 20, positions=tmp_path / "seen.txt", start=0)
        lines = envs.reset(seed=seed)
        outcomes = envs.outcomes(lines.best(arbitrary(lines.inputs)))
        seen.append([lines.inputs, lines.games, outcomes.cards, outcomes.lines.inputs])
        vector = PatienceVectorEnv(game, 20, positions=tmp_path / "seen.txt", start=0)
        vector.reset(seed=seed)
        games.append(vector._engine.ask("save"))
        fork, _ = vector.fork(3, seed=0)
        for _ in range(10):
            seen[-1].append(fork.step(fork.agent_actions("heuristic"))[0])
    assert games[0] != games[1]
    assert all(map(np.array_equal, *seen))


@pytest.mark.parametrize("game", ["klondike", "metro"])
def test_what_follows_a_step_is_among_its_outcomes(game):
    envs, rng = AfterstateVector(game, 8), np.random.default_rng(0)
    lines = envs.reset(seed=0)
    for _ in range(60):
        choices = lines.best(rng.random(len(lines)))
        outcomes, final = envs.outcomes(choices), lines.final[choices]
        assert np.allclose(np.bincount(outcomes.choices, outcomes.probabilities, 8), ~final)
        lines, _, terminated, _ = envs.step(choices)
        for index in np.flatnonzero(~terminated):
            got, after = lines.inputs[lines.games == index], outcomes.lines
            assert any(
                np.array_equal(got, after.inputs[after.games == k]) for k in np.flatnonzero(outcomes.choices == index)
            )


def test_arrays_last_unless_copy_is_off_and_bad_calls_are_refused():
    for copy in (True, False):
        envs = AfterstateVector("patience/Metro-v2", 64, copy=copy)
        lines = envs.reset(seed=0)
        for _ in range(12):
            last, before = lines, lines.inputs.copy()
            lines = envs.step(lines.best(np.zeros(len(lines))))[0]
        assert np.array_equal(last.inputs, before) == copy
    with pytest.raises(ValueError, match="game 1: line 0 is not one of its own"):
        envs.step(np.zeros(64, int))
    with pytest.raises(ValueError, match="lower max_lines"):
        AfterstateVector("klondike", 200_000)
    with pytest.raises(ValueError, match="has no afterstates"):
        AfterstateVector("metro", view="open")
    with pytest.raises(ValueError, match="one for each line"):
        evaluate(lambda inputs: np.zeros(3), "metro", afterstates=True)


def test_a_planner_gets_games_that_look_alike_and_no_hidden_card():
    def peek(observations, masks, games):
        assert np.array_equal(games.fork(1)[1][0], observations) and np.array_equal(games.action_masks(), masks)
        return games.agent_actions("heuristic")

    result = evaluate(peek, "patience/Klondike-v2", planner=True, episodes=30)
    assert result["agents"][0]["steps"] == result["agents"][1]["steps"]

    # Were the games the real ones, a planner that plays them out would foresee every result.
    foreseen = []

    def foresee(_, masks, slots, starts, games):
        actions = games.agent_actions("heuristic")
        while starts.all() and len(masks) == 200 and not foreseen:
            *_, ended, _, info = games.step(games.agent_actions("heuristic"))
            foreseen.extend(info["won"] if ended.all() else [])
        return actions

    evaluate(foresee, "metro", [], planner=True, stateful=True, episodes=200)
    real = PatienceVectorEnv("metro", 200, split="test", start=0, autoreset_mode="Disabled")
    real.reset()
    while not (step := real.step(real.agent_actions("heuristic")))[2].all():
        pass
    assert 0.4 < np.mean(np.array(foreseen) == step[4]["won"]) < 0.8


@pytest.mark.extras
def test_the_example_learns_and_its_file_chooses_alike_advises_and_leads_the_search(tmp_path):
    pytest.importorskip("torch")
    example = runpy.run_path(str(CHECKOUT / "python/examples/afterstate_td.py"))
    value, path = example["train"]("metro", 6, "cpu"), tmp_path / "value.onnx"
    export_onnx(value, "metro", path, afterstates=True)
    result = evaluate(value, "metro", [path, "random"], afterstates=True, episodes=500)
    # Random play wins 26%.
    assert result["agents"][0]["win_rate"] > 0.4
    assert result["pairs"][0]["only_a"] + result["pairs"][0]["only_b"] <= 10
    (tmp_path / "position.txt").write_text(patience("positions --game metro --episodes 1"))
    for agent in (path, f"search:effort=quick,policy={path}"):
        assert patience_json(f"advise --game metro --positions {tmp_path}/position.txt --agent {agent}")["choices"]
    with pytest.raises(ValueError, match="reads the inputs"):
        evaluate(arbitrary, "klondike", [path], afterstates=True)


def test_the_speeds_are_measured(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["afterstate_speed.py", "metro", "--games", "8", "--seconds", "0.001"])
    runpy.run_path(str(CHECKOUT / "python/examples/afterstate_speed.py"), run_name="__main__")
    name, speed = capsys.readouterr().out.split()
    assert name == "metro" and int(speed.replace(",", "")) > 0
