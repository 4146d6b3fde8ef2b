"""Wind weights in vertex colours, and the setting that says what those are."""

import json
import struct
from pathlib import Path

import pytest
from harness import cook, vgcook, vgcook_json, write, write_leaf

STORED = (1, 0.4, 0, 0.2)


@pytest.fixture(autouse=True)
def model(in_empty_folder: None) -> None:
    write_leaf("leaf.gltf", STORED)


def meaning() -> str:
    stated: str = vgcook_json("info", "leaf.vgeo")["materials"][0]["vertex_colours"]
    return stated


def first_colours(path: str) -> list[tuple[float, ...]]:
    """The first vertex's value in each colour set of a .glb."""
    data = Path(path).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    attributes = document["meshes"][0]["primitives"][0]["attributes"]
    accessors = [document["accessors"][attributes[name]] for name in sorted(attributes) if name.startswith("COLOR_")]
    offsets = [document["bufferViews"][accessor["bufferView"]]["byteOffset"] for accessor in accessors]
    return [struct.unpack_from("<4f", data, 28 + length + offset) for offset in offsets]


def test_alpha_that_would_cut_the_leaf_away_is_data_with_a_note() -> None:
    (note,) = cook("leaf.gltf")["leaf"]["notes"]
    assert '"leaf" is kept as data' in note and meaning() == "tint"
    assert vgcook_json("verify", "leaf.vgeo", "--source", "leaf.gltf")["ok"]


@pytest.mark.parametrize(
    ("use", "sets"), [("colour", [STORED]), ("tint", [(1, 0.4, 0, 1), STORED]), ("data", [(1, 1, 1, 1), STORED])]
)
def test_the_flag_reaches_info_and_extract(use: str, sets: list[tuple[float, ...]]) -> None:
    assert not cook("leaf.gltf", "--vertex-colours", f"le*={use}")["leaf"]["notes"]
    assert meaning() == use
    vgcook("extract", "leaf.vgeo", "--error", 0, "-o", "cut.glb")
    assert first_colours("cut.glb") == [pytest.approx(colour, abs=0.002) for colour in sets]


def test_the_key_cooks_again_and_the_flag_wins_over_it() -> None:
    vgcook("leaf.gltf")
    write("vgcook.toml", '[[material]]\nmatch = "leaf"\nvertex-colours = "data"\n')
    vgcook("leaf.gltf")
    assert meaning() == "data"
    assert vgcook_json("verify", "leaf.vgeo", "--source", "leaf.gltf")["ok"]
    vgcook("leaf.gltf", "--vertex-colours", "leaf=color")
    assert meaning() == "colour"
    assert "picture doesn't match" in vgcook("verify", "leaf.vgeo", "--source", "leaf.gltf", expect=1).stderr


def test_another_word_is_wrong_usage() -> None:
    assert "--vertex-colours" in vgcook("leaf.gltf", "--vertex-colours", "leaf=wind", expect=2).stderr
