"""Caches and up-to-date checks trust that one cooker version gives one result. This holds the cooker to it.

After a change to the cooker's output, raise kCookerRevision in cooker/pipeline/cook_file.cpp, build, and run

    tools/dev run python tests/tools/test_cooker_version.py
"""

import hashlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import BIN, run, vgcook_json

RECORDED = Path(__file__).with_name("cooked_hashes.json")
REFRESH = "tools/dev run python tests/tools/test_cooker_version.py"
# Closed and open surfaces, textures, vertex colours, cards, stand-ins and instancing.
CASES = {
    "rock": [],
    "terrain": ["--lock-border", "--precision", "0.001"],
    "tree": [],
    "palm": ["--foliage", "off"],
    "grass": [],
    "garden": ["--images", "reference", "--foliage", "off"],
}


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def cook_samples(folder: Path) -> dict[str, Any]:
    run(BIN / "vgsamples", folder, "--triangles", 3000, "--texture-size", 32)
    result: dict[str, Any] = {"models": {}, "cooked": {}}
    for name, flags in CASES.items():
        result["version"] = vgcook_json(folder / f"{name}.glb", "--no-config", *flags)["cooker_version"]
        result["models"][name] = digest(folder / f"{name}.glb")
        result["cooked"][name] = digest(folder / f"{name}.vgeo")
    return result


def changed_without_version(recorded: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """The cases whose model and cooker version are as recorded, and whose bytes are not."""
    same = [name for name in CASES if recorded["models"].get(name) == now["models"][name]]
    return [
        name
        for name in same
        if recorded["version"] == now["version"] and recorded["cooked"][name] != now["cooked"][name]
    ]


def test_the_output_changes_only_with_the_version(tmp_path: Path) -> None:
    recorded, now = json.loads(RECORDED.read_text()), cook_samples(tmp_path)
    assert not changed_without_version(recorded, now), f"other bytes: raise kCookerRevision, then run {REFRESH}"
    assert now == recorded, f"the cooker's version or the samples have changed: run {REFRESH}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fresh = cook_samples(Path(scratch))
    if RECORDED.exists() and (changed := changed_without_version(json.loads(RECORDED.read_text()), fresh)):
        sys.exit(f"{', '.join(changed)} cook to other bytes under the same version: raise kCookerRevision first")
    RECORDED.write_text(json.dumps(fresh, indent=2, sort_keys=True) + "\n")
