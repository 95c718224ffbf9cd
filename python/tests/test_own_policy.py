"""A Python policy as an exec: agent, in evaluate and in export."""

import inspect
import json
import shlex
import subprocess
import sys
import textwrap

import gymnasium as gym
import numpy as np
import pyarrow.parquet as pq
import pytest
from support import joined, patience, patience_json

import patience_rl
from patience_rl import Answer, PatienceEnv, evaluate, export
from patience_rl.datasets import Dataset


def by_checksum(observations, masks):
    """Plays by the observation, so that rows that were mixed up would give other games."""
    choice = observations.astype(int) @ np.arange(observations.shape[1]) % masks.sum(axis=1)
    return (masks.cumsum(axis=1) > choice[:, None]).argmax(axis=1)


class InTurn:
    """Takes the first legal action at a game's first step, the second at its second, and so on round."""

    def __init__(self):
        self.steps = np.zeros(1024, int)

    def __call__(self, observations, masks, slots, starts):
        self.steps[slots] = np.where(starts, 0, self.steps[slots] + 1)
        return (masks.cumsum(axis=1) > (self.steps[slots] % masks.sum(axis=1))[:, None]).argmax(axis=1)


def as_agent(folder, definition, call):
    script = folder / "agent.py"
    source = textwrap.dedent(inspect.getsource(definition))
    script.write_text(f"import numpy as np, patience_rl\n{source}\npatience_rl.{call}\n")
    return "--agent=exec:" + shlex.join([sys.executable, str(script)])


def games(table):
    return pq.read_table(table, columns=["episode", "won", "steps", "cards_placed"]).to_pydict()


def test_one_policy_plays_the_same_games_in_all_three_ways(tmp_path):
    agent = as_agent(tmp_path, by_checksum, "serve(by_checksum)")
    served = patience_json("eval --game metro --episodes 2000", agent, "--out", tmp_path / "served")
    called = evaluate(by_checksum, "metro", [], episodes=2000, name="called", out=tmp_path / "called")
    written = export(by_checksum, "metro", tmp_path / "data", split="test", episodes=2000, batch_size=300)

    assert 100 < served["agents"][0]["wins"] == called["agents"][0]["wins"] == written["wins"]
    assert games(tmp_path / "served/games.parquet") == games(tmp_path / "called/games.parquet")
    assert games(tmp_path / "served/games.parquet") == games(tmp_path / "data/episodes")
    assert patience_json("verify", tmp_path / "data")["episodes"] == 2000
    patience("report --out", tmp_path / "report.html", *(tmp_path / name for name in ("served", "called", "data")))
    page = (tmp_path / "report.html").read_text()
    assert "agent.py" in page and "called" in page and f"{written['wins'] / 20:.1f}" in page


def test_a_policy_may_have_a_memory(tmp_path):
    export(InTurn(), "metro", tmp_path / "data", split="test", episodes=1200, stateful=True, batch_size=7)
    steps = pq.read_table(tmp_path / "data/steps", columns=["step", "action", "legal_actions"]).to_pylist()
    assert all(row["action"] == row["legal_actions"][row["step"] % len(row["legal_actions"])] for row in steps)

    evaluate(InTurn(), "metro", [], episodes=1200, stateful=True, batch_size=50, out=tmp_path / "called")
    agent = as_agent(tmp_path, InTurn, "serve(InTurn(), stateful=True)")
    patience("eval --game metro --episodes 1200", agent, "--out", tmp_path / "served")
    for way in ("called", "served"):
        assert games(tmp_path / way / "games.parquet") == games(tmp_path / "data/episodes")


def test_evaluate_writes_a_trace_and_reviews_losses(tmp_path):
    trace = tmp_path / "trace.jsonl"
    result = evaluate(by_checksum, "metro", [], episodes=10, trace=trace, solve=True)
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert len(lines) == 10 and sum(line["won"] for line in lines) == result["agents"][0]["wins"]
    assert result["solver"]["winnable"] == patience("solve --game metro --episodes 10 --json").count('"winnable"')
    with pytest.raises(ValueError, match="force"):
        evaluate(by_checksum, "metro", [], episodes=10, trace=trace)


def test_a_dataset_stores_an_answers_numbers(tmp_path):
    def policy(observations, masks):
        values = np.broadcast_to(np.arange(5) / 8, masks.shape)
        return Answer(by_checksum(observations, masks), masks / masks.sum(axis=1, keepdims=True), values)

    export(policy, "metro", tmp_path, episodes=5)
    for row in pq.read_table(tmp_path / "steps").to_pylist():
        assert row["action_prob"] == pytest.approx(1 / len(row["legal_actions"]))
        assert row["action_values"] == [action / 8 for action in row["legal_actions"]]


def test_an_export_keeps_its_finished_games_when_the_policy_fails(tmp_path):
    rows = []

    def counting(observations, masks):
        rows.append(len(masks))
        if len(rows) == 400 and not is_mended:
            raise ZeroDivisionError
        return by_checksum(observations, masks)

    is_mended = False
    with pytest.raises(ZeroDivisionError):
        export(counting, "metro", tmp_path / "resumed", episodes=200, batch_size=16, version="1")
    is_mended, rows = True, []
    totals = export(counting, "metro", tmp_path / "resumed", episodes=200, batch_size=16, version="1", resume=True)
    assert sum(rows) < 0.8 * totals["steps"]
    export(by_checksum, "metro", tmp_path / "whole", episodes=200)
    assert pq.read_table(tmp_path / "resumed/steps").equals(pq.read_table(tmp_path / "whole/steps"))


def test_another_policy_under_the_same_name_is_refused(tmp_path):
    evaluate(by_checksum, "metro", [], episodes=5, out=tmp_path)
    evaluate(by_checksum, "metro", [], episodes=5, out=tmp_path, resume=True)
    with pytest.raises(ValueError, match="other weights"):
        evaluate(lambda _, masks: masks.argmax(axis=1), "metro", [], episodes=5, out=tmp_path, resume=True)


def test_a_served_policy_may_print_and_its_error_is_shown(tmp_path):
    def talkative(observations, masks):
        print("thinking")
        assert masks[:, 4].all(), "cannot draw"
        return masks.argmax(axis=1)

    script = as_agent(tmp_path, talkative, "serve(talkative)")
    command = [patience_rl.program(), "eval", "--game=metro", "--episodes=20", script]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 1 and "thinking" in ended.stderr and "cannot draw" in ended.stderr


@pytest.mark.parametrize("options", [{}, {"observation": "planes"}, {"mask_in_observation": True}], ids=str)
def test_with_an_id_a_policy_plays_as_in_that_environment(options, tmp_path):
    source = """
def policy(observations, masks):
    floats = observations["observation"] if isinstance(observations, dict) else observations
    assert floats.dtype == "float32"
    turn = (floats.reshape(len(masks), -1).astype(float).sum(axis=1) * 64).astype(int) % masks.sum(axis=1)
    return (masks.cumsum(axis=1) > turn[:, None]).argmax(axis=1)
"""
    env_id, scope, moves = "patience/KlondikeDraw3-v2", {}, []
    exec(source, scope)
    envs = gym.make_vec(env_id, 1, split="test", start=0, autoreset_mode="SameStep", **options)
    (observations, info), env = envs.reset(), PatienceEnv("klondike-draw3", split="test", start=0)
    while envs.deal_numbers()[0] < 8:
        if not moves or moves[-1][0] != envs.deal_numbers()[0]:
            env.reset()
        choice = scope["policy"](observations, info["action_mask"])
        action = choice[0] if "observation" in options else np.flatnonzero(env.action_masks())[choice[0]]
        moves.append((envs.deal_numbers()[0], action))
        env.step(action)
        observations, *_, info = envs.step(choice)

    export(scope["policy"], env_id, tmp_path / "called", split="test", episodes=8, **options)
    (tmp_path / "agent.py").write_text(
        f"{source}import patience_rl\npatience_rl.serve(policy, {env_id!r}, **{options})"
    )
    agent = f"exec:{sys.executable} {tmp_path / 'agent.py'}"
    patience("export --game klondike-draw3 --split test --episodes 8 --agent", agent, "--out", tmp_path / "served")
    for folder in ("called", "served"):
        data = Dataset(tmp_path / folder)
        steps = joined(data.episodes())
        assert (
            data.game == env.game_spec["game"] and list(zip(steps["episodes"], steps["actions"], strict=True)) == moves
        )
    assert evaluate(scope["policy"], env_id, [], episodes=8, **options)["agents"][0]["steps"] == len(moves)
    with pytest.raises(AssertionError, match="do not fit metro"):
        patience("eval --game metro --agent", agent)
