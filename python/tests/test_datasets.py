import re
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from support import CHECKOUT, joined, patience, update_manifest

from patience_rl import PatienceEnv
from patience_rl.datasets import Dataset

KEYS = ["observations", "masks", "actions", "rewards", "terminated", "episodes", "steps", "action_probs"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    for shard in range(3):
        patience(f"export --game metro:reward=cards --agent random --episodes 600 --shard {shard}/3 --out", folder)
    return folder


def test_batches_hold_the_tables_rows(folder):
    dataset, table = Dataset(folder), pq.read_table(folder / "steps").to_pydict()
    batches = list(dataset.batches(5000, keys=KEYS))
    assert [len(batch["actions"]) for batch in batches] == [5000] * (len(dataset) // 5000) + [len(dataset) % 5000]
    got = joined(batches)
    assert [bytes(row) for row in got["observations"]] == table["observation"]
    assert [np.flatnonzero(row).tolist() for row in got["masks"]] == table["legal_actions"]
    assert got["rewards"].tolist() == np.float32(table["reward"]).tolist()
    for key, column in {"actions": "action", "terminated": "terminated", "action_probs": "action_prob"}.items():
        assert got[key].tolist() == table[column]
    assert all(array.flags.writeable for array in batches[0].values())
    assert np.isnan(next(dataset.batches(keys=["action_values"]))["action_values"]).all()


def test_shuffled_parts_hold_every_row_once(folder):
    dataset = Dataset(folder)
    whole = joined(dataset.batches(keys=KEYS))
    mixed = joined(b for i in range(2) for b in dataset.batches(700, keys=KEYS, shuffle=10_000, seed=1, part=(i, 2)))
    assert len(set(mixed["episodes"][:100])) > 50
    order = np.lexsort((mixed["steps"], mixed["episodes"]))
    for key in KEYS:
        assert (mixed[key][order] == whole[key]).all()


def test_parts_are_nearly_equal_and_true_shuffles_well(tmp_path):
    patience("export --game metro --agent heuristic --episodes 1000 --out", tmp_path)
    dataset = Dataset(tmp_path)
    sizes = [len(joined(dataset.batches(keys=["steps"], part=(i, 4)))["steps"]) for i in range(4)]
    assert sum(sizes) == len(dataset) and max(sizes) < 1.02 * min(sizes)
    # Among 256 rows drawn evenly from 1,000 games, about 226 differ.
    assert len(set(next(dataset.batches(256, keys=["episodes"], shuffle=True, seed=0))["episodes"])) > 200


@pytest.mark.parametrize(
    "game", ["metro:reward=cards", "klondike-draw3:reward=cards", "klondike-draw3:actions=atomic,max-steps=9"]
)
def test_transitions_are_those_of_a_replay(game, tmp_path):
    patience(f"export --game {game} --agent heuristic:epsilon=0.2 --episodes 200 --out", tmp_path)
    env, episodes = PatienceEnv(game, start=0, illegal_action="raise"), list(Dataset(tmp_path).episodes())
    assert [episode["episodes"][0] for episode in episodes] == list(range(200))
    for episode in episodes:
        first = env.reset()[0]
        observations, rewards, _, _, infos = zip(*map(env.step, episode["actions"]), strict=True)
        assert_array_equal(episode["observations"], [first, *observations[:-1]])
        assert_array_equal(episode["next_observations"], observations)
        assert_array_equal(episode["next_masks"], [info["action_mask"] for info in infos])
        assert_allclose(episode["returns"], np.cumsum(rewards[::-1])[::-1], atol=1e-6)
        assert (episode["won"] == infos[-1]["won"]).all()
    assert_equal(joined(Dataset(tmp_path).batches(999, keys=list(episodes[0]))), joined(episodes))


@pytest.mark.parametrize("stored", ["cells", "planes", "moves"])
@pytest.mark.parametrize("observation", ["cells", "planes", "moves"])
def test_any_encoding_is_replayed_into_any_other(stored, observation, tmp_path):
    rules = "klondike-draw3:actions=atomic,max-steps=9" if stored == "cells" else "metro:play=optional"
    patience(f"export --game {rules},observation={stored} --agent heuristic --episodes 20 --out", tmp_path)
    env = PatienceEnv(rules, start=0, observation=observation, dtype="float32")
    for episode in Dataset(tmp_path, observation=observation, dtype="float32").episodes():
        now, info = env.reset()
        for step, action in enumerate(episode["actions"]):
            assert action == env.agent_action("heuristic")
            assert_array_equal(episode["observations"][step], now, strict=True)
            assert_array_equal(episode["masks"][step], info["action_mask"], strict=True)
            now, *_, info = env.step(action)
            assert_array_equal(episode["next_observations"][step], now, strict=True)
            assert_array_equal(episode["next_masks"][step], info["action_mask"], strict=True)


@pytest.mark.parametrize("name", ["agent=random/data", "heuristic:epsilon=0.3", "~/data", "donn\udce9es"])
def test_a_dataset_opens_under_any_name_and_from_any_folder(folder, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(folder, name.removeprefix("~/"))
    dataset = Dataset(name)
    monkeypatch.chdir(folder)
    assert len(joined(dataset.batches())["actions"]) == len(dataset)


def test_a_mixture_holds_all_rows_evenly_mixed(folder, tmp_path):
    patience("export --game metro:reward=cards --agent heuristic --start 600 --episodes 600 --out", tmp_path)
    mixture, parts = Dataset([folder, tmp_path]), [Dataset(folder), Dataset(tmp_path)]
    assert mixture.win_rate == pytest.approx((parts[0].win_rate + parts[1].win_rate) / 2)
    assert_equal(joined(mixture.batches()), joined(batch for part in parts for batch in part.batches()))
    episodes = joined(mixture.batches(keys=["episodes"], shuffle=True, seed=0))["episodes"]
    assert len(episodes) == len(mixture)
    assert np.mean(episodes[:2000] < 600) == pytest.approx(len(parts[0]) / len(mixture), abs=0.05)


@pytest.mark.parametrize("other", ["klondike-draw3", "metro:reward=cards,observation=planes"])
def test_a_mixture_of_games_or_encodings_is_refused(folder, tmp_path, other):
    patience(f"export --game {other} --agent random --episodes 1 --out", tmp_path)
    with pytest.raises(ValueError, match=f"{folder} holds metro:reward=cards, but {tmp_path} holds {other};"):
        Dataset([folder, tmp_path])
    if other.startswith("metro"):
        mixture = Dataset([folder, tmp_path], observation="cells")
        assert joined(mixture.batches())["observations"].shape == (len(mixture), 106)


def test_version_1_opens(tmp_path):
    released = Dataset(CHECKOUT / "datasets/testdata/v1")
    made = released.manifests[0]
    assert made["format_version"] == 1
    flags = [f"--{key}={made[key]}" for key in ("game", "agent", "seed", "split", "start", "episodes")]
    patience("export --out", tmp_path, *flags)
    assert_equal(joined(released.episodes()), joined(Dataset(tmp_path).episodes()))


@pytest.mark.parametrize("game", ["metro", "klondike:observation=planes"])
def test_any_step_is_given_as_text(game, tmp_path):
    for shard in range(2):
        patience(f"export --game {game} --agent random --start 40 --episodes 6 --shard {shard}/2 --out", tmp_path)
    data, env = Dataset(tmp_path), PatienceEnv(game, render_mode="ansi")
    deals = pq.read_table(tmp_path / "episodes")["deal"].to_pylist()
    for number, deal, played in zip(range(40, 46), deals, data.episodes(), strict=True):
        env.reset(options={"deal": deal})
        for step, action in enumerate(played["actions"]):
            assert step % 9 or data.position(number, step) == env.render()
            env.step(action)
        assert data.position(number) == env.render()
    assert "??" in data.position(40, 0)
    assert "??" not in data.position(40, 0, hidden=True)
    for place, message in {(39, 0): "it has 40 to 45", (46, 0): "no episode 46", (40, 999): "no step 999"}.items():
        with pytest.raises(ValueError, match=message):
            data.position(*place)


def test_an_earlier_versions_steps_are_given_as_text():
    mixture = Dataset([CHECKOUT / "datasets/testdata" / version for version in ("v1", "v2", "v3")])
    assert len({mixture.position(2, 3, dataset=i) for i in range(3)}) == 1


def test_the_blocker_is_the_station_on_the_playing_pile(folder):
    data, cards = Dataset(folder), pq.read_table(folder / "cards.parquet").to_pylist()
    assert list(cards[0]) == ["card", "name", "lines", "points"]
    for game in pq.read_table(folder / "episodes").slice(0, 30).to_pylist():
        assert (game["blocker"] is None) == game["won"]
        if not game["won"]:
            playing = re.search(r"playing:.*(?=  #)", data.position(game["episode"]))[0]
            assert playing.endswith(cards[game["blocker"]]["name"])


def test_files_that_pyarrow_has_rewritten_are_read(folder, tmp_path):
    for path in folder.glob("*/*.parquet"):
        target = tmp_path / path.relative_to(folder)
        target.parent.mkdir(exist_ok=True)
        pq.write_table(pq.read_table(path), target, row_group_size=997)  # which cuts games in two
    update_manifest(folder, tmp_path)
    parts = (episode for i in range(2) for episode in Dataset(tmp_path).episodes(part=(i, 2)))
    assert_equal(joined(Dataset(folder).episodes()), joined(parts))


def test_the_solvers_labels_have_a_row_like_a_mask(folder, tmp_path):
    patience("export --game klondike-draw3 --agent heuristic --episodes 3 --solve --max-states 200 --out", tmp_path)
    got = joined(Dataset(tmp_path).batches(keys=["winnable_after", "masks"]))
    labels = [label for row in pq.read_table(tmp_path / "steps")["winnable_after"].to_pylist() for label in row]
    assert set(labels) == {True, False, None}
    assert_array_equal(got["winnable_after"][got["masks"] == 1], np.array(labels, float))
    assert np.isnan(got["winnable_after"][got["masks"] == 0]).all()
    with pytest.raises(ValueError, match="--solve"):
        Dataset(folder).batches(keys=["winnable_after"])


def flip_a_bit(folder):
    path = next(folder.glob("steps/*"))
    data = bytearray(path.read_bytes())
    data[1000] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest-00001-of-00003.json").unlink(), "missing or doubled"),
        (lambda folder: shutil.copy(next(folder.glob("manifest*")), folder / "manifest-2.json"), "missing or doubled"),
        (lambda folder: next(folder.glob("steps/*")).unlink(), "missing or cut short"),
        (lambda folder: next(folder.glob("manifest*")).write_text("{"), "damaged"),
        (shutil.rmtree, "no manifest"),
        (flip_a_bit, "checksum"),
    ],
)
def test_damage_is_refused(folder, tmp_path, damage, message):
    damage(shutil.copytree(folder, tmp_path / "copy"))
    with pytest.raises(ValueError, match=message):
        list(Dataset(tmp_path / "copy").batches())
