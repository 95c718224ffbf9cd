"""Reads a dataset's manifests. ``patience verify`` is the full check; this refuses what would mislead a reader."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_FORMATS = [("patience-dataset", version) for version in (1, 2, 3)]
_OWN_FIELDS = {"shard", "episodes", "steps", "wins", "bad_replies", "cut_off_replies", "files", "cards"}
_OWN_FIELDS |= {"agent", "agent_digest", "agent_kind", "list"}


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = dict(json.loads(path.read_bytes()))
        found = (manifest["format"], manifest["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error!r}); export its shard again") from None
    if found not in _FORMATS:
        raise ValueError(f"{path} has format {found}, want {_FORMATS[-1]}; a later version needs a later patience_rl")
    return manifest


def read_manifests(folder: Path) -> list[dict[str, Any]]:
    """Returns a manifest for each shard, in order."""
    manifests = [read_manifest(path) for path in sorted(folder.glob("manifest*.json"))]
    if not manifests:
        raise ValueError(f"{folder} has no manifest, so it is no dataset or an unfinished one")
    headers = [{key: value for key, value in m.items() if key not in _OWN_FIELDS} for m in manifests]
    # As in the program, an agent is known by its digest, or by its name where a shard has none.
    digests, names = {m.get("agent_digest") for m in manifests}, {m["agent"] for m in manifests}
    is_one_agent = len(digests - {None}) <= 1 and (None not in digests or len(names) == 1)
    if any(header != headers[0] for header in headers) or not is_one_agent:
        raise ValueError(f"{folder} holds shards of different exports; patience verify names them")
    shards = manifests[0]["shards"]
    if len(manifests) != shards or any(m["shard"] != i for i, m in enumerate(manifests)):
        raise ValueError(f"one of the {shards} shards of {folder} is missing or doubled; patience verify names it")
    if missing := [path for m in manifests for path in missing_files(folder, m)]:
        raise ValueError(f"{missing[0]} is missing or cut short; export its shard again")
    return manifests


def missing_files(folder: Path, manifest: dict[str, Any]) -> list[Path]:
    sizes = {folder / file["path"]: file["bytes"] for file in manifest["files"]}
    return [path for path, size in sizes.items() if not path.is_file() or path.stat().st_size != size]


def check_file(folder: Path, file: Mapping[str, Any]) -> None:
    digest = hashlib.sha256()
    with (folder / file["path"]).open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    if digest.hexdigest() != file["sha256"]:
        raise ValueError(f"{folder / file['path']} does not match its checksum; export its shard again")
