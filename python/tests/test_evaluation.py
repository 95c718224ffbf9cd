import os
import re
import shutil
import warnings

import numpy as np
import pytest
from support import CHECKOUT, patience, patience_json, python

from patience_rl import IllegalActionError, PatienceEnv, PatienceVectorEnv, evaluate, export


def heuristics_moves(game, episodes):
    """Maps each observation that the heuristic meets on the first test deals to its action."""
    envs, moves = PatienceVectorEnv(game, episodes, split="test", start=0, autoreset_mode="Disabled"), {}
    observations, ended = envs.reset()[0], np.zeros(episodes, bool)
    while not ended.all():
        actions = envs.agent_actions("heuristic")
        moves.update(zip(map(bytes, observations[~ended]), actions[~ended], strict=True))
        observations, _, ended, *_ = envs.step(actions)
    return moves


@pytest.mark.parametrize("game", ["metro", "klondike-draw3"])
def test_a_python_copy_of_the_heuristic_gets_the_programs_report(game):
    moves = heuristics_moves(game, 150)

    def policy(observations, masks, features):
        assert [features.games.tolist(), features.actions.tolist()] == np.transpose(np.argwhere(masks)).tolist()
        return [moves[bytes(observation)] for observation in observations]

    got = evaluate(
        policy,
        game,
        ["random", "heuristic:epsilon=0.1"],
        episodes=150,
        seed=5,
        name="heuristic",
        features=True,
        batch_size=64,
    )
    line = f"eval --game {game} --agent heuristic --agent random --agent heuristic:epsilon=0.1 --episodes 150 --seed 5"
    assert got == patience_json(line)


def test_listed_deals_and_illegal_actions():
    def always_zero(observations, masks):
        return np.zeros(len(masks), int)

    deals = patience("deal --game metro --episodes 5").splitlines()
    score = evaluate(always_zero, "metro", deals=deals, start=1, illegal_action="lose")["agents"][0]
    assert (score["wins"], score["ends"]) == (0, {"abandoned": 4})
    with pytest.raises(IllegalActionError):
        evaluate(always_zero, "metro")
    with pytest.raises(ValueError, match="has 5 deals"):
        evaluate(always_zero, "metro", deals=deals, episodes=6)
    with pytest.raises(ValueError, match="shape"):
        evaluate(lambda observations, masks: masks, "metro")
    with pytest.raises(ValueError, match="unknown agent"):
        evaluate(None, "metro", ["oracle"])


def test_asking_an_agent_changes_nothing():
    env = PatienceEnv("klondike", start=1, actions="atomic")
    env.reset()
    answers = [env.agent_action("random", seed) for seed in range(40)]
    assert answers == [env.agent_action("random", seed) for seed in range(40)]
    assert set(answers) == set(env.legal_moves()) and len(set(answers)) > 1


def test_ctrl_c_stops_the_built_in_agents():
    # The agents would take many minutes.
    printed = python("""
        import signal, patience_rl
        signal.signal(signal.SIGALRM, signal.default_int_handler)

        def policy(observations, masks):
            signal.alarm(1)
            return masks.argmin(1)

        try:
            patience_rl.evaluate(
                policy, "klondike-draw1:actions=atomic,max-steps=100000", ["random"] * 30,
                episodes=10_000, illegal_action="lose", workers=1,
            )
        except KeyboardInterrupt:
            print("stopped")
    """)
    assert printed == "stopped\n"


def test_ctrl_c_stops_a_vectors_search_and_leaves_it_playable():
    # The search would take hours.
    printed = python("""
        import signal, patience_rl
        envs = patience_rl.PatienceVectorEnv("klondike-draw3", 2048, workers=1)
        envs.reset()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            envs.agent_actions("search:samples=100000")
        except KeyboardInterrupt:
            print(envs.step(envs.agent_actions("heuristic"))[4]["illegal_action"].any())
    """)
    assert printed == "False\n"


@pytest.mark.parametrize("game", ["metro", "klondike-draw3"])
def test_asking_the_search_twice_gives_one_answer(game):
    env, over = PatienceEnv(game, start=0), False
    env.reset()
    while not over:
        first, second = (env.agent_action("search:samples=4") for _ in range(2))
        assert first == second
        over = env.step(first)[2]


def test_a_replaced_policy_file_is_read_again(tmp_path):
    path, envs = tmp_path / "p.safetensors", PatienceVectorEnv("klondike-draw3", 200, start=0)
    envs.reset()
    answers = []
    for name in ("klondike-draw3", "klondike-draw1"):
        source = CHECKOUT / f"agents/policy/shipped/{name}.safetensors"
        shutil.copyfile(source, path)
        os.utime(path, (len(answers), len(answers)))  # long ago, as a new file is never cached
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # one was trained on other rules
            answers.append(envs.agent_actions(path).tolist())
            assert answers[-1] == envs.agent_actions(source).tolist()
    assert answers[0] != answers[1]


def test_several_policies_each_play_as_they_do_alone(tmp_path):
    policies = {"first": lambda _, masks: masks.argmax(1), "last": lambda _, masks: masks.cumsum(1).argmax(1)}
    together = evaluate(policies, "metro", ["advice"], episodes=200, agreement=True)
    for name, policy in policies.items():
        evaluate(policy, "metro", [], name=name, episodes=200, out=tmp_path / name)
    (apart,) = patience_json("compare", tmp_path)["pairs"]
    assert [score["agent"] for score in together["agents"]] == ["first", "last", "advice"]
    assert min(apart["only_a"], apart["only_b"]) > 0
    assert apart == together["pairs"][0] | {"episodes": 200, "p_holm": apart["p_value"]}
    (listed,) = evaluate(list(policies.values()), "metro", [], episodes=200)["pairs"]
    assert (listed["a"], listed["b"], listed["only_b"]) == ("python-1", "python-2", apart["only_b"])


@pytest.mark.parametrize(("function", "command"), [(evaluate, "eval"), (export, "export")])
def test_python_takes_every_flag_of_the_program(function, command, tmp_path):
    flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^  --([a-z-]+)", patience(f"{command} --help"))}
    given = dict.fromkeys(flags - {"agent", "exec_timeout", "json"})
    given |= {"game": "metro", "episodes": 2, "out": tmp_path / "out", "seed": 0, "shard": (0, 1)}
    given |= {"repeats": 1} if "repeats" in flags else {}
    assert function(lambda _, masks: masks.argmax(1), **given)["episodes"] == 2
    with pytest.raises(TypeError, match="unexpected keyword argument 'json'"):
        function(None, **given, json=True)


def test_python_has_the_checks_and_the_outputs_of_the_program(tmp_path):
    def first(observations, masks):
        return masks.argmax(axis=1)

    for words, options in {
        "at most 32": {"agents": ["random"] * 40},
        "give `solve` too": {"max_states": 10},
        "from 1 to 10000": {"repeats": 0},
        "want I/N": {"shard": (2, 2)},
        "is empty": {"out": ""},
    }.items():
        with pytest.raises(ValueError, match=words):
            evaluate(first, "metro", episodes=2, **options)
    with pytest.raises(ValueError, match="give `solve` too"):
        export(first, "metro", tmp_path / "data", episodes=2, max_states=10)
    path = tmp_path / "differ.txt"
    pair = evaluate(first, "metro", episodes=60, shard=(1, 2), differences=path)["pairs"][0]
    assert len(path.read_text().splitlines()) == pair["only_a"] + pair["only_b"] > 0
    again = evaluate(first, "metro", deals=path)
    assert (again["list"]["name"], again["list"]["split"]) == ("differ.txt", "test")
