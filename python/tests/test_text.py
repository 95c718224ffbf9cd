"""TextEnv, policies for texts, and datasets as chats."""

import json
import pickle
import shlex
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from support import joined, patience, patience_json

from patience_rl import PatienceEnv, TextEnv, evaluate, export
from patience_rl.datasets import Dataset

GAMES = ["klondike", "klondike-draw3", "klondike-draw1:actions=atomic,max-steps=40", "metro"]


def traced(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def heuristic_by_text(game, split, deal):
    """Returns a game's texts and replies, its hand moves, its rewards' sum and its last info."""
    env = TextEnv(game, split=split, reward="cards")
    text, info = env.reset(options={"deal": deal})
    said, moves, total, has_ended = [], info["hand_moves"], 0, False
    while not has_ended:
        said.append((text, f"[{env.agent_action('heuristic')}]"))
        text, reward, terminated, truncated, info = env.step(said[-1][1])
        moves, total, has_ended = moves + info["hand_moves"], total + reward, terminated or truncated
        assert has_ended or len(info["legal_moves"]) > 1
        assert truncated == (info["end_reason"] == "truncated")
    return said, moves, total, info


@pytest.mark.parametrize("game", GAMES)
def test_the_environment_the_loop_and_a_dataset_agree(game, tmp_path):
    name = game + (",reward=cards" if ":" in game else ":reward=cards")
    patience(f"eval --game {name} --agent heuristic --split train --episodes 12 --trace {tmp_path}/want")
    patience(f"export --game {name} --agent heuristic --episodes 12 --out {tmp_path}/data")
    dataset, replies = Dataset(tmp_path / "data"), {}
    chats = {chat["episode"]: chat for chat in dataset.chats(whole_games=True)}
    for want, stored in zip(traced(tmp_path / "want"), dataset.episodes(keys=["rewards"]), strict=True):
        said, moves, total, info = heuristic_by_text(game, "train", want["episode"])
        assert (moves, info["won"], info["end_reason"]) == (want["moves"], want["won"], want["end_reason"])
        assert total == pytest.approx(stored["rewards"].sum(), abs=1e-5)
        replies.update(said)
        if chat := chats.get(want["episode"]):
            assert [m["content"] for m in chat["messages"]] == [text for pair in said for text in pair]

    def policy(texts):
        return [replies[text] for text in texts]

    evaluate(policy, name, [], text=True, version="1", split="train", episodes=12, trace=tmp_path / "got")
    assert [g["actions"] for g in traced(tmp_path / "got")] == [g["actions"] for g in traced(tmp_path / "want")]

    rules = next(iter(replies)).partition("\n\n")[0] + "\n\n"
    choices = [chat["messages"] for chat in dataset.chats()]
    assert len(choices) == sum(len(chat["messages"]) for chat in chats.values()) // 2 > 12
    for asked, answered in choices:
        assert (asked["role"], answered["role"]) == ("user", "assistant")
        assert asked["content"].startswith(rules)
        assert answered["content"] == (replies.get(asked["content"]) or replies[asked["content"].removeprefix(rules)])


@pytest.mark.filterwarnings("ignore:.*render modes")
def test_gymnasiums_checker_and_a_pickle():
    env = TextEnv("patience/Metro-v2", play="optional")
    check_env(env)
    env.reset(seed=1)
    env.step("no")
    assert pickle.loads(pickle.dumps(env)).step("no") == env.step("no")


def test_bad_replies_change_nothing_until_they_lose():
    env = TextEnv("klondike-draw3")
    first, info = env.reset(seed=1)
    for reply, why in [("\x1b[2J<script>\ud800" * 700_000, "is not one move"), ("[KS-f]", "KS-f is not legal")]:
        text, reward, terminated, _, after = env.step(reply)
        complaint, _, turn = text.partition("\n")
        assert why in complaint and turn == first.partition("\n\n")[2]
        assert (reward, terminated, after) == (0, False, info | {"bad_reply": True, "hand_moves": []})
    env.step(info["legal_moves"][0])
    assert [env.step("")[2] for _ in range(2)] == [False, False]
    *_, terminated, truncated, info = env.step("")
    assert (terminated, truncated, info["end_reason"], info["legal_moves"]) == (True, False, "bad_replies", [])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("draw")


def test_reset_leaves_the_last_forced_action():
    plain = PatienceEnv("klondike-draw3", split="test", start=0)
    while plain.reset() and plain.legal_moves() != {418: ""}:
        pass
    env = TextEnv("klondike-draw3", deals=[plain.deal()])
    assert env.reset()[1]["legal_moves"] == ["resign"]
    assert env.step("resign")[4]["end_reason"] == "resigned"


def test_a_position_starts_a_game():
    env = TextEnv("metro")
    env.reset(seed=3)
    turn = env.step(env.agent_action("advice"))[0]
    other = TextEnv("metro").reset(options={"position": turn.partition("Legal moves")[0]})[0]
    assert other.partition("\n\n")[2] == turn


def aces_only(texts):
    moves = [text.rpartition("Legal moves: ")[2][:4] for text in texts]
    return [move if move.startswith("A") else "pass" for move in moves]


def test_a_dataset_of_games_that_bad_replies_lost(tmp_path):
    score = evaluate(aces_only, "klondike-draw3", [], text=True, split="train", episodes=40)["agents"][0]
    assert score["bad_replies"] == 3 * score["ends"]["bad_replies"] > 60
    for shard in range(2):
        export(aces_only, "klondike-draw3", tmp_path / "data", text=True, episodes=40, shard=(shard, 2))
    assert patience_json(f"verify {tmp_path}/data")["bad_replies"] == score["bad_replies"]
    games = list(Dataset(tmp_path / "data", observation="moves").episodes())
    assert 5 < len(games) < 40 and len(joined(games)["steps"]) == score["steps"]
    assert all(game["steps"][0] == 0 and (game["truncated"] | game["terminated"])[-1] for game in games)
    patience(f"report {tmp_path}/data --out {tmp_path}/page.html")
    assert "Lost by replies" in (tmp_path / "page.html").read_text()


def test_a_served_policy_keeps_a_conversation_for_each_slot(tmp_path):
    (tmp_path / "agent.py").write_text("""
import patience_rl
def policy(texts, slots, starts):
    assert len(texts) <= 3 and all(start == ("You are playing" in text) for text, start in zip(texts, starts))
    return ["" if start else text.rpartition(" ")[2] for text, start in zip(texts, starts)]
patience_rl.serve(policy, text=True, stateful=True, batch_size=3, version="1")
""")
    agent = "exec:" + shlex.join([sys.executable, str(tmp_path / "agent.py")])
    score = patience_json("eval --game metro --episodes 50 --agent", agent)["agents"][0]
    assert score["bad_replies"] == 50 and "bad_replies" not in score["ends"]
    patience(f"export --game metro --episodes 5 --out {tmp_path}/data --agent", agent)
    patience(f"verify {tmp_path}/data --agent", agent)


@pytest.mark.parametrize("returned", ["draw", ["draw"], [None, None], None])
def test_a_policy_that_returns_no_replies_is_refused(returned):
    with pytest.raises((TypeError, ValueError), match="reply"):
        evaluate(lambda _: returned, "metro", [], text=True, episodes=2)
