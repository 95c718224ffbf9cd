"""Other libraries read a dataset as pyarrow does."""

import re

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import CHECKOUT, joined, patience, update_manifest

from patience_rl.datasets import Dataset

pytestmark = pytest.mark.extras


@pytest.fixture(
    scope="module", params=["metro --agent search:samples=2", "klondike-draw3:observation=planes --agent heuristic"]
)
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    # So few states leave some labels null.
    patience(f"export --game {request.param} --episodes 6 --features --solve --max-states 200 --out", folder)
    return folder


def connect():
    import duckdb

    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})


def read_with_datasets(folder, table):
    with pytest.MonkeyPatch.context() as patch:
        # These are read on import.
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_DATASETS_OFFLINE", "1")
        patch.setenv("HF_HOME", str(folder.parent / "huggingface"))
        import datasets
    assert datasets.config.HF_HUB_OFFLINE
    # The steps are the default.
    return datasets.load_dataset(str(folder), None if table == "steps" else table, split="train").to_dict()


def read_with_fastparquet(folder, table):
    import fastparquet

    with next(folder.glob(f"{table}/*")).open("rb") as file:
        return fastparquet.ParquetFile(file).to_pandas().to_dict("list")


def read_with_duckdb(folder, table):
    result = connect().execute(f"select * from '{folder}/{table}/*.parquet'")
    names = [column[0] for column in result.description]
    return dict(zip(names, map(list, zip(*result.fetchall(), strict=True)), strict=True))


def read_with_polars(folder, table):
    import polars

    return polars.read_parquet(folder / table).to_dict(as_series=False)


@pytest.mark.parametrize("read", [read_with_datasets, read_with_fastparquet, read_with_duckdb, read_with_polars])
@pytest.mark.parametrize("table", ["steps", "episodes"])
def test_every_reader_gets_the_same_values(folder, table, read):
    wanted, got = pq.read_table(folder / table).to_pydict(), read(folder, table)
    assert got.keys() == wanted.keys()
    if read is read_with_fastparquet and table == "steps":
        # It cannot read a list of lists, as the manual says.
        del wanted["action_features"]
    if read is read_with_fastparquet and table == "episodes":
        # pandas has a null of its own.
        got["blocker"] = [None if card is None or str(card) in ("nan", "<NA>") else card for card in got["blocker"]]
    for name, column in wanted.items():
        assert got[name] == column, name


def test_hugging_face_reads_the_cards(folder):
    assert read_with_datasets(folder, "cards") == pq.read_table(folder / "cards.parquet").to_pydict()


def rewrite_with_duckdb(source, target):
    connect().execute(f"copy (select * from '{source}') to '{target}' (format parquet)")


def rewrite_with_polars(source, target):
    import polars

    polars.read_parquet(source).write_parquet(target, row_group_size=50)


@pytest.mark.parametrize("rewrite", [rewrite_with_duckdb, rewrite_with_polars])
def test_the_loader_reads_a_rewritten_dataset(folder, tmp_path, rewrite):
    for path in folder.glob("*/*.parquet"):
        target = tmp_path / path.relative_to(folder)
        target.parent.mkdir()
        rewrite(path, target)
    update_manifest(folder, tmp_path)
    keys = ["observations", "masks", "next_observations", "returns", "won", "action_values", "winnable_after"]
    np.testing.assert_equal(*(joined(Dataset(each).batches(keys=keys)) for each in (tmp_path, folder)))


def test_the_manuals_queries_give_the_same_answers_on_both_versions(tmp_path):
    queries = "".join(re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs/datasets.md").read_text(), re.DOTALL))
    answers = []
    patience("export --game klondike-draw3:reward=cards --agent heuristic:epsilon=0.1 --episodes 3 --out", tmp_path)
    for folder in (CHECKOUT / "datasets/testdata/v1", tmp_path):
        # Only version 2 can hold the solver's labels.
        asked = [query for query in queries.split(";") if "data/klondike/" in query and "winnable_after" not in query]
        rows = [connect().execute(query.replace("data/klondike", str(folder))).fetchall() for query in asked]
        answers.append([sorted(each) for each in rows])
    assert answers[0] == answers[1] and len(answers[0]) >= 4 and sum(map(bool, answers[0])) >= 3


def test_the_manuals_query_counts_the_stations_that_lost(tmp_path):
    query = re.search(r"-- Which stations.*?;", (CHECKOUT / "docs/datasets.md").read_text(), re.DOTALL)[0]
    patience("export --game metro --agent random --episodes 80 --out", tmp_path)
    data = Dataset(tmp_path)
    lost = [number for number, game in enumerate(data.episodes(keys=["won"])) if not game["won"][0]]
    piles = [re.search(r"playing:.*(?=  #)", data.position(number))[0] for number in lost]
    rows = connect().execute(query.replace("data/metro", str(tmp_path))).fetchall()
    assert len(rows) == 5
    for name, _, losses in rows:
        assert losses == sum(pile.endswith((f": {name}", f", {name}")) for pile in piles)
