import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import patience

from patience_rl.datasets import Dataset

KEYS = ["observations", "masks", "actions", "rewards", "terminated", "episodes", "steps", "action_probs"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    for shard in range(3):
        patience(f"export --game metro:reward=cards --agent random --episodes 600 --shard {shard}/3 --out", folder)
    return folder


def joined(batches):
    batches = list(batches)
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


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
