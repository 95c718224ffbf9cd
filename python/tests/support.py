import hashlib
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import patience_rl

CHECKOUT = Path(__file__).parents[2]
IDS = {
    "patience/Klondike-v1": "klondike",
    "patience/KlondikeDraw1-v1": "klondike-draw1",
    "patience/KlondikeDraw3-v1": "klondike-draw3",
    "patience/VegasDraw1-v1": "vegas-draw1",
    "patience/VegasDraw3-v1": "vegas-draw3",
    "patience/Metro-v1": "metro",
}
ALL_IDS = [*IDS, *(env_id.replace("-v1", "-v2") for env_id in IDS)]


def patience(line, *more):
    """Runs the package's program, and returns what it printed."""
    ended = subprocess.run([patience_rl.program(), *line.split(), *more], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def patience_json(line, *more):
    return json.loads(patience(line, *more, "--json"))


def python(source, **options):
    """Runs source in a new interpreter, and returns what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(source)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def random_legal(masks, rng):
    return np.argmax(masks * (1 + rng.random(masks.shape)), axis=-1)


def joined(batches):
    batches = list(batches)
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


def update_manifest(original, rewritten):
    """Gives a rewritten dataset the original's manifests, with its own files' sizes and checksums."""
    for path in original.glob("manifest*.json"):
        manifest = json.loads(path.read_text())
        for file in manifest["files"]:
            data = (rewritten / file["path"]).read_bytes()
            file.update(bytes=len(data), sha256=hashlib.sha256(data).hexdigest())
        (rewritten / path.name).write_text(json.dumps(manifest))
