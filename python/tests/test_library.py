import copy
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import patience, python

from patience_rl import PatienceEnv, PatienceVectorEnv, _library


def test_bad_handles_and_buffers_are_errors():
    handle = json.loads(_library.request(0, "open", {"game": "metro", "games": 2}))["handle"]
    actions, deals = np.full(2, 4), {"split": "test"}
    for arguments in [
        (0, "open", {}),
        (2**63, "open", {"game": "metro"}),
        (0, "close", {}),
        (2**63, "step", {}, actions),
        (handle, "step", {}),
        (handle, "deal", deals),
        (handle, "deal", deals, None, _library.Batch(3, 106, 5)),
        (handle, "deal", deals, None, _library.Batch(2, 106, 5, rewards=actions.ctypes.data)),
        (handle, "deal", {"kept": handle}),
        (handle, "load", {"kept": handle}),
        (handle, "masks", {}),
        (handle, "deal_numbers", {}),
        (handle, "outcome_lines", {}),
        (handle, "save", {}),
        (handle, "", {}),
        (handle, "feature_sets", {"name": [1]}),
    ]:
        with pytest.raises(ValueError):
            _library.request(*arguments)
    _library.close(handle)
    with pytest.raises(ValueError, match="not open"):
        _library.close(handle)


def test_arrays_of_the_wrong_size_are_errors():
    envs = PatienceVectorEnv("metro", 2)
    envs.reset()
    for name in ("step", "restart", "masks", "lines"):
        with pytest.raises(ValueError, match=r"2 (games|masks)"):
            envs._engine.request(name, np.full(3, 4))


def test_threads_take_turns():
    envs = PatienceVectorEnv("metro", 600, start=0, illegal_action="lose", autoreset_mode="SameStep")
    envs.reset()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(envs.step, np.zeros((100, 600), int)))
    # Each step loses at once, and so moves every game on by one deal.
    envs.reset()
    assert envs.deal_numbers()[0] == 101 * 600


def test_each_thread_plays_its_own_actions():
    draw, reserved = 416, 447
    envs = PatienceVectorEnv("klondike-draw1", 2000, illegal_action="ignore", actions="atomic")
    envs.reset()

    def count_illegal(action):
        return sum(envs.step(np.full(2000, action))[4]["illegal_action"].sum() for _ in range(24))

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(count_illegal, [draw, reserved])) == [0, 24 * 2000]


def test_fork_works_before_first_use_and_is_a_clear_error_after():
    printed = python("""
        import os, sys, gymnasium, patience_rl

        def in_fork(do):
            if os.fork() == 0:
                try:
                    do()
                    print("played")
                except patience_rl.ForkError as error:
                    print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0

        play = lambda: gymnasium.make("patience/Metro-v1").reset()
        in_fork(play)
        env = gymnasium.make("patience/Metro-v1")
        in_fork(env.reset)
        env.reset()
        in_fork(play)
        in_fork(env.reset)
        env.reset()
    """)
    assert printed.split() == ["played", "played", "True", "True"]


def test_spawned_workers_play():
    printed = python("""
        import gymnasium, patience_rl
        envs = gymnasium.make_vec("patience/Metro-v1", 2, "async", vector_kwargs={"context": "spawn"})
        print(envs.reset(seed=0)[1]["action_mask"].tolist())
        envs.close()
    """)
    assert printed.strip() == str([[False] * 4 + [True]] * 2)


def test_a_list_of_deals_is_sent_to_the_library_once(monkeypatch):
    deals = patience("deal --game metro --episodes 2000").splitlines()
    env = PatienceEnv("metro", deals=deals)
    env.reset()
    sizes, request = [], _library.request

    def measured(handle, name, arguments, *more):
        sizes.append(len(str(arguments)))
        return request(handle, name, arguments, *more)

    monkeypatch.setattr(_library, "request", measured)
    twin = copy.deepcopy(env)
    env.reset(seed=1), twin.reset(seed=1)
    assert env.deal() == twin.deal() in deals
    assert sum(sizes) < 20 * len(deals[0])


def test_copies_share_a_policys_weights():
    printed = python("""
        import copy, resource, patience_rl
        env = patience_rl.PatienceEnv("klondike-draw3")
        env.reset()
        env.agent_action("policy")
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        copies = [copy.deepcopy(env) for _ in range(300)]
        assert len({twin.agent_action("policy") for twin in copies}) == 1
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    """)
    assert int(printed) < 100_000  # kilobytes
